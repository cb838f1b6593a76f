"""`errorMessage`: why a run failed."""

from lineage_backend.openlineage.facets.reading import text_facet

ERROR_MESSAGE = text_facet("errorMessage", "message")
