"""Snowflake, from its documented views. No real account has been asked."""

from .engine import Engine, Part, Reader, TableName
from .timed_history import timed_history

_TABLES = """
select t.table_schema, t.table_name, t.table_type = 'VIEW', t.comment, t.table_owner, null,
    iff(v.table_name is null, '', v.view_definition)
from information_schema.tables t left join information_schema.views v
    on (v.table_schema, v.table_name) = (t.table_schema, t.table_name)
where t.table_schema <> 'INFORMATION_SCHEMA' and t.table_type <> 'TEMPORARY TABLE'"""
_COLUMNS = """
select table_schema, table_name, column_name, data_type, comment from information_schema.columns
where table_schema <> 'INFORMATION_SCHEMA' order by table_schema, table_name, ordinal_position"""
_ROUTINE = """
select {0}_schema, {0}_name || argument_signature,
    'create {0} "' || {0}_schema || '"."' || {0}_name || '"' || argument_signature || ' returns '
    || data_type || ' language ' || {0}_language || ' as $$' || {0}_definition || '$$'
from information_schema.{0}s"""
_TASKS = """
select schema_name, name, definition from snowflake.account_usage.task_versions
where database_name = current_database()
qualify graph_version = max(graph_version) over (partition by root_task_id) and state = 'started'"""
_PIPES = "select pipe_schema, pipe_name, definition from information_schema.pipes"

_ENDED = "date_part(epoch_microsecond, q.end_time)"
_HISTORY = f"""
with recorded as (
    select a.query_id, to_json(array_agg(array_construct(
        s.value['objectName'], s.value['columnName'], o.value['objectName'], c.value['columnName']
    ))) edges
    from snowflake.account_usage.access_history a, lateral flatten(a.objects_modified) o,
        lateral flatten(o.value['columns']) c, lateral flatten(c.value['directSources']) s
    where a.query_start_time > dateadd(day, -2, to_timestamp_ltz(:after, 6))
        and o.value['objectDomain'] = 'Table'
    group by a.query_id
)
select q.query_text, {_ENDED} end_time, q.database_name, q.schema_name, q.user_name, q.session_id,
    r.edges recorded
from snowflake.account_usage.query_history q left join recorded r on r.query_id = q.query_id
where lower(q.execution_status) = 'success' and {_ENDED} > :after and {_ENDED} <= :until"""
_GRANT = "GRANT IMPORTED PRIVILEGES ON DATABASE snowflake TO ROLE {role};"


def _gone(reader: Reader, tables: list[TableName]) -> list[TableName]:
    """The account's own list has every table, whoever may use it."""
    listed = """select table_schema, table_name from snowflake.account_usage.tables
        where table_catalog = current_database() and deleted is null"""
    return sorted(set(tables) - set(map(tuple, reader.rows(listed))))


SNOWFLAKE = Engine(
    scheme="snowflake",
    driver="snowflake",
    place="select current_database(), current_role(), null",
    tables=_TABLES,
    columns=_COLUMNS,
    parts=[
        Part(
            "routines",
            f"{_ROUTINE.format('procedure')} union all {_ROUTINE.format('function')}",
            "grant {role} the role that owns them",
        ),
        Part("scheduled jobs", f"{_PIPES} union all {_TASKS}", _GRANT),
    ],
    view_remedy="grant {role} the role that owns the secure views",
    # ACCESS_HISTORY may be three hours behind.
    history=timed_history(
        "snowflake", "select date_part(epoch_microsecond, current_timestamp())", _HISTORY, 3 * 3600
    ),
    history_remedy=_GRANT,
    gone=_gone,
)
