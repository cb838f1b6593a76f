"""Runs in openlineage-sql's own environment, as `ask_datahub.py` does in DataHub's."""

import json
import sys
from contextlib import suppress

from openlineage_sql import parse


def edges_of(sql: str, dialect: str) -> list[list[str]]:
    for each in ({"tsql": "mssql", "spark": "databricks"}.get(dialect, dialect), "generic"):
        with suppress(Exception):
            return [
                [lineage.descendant.name, source.origin.name if source.origin else "", source.name]
                for lineage in parse([sql], dialect=each).column_lineage
                for source in lineage.lineage
            ]
    return []


if __name__ == "__main__":
    json.dump([edges_of(*case) for case in json.load(sys.stdin)["cases"]], sys.stdout)
