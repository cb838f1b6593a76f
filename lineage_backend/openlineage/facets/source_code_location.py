"""`sourceCodeLocation`: the URL of a job's code."""

from .reading import text_facet

SOURCE_CODE_LOCATION = text_facet("sourceCodeLocation", "url")
