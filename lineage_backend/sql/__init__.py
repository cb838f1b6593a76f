"""A query's text to its tables and columns. `parsing/` needs no schema, and `binding` no parser."""
