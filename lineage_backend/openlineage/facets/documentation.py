"""`documentation`: the description of a job or a dataset."""

from lineage_backend.openlineage.facets.reading import text_facet

DOCUMENTATION = text_facet("documentation", "description")
