"""What events mean: runs, statements, edges and the walk (docs/semantics.md). No I/O."""
