"""Writes events and databuilder's loads to the store, and replays and prunes events."""
