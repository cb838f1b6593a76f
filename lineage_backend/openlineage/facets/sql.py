"""`sql`: the query that a job ran."""

from .reading import text_facet

SQL = text_facet("sql", "query")
