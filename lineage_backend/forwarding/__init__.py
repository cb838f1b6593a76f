"""Passes each accepted event on to other services (docs/kafka.md)."""
