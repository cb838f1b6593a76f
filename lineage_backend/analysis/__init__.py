"""Impact, why, diff, path, tags and doctor (docs/guides/analysis.md)."""
