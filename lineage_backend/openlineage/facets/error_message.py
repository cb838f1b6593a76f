"""`errorMessage`: why a run failed."""

from .reading import text_facet

ERROR_MESSAGE = text_facet("errorMessage", "message")
