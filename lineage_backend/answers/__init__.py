"""The questions that people open lineage for (docs/questions.md)."""
