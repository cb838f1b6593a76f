"""One spelling for each table, by its engine's rules.

>>> plain_identifiers("postgres", 'Shop."raw"."Orders"')
'shop.raw."Orders"'
>>> unsharded("bigquery", "acme.web.events_20260301")
'acme.web.events_*'
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from .dates import CALENDAR_DATE
from .names import DatasetName, scheme_of


class _Engine(NamedTuple):
    """`folds` gives the case of a name without quotes. A default schema is meant by `db..t`."""

    folds: Callable[[str], str] = str
    quotes_keep_case: bool = False
    default_schema: str = ""


_GLUE = "arn:aws:glue:"
_IGNORES_CASE = _Engine(str.lower)
_ENGINES = {
    **dict.fromkeys(["postgres", "crate", "cassandra"], _Engine(str.lower, True)),
    **dict.fromkeys(["oracle", "db2"], _Engine(str.upper, True)),
    **dict.fromkeys(["hive", "spark", "databricks", "unitycatalog", "glue"], _IGNORES_CASE),
    **dict.fromkeys(["trino", "presto", "awsathena", "redshift"], _IGNORES_CASE),
    **dict.fromkeys(["duckdb", "sqlite", "teradata", "vertica"], _IGNORES_CASE),
    **dict.fromkeys(["bigquery", "mysql", "mariadb", "clickhouse", "spanner"], _Engine()),
    "mssql": _Engine(str.lower, default_schema="dbo"),
    "snowflake": _Engine(str.upper, default_schema="PUBLIC"),
}
# These have databases and no schemas, or the reverse.
_ONE_LEVEL = frozenset(
    {"mysql", "mariadb", "clickhouse", "doris", "starrocks", "teradata", "hive", "sqlite"}
)
_DEFAULT_SCHEMAS = {"postgres": "public", "redshift": "public", "duckdb": "main"}
ATHENA_CATALOG = "awsdatacatalog"
# Their names are no SQL identifiers, and a dot in one means nothing.
_STREAMS = frozenset({"kafka", "pubsub", "kinesis", "pulsar", "nats", "sqs"})
# These engines keep no tables of their own, and show those of a catalog.
_QUERY_ENGINES = frozenset({"awsathena", "trino", "presto", "spark", "databricks"})
# Of two catalogs that have a table, the earlier one here names it.
_CATALOGS = ("glue", "unitycatalog", "hive", "iceberg", "nessie", "polaris", "https", "http")

_PART = re.compile(
    r"""(?:^|\.)(?:(?:"((?:[^"]|"")*+)"|`([^`]*+)`|\[([^\]]*+)\])(?=\.|\Z)|([^.]*+))"""
)
_BARE = re.compile(r"[\w$#*]+")
_NEEDS_QUOTES = re.compile(r'[."`\[]|^\s|\s$')
_LEGACY_PROJECT = re.compile(r"^([^.:]+):(?=[^.:]+\.[^.:]+$)")
_SHARD = re.compile(rf'(?<=[^\W_])[_-]?(?:{CALENDAR_DATE}|\*)(?="?\Z)')
_ICEBERG_VIEWS = "partitions|snapshots|history|files|manifests|refs|properties"
_DECORATORS = {
    "bigquery": re.compile(r"(?:\$(?:[0-9]+|__[A-Z_]+__)|@-?[0-9]{1,15}(?:--?[0-9]{0,15})?)\Z"),
    **dict.fromkeys(["trino", "presto", "awsathena"], re.compile(rf"\$(?:{_ICEBERG_VIEWS})\Z")),
    **dict.fromkeys(["spark", "databricks", "hive"], re.compile(r"@v?[0-9]+\Z")),
}
# What dbt and Airbyte call a table, and Hadoop a file, until it is whole.
_WHILE_BUILT = re.compile(
    r"(?<=[^./])(?:__dbt_(?:tmp|backup)[0-9a-f_]{0,40}|_airbyte_tmp|_ab_soft_reset|\._COPYING_)"
    r'(?="?\Z)',
    re.IGNORECASE,
)


def engine_of(namespace: str) -> str:
    if namespace.startswith(_GLUE):
        return "glue"
    # Spark on Databricks spells it with a hyphen.
    return "unitycatalog" if (scheme := scheme_of(namespace)) == "unity-catalog" else scheme


def places_of(engine: str, database: str, schema: str) -> tuple[str, ...]:
    """Return what stands before a table's bare name, given the database and the schema in use."""
    if engine in _ONE_LEVEL:
        return (schema or database,)
    if engine == "awsathena" and not (database and schema):
        return ATHENA_CATALOG, schema or database
    return database, schema or (_DEFAULT_SCHEMAS.get(engine, "") if database else "")


def is_stream(dataset: DatasetName) -> bool:
    return scheme_of(dataset.namespace) in _STREAMS


def is_of_query_engine(dataset: DatasetName) -> bool:
    return scheme_of(dataset.namespace) in _QUERY_ENGINES


def name_in_catalog(table: DatasetName, links: list[DatasetName]) -> DatasetName:
    """Choose among a table's name and its TABLE symlinks. Flink's last only as long as its job."""

    def rank(name: DatasetName) -> int:
        engine = engine_of(name.namespace)
        is_shared = engine in _CATALOGS and not name.name.startswith("default_catalog.")
        return _CATALOGS.index(engine) if is_shared else len(_CATALOGS)

    return table if is_stream(table) else min([table, *links], key=rank)


def name_parts(table: DatasetName) -> tuple[str, ...]:
    """Return the database, the schema and the table, each with its quotes."""
    if engine_of(table.namespace) == "glue":
        return tuple(table.name.removeprefix("table/").split("/"))
    return tuple(part[0].removeprefix(".") for part in _PART.finditer(table.name))


def folded_parts(table: DatasetName) -> tuple[str, ...]:
    """Return the parts of its name without quotes, and in lower case."""
    return tuple(part.strip('"').lower() for part in name_parts(table))


def plain_identifiers(engine: str, name: str, *, keep_case: bool = False) -> str:
    """Leave out needless quotes and a missing database, and give letters the engine's case."""
    rules = _ENGINES.get(engine)
    if engine == "bigquery":
        name = _LEGACY_PROJECT.sub(r"\1.", name.replace("`", ""))
    folds, quotes_keep_case, default_schema = rules or _Engine()
    parts, found = list[str](), list(_PART.finditer(name))
    for number, part in enumerate(found, start=1 - len(found)):
        is_quoted, text = part[4] is None, part[part.lastindex or 0]
        if part[1]:
            text = text.replace('""', '"')
        is_missing = text.lower() in ("none", "null") or (rules and not text)
        if number and is_missing:
            parts += [default_schema] if parts and default_schema else []
            continue
        # A name such as `Order Lines` can only have been made in quotes, so its case is exact.
        is_exact = keep_case or (quotes_keep_case and not _BARE.fullmatch(text))
        if not (is_exact or (is_quoted and quotes_keep_case)):
            text = folds(text)
        if is_quoted and (_NEEDS_QUOTES.search(text) or not (is_exact or folds(text) == text)):
            text = '"' + text.replace('"', '""') + '"'
        parts.append(text)
    return ".".join(parts) or name


def in_full(engine: str, name: str) -> str:
    """Give `shop.orders` the form in which OpenLineage's own producers name it on AWS."""
    parts = name.split(".")
    if engine == "glue" and parts[1:] and "/" not in name:
        return "/".join(["table", *parts[-2:]])
    return f"{ATHENA_CATALOG}.{name}" if engine == "awsathena" and len(parts) == 2 else name


def unsharded(engine: str, name: str) -> str:
    """Return the name of all shards, partitions or snapshots of the table."""
    if decorator := _DECORATORS.get(engine):
        name = decorator.sub("", name) or name
    return _SHARD.sub("_*", name, count=1)


def once_built(name: str) -> str:
    return _WHILE_BUILT.sub("", name)
