"""The names of datasets and columns, and their Amundsen keys. No I/O."""
