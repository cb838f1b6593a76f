"""Bytes to typed events, and the names of datasets. No I/O."""
