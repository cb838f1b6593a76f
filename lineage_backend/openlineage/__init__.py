"""Turns the JSON of OpenLineage events into typed values. No I/O."""
