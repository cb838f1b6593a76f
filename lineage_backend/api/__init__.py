"""HTTP: a blueprint for each audience."""
