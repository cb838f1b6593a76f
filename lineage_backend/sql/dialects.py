"""Which dialect a query is in, and what an engine calls its namespace.

>>> dialect_of(None, None, ["s3://lake", "mssql://erp:1433"])
'tsql'
"""

from collections.abc import Iterable

from lineage_backend.naming.tables import engine_of
from .scripts.tokens import QUOTE_STRINGS_TWICE

# sqlglot's name for each, and the others that producers and dbt's adapters use.
_NAMES = {
    "athena": ("awsathena",),
    "bigquery": ("googlesql",),
    "clickhouse": (),
    "databricks": ("unitycatalog",),
    "doris": (),
    "dremio": (),
    "duckdb": ("md", "motherduck"),
    "exasol": (),
    "fabric": ("fabric-warehouse",),
    "hive": ("impala",),
    "materialize": (),
    "mysql": ("mariadb", "tidb", "oceanbase"),
    "oracle": (),
    "postgres": ("postgresql", "greenplum", "crate", "vertica"),
    "presto": ("watsonx_presto",),
    "redshift": (),
    "risingwave": (),
    "snowflake": (),
    "spark": ("glue", "sparksql"),
    "sqlite": (),
    "starrocks": (),
    "teradata": (),
    "trino": (),
    "tsql": ("mssql", "sqlserver", "synapse"),
}
_DIALECTS = {name: dialect for dialect, others in _NAMES.items() for name in (dialect, *others)}
_SCHEMES = {"tsql": "mssql", "athena": "awsathena", "fabric": "fabric-warehouse"}
DIALECTS = tuple(_NAMES)


def known_dialect(name: str | None) -> str | None:
    return _DIALECTS.get((name or "").strip().lower())


def dialect_of(stated: str | None, integration: str | None, namespaces: Iterable[str]) -> str:
    """Spark and Hive run their own SQL, whichever tables it reads. An unknown dialect is empty."""
    hints = (stated, integration, *map(engine_of, namespaces))
    return next(filter(None, map(known_dialect, hints)), "")


def scheme_of_dialect(dialect: str) -> str:
    return _SCHEMES.get(dialect, dialect)


def quoted(name: str, dialect: str) -> str:
    mark = "`" if dialect in QUOTE_STRINGS_TWICE else '"'
    return f"{mark}{name.replace(mark, mark * 2)}{mark}"
