"""Changed SQL: how it differs from the old, and what that reaches."""
