"""Finds what could explain bad or late data in a table."""
