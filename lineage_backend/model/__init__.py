"""What events mean: runs, statements, edges and lifecycle (docs/reference/semantics.md). No I/O."""
