"""ClickHouse. Its catalog shows a role only the tables that it may use."""

from typing import Any

from ..snapshots import Gap
from .engine import Engine, History, Part, Reader, TableName
from .timed_history import timed_history

_OWN = """database not in ('system', 'information_schema', 'INFORMATION_SCHEMA')
    and (database = currentDatabase() or currentDatabase() = 'default')"""
_STANDS_FOR_OTHERS = "('View', 'MaterializedView', 'Dictionary', 'Distributed', 'Buffer')"
_TABLES = f"""
select database, name, engine = 'View', comment, null, nullIf(toString(uuid),
    toString(toUUIDOrZero(''))),
    if(engine in {_STANDS_FOR_OTHERS} or match(create_table_query, ' (MATERIALIZED|ALIAS) '),
        create_table_query, '')
from system.tables where {_OWN} and not is_temporary and not startsWith(name, '.inner')"""
_COLUMNS = f"""
select database, table, name, type, comment from system.columns where {_OWN}
order by database, table, position"""
_FUNCTIONS = """
select currentDatabase(), name, create_query from system.functions where origin =
    'SQLUserDefined'"""

_ENDED = "toUnixTimestamp64Micro(event_time_microseconds)"
_QUERY_LOG = timed_history(
    "clickhouse",
    "select toUnixTimestamp64Micro(now64(6))",
    f"""select query, {_ENDED} as end_time, current_database, user from system.query_log
    where type = 'QueryFinish' and is_initial_query and {_ENDED} > :after and {_ENDED} <= :until""",
    # By default it writes its log every 7.5 seconds.
    delay_seconds=15,
)
_GRANT = (
    "turn query_log on in the server's settings, and GRANT SELECT ON system.query_log TO {role};"
)


def _history(reader: Reader, cursor: Any) -> History:
    if reader.rows("select 1 from system.tables where (database, name) = ('system', 'query_log')"):
        return _QUERY_LOG(reader, cursor)
    reader.gaps.append(Gap("history", "there is no system.query_log to see", _GRANT, False))
    return History(iter(()), cursor)


def _gone(reader: Reader, tables: list[TableName]) -> list[TableName]:
    """A table on which the role has no privilege gives ACCESS_DENIED."""
    errors = zip(tables, map(str, map(reader.error_in_describing, tables)), strict=True)
    return [each for each, said in errors if "UNKNOWN_TABLE" in said or "UNKNOWN_DATABASE" in said]


CLICKHOUSE = Engine(
    scheme="clickhouse",
    driver="clickhousedb",
    port=8123,
    place="select nullIf(currentDatabase(), 'default'), currentUser(), null",
    tables=_TABLES,
    columns=_COLUMNS,
    parts=[Part("routines", _FUNCTIONS, "GRANT SELECT ON system.functions TO {role};")],
    view_remedy="GRANT SHOW TABLES, SHOW COLUMNS ON *.* TO {role};",
    history=_history,
    history_remedy=_GRANT,
    gone=_gone,
)
