"""`documentation`: the description of a job or a dataset."""

from .reading import text_facet

DOCUMENTATION = text_facet("documentation", "description")
