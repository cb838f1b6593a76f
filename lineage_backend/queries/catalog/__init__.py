"""Namespaces, datasets, versions, jobs and runs, with their facets."""
