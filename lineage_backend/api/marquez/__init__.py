"""Marquez's read API: a module for each resource, with its routes and the shapes of its replies."""
