"""Answers to questions about the graph."""
