"""Finds datasets, jobs, dashboards, users and features, and keeps the search index current."""
