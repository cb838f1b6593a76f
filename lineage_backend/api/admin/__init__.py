"""The routes for operators: probes, metrics, doctor, replay, prune and backups."""
