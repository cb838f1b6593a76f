"""Dashboards: Superset, LookML, and a file from any other tool."""
