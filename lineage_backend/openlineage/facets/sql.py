"""`sql`: the query that a job ran."""

from lineage_backend.openlineage.facets.reading import text_facet

SQL = text_facet("sql", "query")
