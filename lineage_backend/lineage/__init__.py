"""The graphs of tables, columns, jobs and runs, each built by `core/walk.py`."""
