"""Runs in DataHub's own environment. Reads cases as JSON, and prints each one's column edges."""

import json
import sys

from datahub.sql_parsing.schema_resolver import SchemaResolver
from datahub.sql_parsing.sqlglot_lineage import sqlglot_lineage


def edges_of(sql: str, dialect: str, columns: dict[str, list[str]]) -> list[list[str]]:
    resolver = SchemaResolver(platform={"tsql": "mssql"}.get(dialect, dialect))
    for table, names in columns.items():
        for spelled in (table, f"db.main.{table}"):
            urn = f"urn:li:dataset:(urn:li:dataPlatform:{resolver.platform},{spelled},PROD)"
            resolver.add_raw_schema_info(urn, dict.fromkeys(names, "unknown"))
    # It takes one statement at a time.
    results = (
        sqlglot_lineage(each, resolver, "db", "main") for each in sql.split(";") if each.strip()
    )
    return [
        [lineage.downstream.column, source.table.split(",")[1], source.column]
        for result in results
        for lineage in result.column_lineage or ()
        for source in lineage.upstreams
    ]


if __name__ == "__main__":
    given = json.load(sys.stdin)
    json.dump(
        [edges_of(sql, dialect, given["columns"]) for sql, dialect in given["cases"]], sys.stdout
    )
