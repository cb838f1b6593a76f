"""MySQL and MariaDB. Their catalog shows a role only what it has a privilege on."""

from typing import Any

from ..snapshots import Gap
from .engine import Engine, History, Part, Reader, TableName
from .timed_history import timed_history

_NO_SUCH_TABLE = (1146, 1049)
# As the tables of privileges spell it.
_ROLE = "concat(char(39), replace(current_user(), '@', concat(char(39), '@', char(39))), char(39))"


def _own(column: str) -> str:
    others = "('mysql', 'information_schema', 'performance_schema', 'sys')"
    return f"coalesce({column} = database(), {column} not in {others})"


def _name(schema: str, name: str) -> str:
    return f"'`', replace({schema}, '`', '``'), '`.`', replace({name}, '`', '``'), '`'"


def _unless_granted(privileges: str, or_else: str) -> str:
    """Without one the catalog lists nothing, which must not pass for there being nothing."""
    return f"""union all select coalesce(database(), 'mysql'), '*', null from dual
        where not exists (
        select 1 from information_schema.user_privileges
        where grantee = {_ROLE} and privilege_type in ({privileges}) union all {or_else})"""


def _unless_granted_here(privilege: str) -> str:
    here = f"""select 1 from information_schema.schema_privileges
        where grantee = {_ROLE} and privilege_type = {privilege} and database() like table_schema"""
    return _unless_granted(privilege, here)


_TABLES = f"""
select t.table_schema, t.table_name, t.table_type = 'VIEW',
    if(t.table_type = 'VIEW', null, t.table_comment), null, null,
    concat('create or replace view ', {_name("v.table_schema", "v.table_name")}, ' as ',
        nullif(v.view_definition, ''))
from information_schema.tables t left join information_schema.views v
    on binary v.table_schema = t.table_schema and binary v.table_name = t.table_name
where {_own("t.table_schema")} and t.table_type <> 'SEQUENCE'"""
# A role that has only some columns of a table is shown only those.
_COLUMNS = f"""
select table_schema, table_name, column_name, column_type, column_comment
from information_schema.columns where {_own("table_schema")} and (table_schema, table_name) not in (
    select table_schema, table_name from information_schema.column_privileges where
        grantee = {_ROLE})
order by table_schema, table_name, ordinal_position"""
_SEES_ROUTINES = (
    "select 1 from information_schema.tables where (table_schema, table_name) = ('mysql', 'proc')"
)
_ROUTINES = f"""
select routine_schema, routine_name, concat(
    'create ', routine_type, ' ', {_name("routine_schema", "routine_name")},
    '(', coalesce(p.listed, ''), ') ',
    if(routine_type = 'FUNCTION', concat('returns ', dtd_identifier, ' '), ''), routine_definition)
from information_schema.routines left join (
    select specific_schema s, specific_name n, routine_type t, group_concat(concat(
        if(routine_type = 'FUNCTION', '', parameter_mode), ' `', parameter_name, '` ',
        dtd_identifier
    ) order by ordinal_position separator ', ') listed
    from information_schema.parameters where ordinal_position > 0 group by 1, 2, 3
) p on (p.s, p.n, p.t) = (routine_schema, specific_name, routine_type)
where {_own("routine_schema")} {_unless_granted("'SELECT', 'SHOW_ROUTINE'", _SEES_ROUTINES)}"""
_TRIGGERS = f"""
select trigger_schema, concat(event_object_table, '.', trigger_name), concat(
    'create trigger ', {_name("trigger_schema", "trigger_name")}, ' ', action_timing, ' ',
    event_manipulation, ' on ', {_name("event_object_schema", "event_object_table")},
    ' for each row ', action_statement)
from information_schema.triggers
where {_own("trigger_schema")} {_unless_granted_here("'TRIGGER'")}"""
_EVENTS = f"""
select event_schema, event_name, concat('create event ', {_name("event_schema", "event_name")},
    ' on schedule every 1 day do ', event_definition)
from information_schema.events where {_own("event_schema")} {_unless_granted_here("'EVENT'")}"""

_ENDED = "floor((unix_timestamp(start_time) + time_to_sec(query_time)) * 1000000)"
_SLOW_LOG = timed_history(
    "mysql",
    "select floor(unix_timestamp(now(6)) * 1000000)",
    f"""select convert(sql_text using utf8mb4) query, {_ENDED} end_time, db, thread_id,
        trim(substring_index(user_host, '[', 1)) user_name
    from mysql.slow_log where {_ENDED} > :after and {_ENDED} <= :until""",
    delay_seconds=1,
)
_LOG_ALL = (
    "SET GLOBAL log_output = 'TABLE', slow_query_log = ON, long_query_time = 0; "
    "GRANT SELECT ON mysql.slow_log TO {role};"
)
_FOR_ROUTINES = (
    "GRANT SELECT ON mysql.proc TO {role}; in MySQL 8, GRANT SHOW_ROUTINE ON *.* instead"
)


def _history(reader: Reader, cursor: Any) -> History:
    settings = "select @@global.slow_query_log, @@global.log_output, @@global.long_query_time"
    [(is_on, output, seconds)] = reader.rows(settings)
    if not (is_on and "TABLE" in output):
        reader.gaps.append(Gap("history", "no log of queries is kept in a table", _LOG_ALL, False))
        return History(iter(()), cursor)
    if seconds:
        reader.gaps.append(Gap("history", "only slow queries are logged", _LOG_ALL, False))
    return _SLOW_LOG(reader, cursor)


def _gone(reader: Reader, tables: list[TableName]) -> list[TableName]:
    """A table on which the role has no privilege gives another error."""
    errors = zip(tables, map(reader.error_in_describing, tables), strict=True)
    return [each for each, error in errors if error and error.args[0] in _NO_SUCH_TABLE]


MYSQL = Engine(
    scheme="mysql",
    driver="mysql+pymysql",
    port=3306,
    place=f"select coalesce(database(), ''), convert({_ROLE} using utf8mb4), null",
    setup=["set session transaction read only", "set session group_concat_max_len = 1000000"],
    tables=_TABLES,
    columns=_COLUMNS,
    parts=[
        Part("routines", _ROUTINES, _FOR_ROUTINES),
        Part("triggers", _TRIGGERS, "GRANT TRIGGER ON *.* TO {role};"),
        Part("scheduled jobs", _EVENTS, "GRANT EVENT ON *.* TO {role};"),
    ],
    view_remedy="GRANT SELECT, SHOW VIEW ON *.* TO {role};",
    history=_history,
    history_remedy=_LOG_ALL,
    gone=_gone,
    connect_args={"connect_timeout": 30},
)
