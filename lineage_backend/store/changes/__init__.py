"""Turns the difference between old and new summaries into rows for Cypher."""
