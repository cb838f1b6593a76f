"""Reads the catalog and the history of a database. Each engine is one module of queries."""
