"""One view each of a dataset, a job and a run, which every API reads."""
