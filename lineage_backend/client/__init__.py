"""Talks to a running server, and reads the files that are sent to it."""
