"""`check` of dbt projects, with dbt on DuckDB as the judge."""
