"""Databricks with Unity Catalog, from its documented views. No real workspace has been asked."""

from .engine import Engine, Part
from .timed_history import timed_history

_TABLES = """
select t.table_schema, t.table_name, t.table_type = 'VIEW', t.comment, t.table_owner, null,
    if(v.table_name is null, '', concat(
        'create or replace view `', t.table_schema, '`.`', t.table_name, '` as ',
            v.view_definition))
from information_schema.tables t left join information_schema.views v
    on v.table_schema = t.table_schema and v.table_name = t.table_name
where t.table_schema <> 'information_schema'"""
_COLUMNS = """
select table_schema, table_name, column_name, full_data_type, comment from
    information_schema.columns
where table_schema <> 'information_schema' order by table_schema, table_name, ordinal_position"""
_ROUTINES = """
select routine_schema, routine_name, concat(
    'create function `', routine_schema, '`.`', routine_name, '`() returns ', full_data_type,
    ' return ', routine_definition)
from information_schema.routines where routine_body = 'SQL'"""
_HISTORY = """
with recorded as (
    select statement_id, to_json(collect_set(array(
        source_table_full_name, source_column_name, target_table_full_name, target_column_name
    ))) edges
    from system.access.column_lineage
    where event_time > timestamp_micros(:after) - interval 2 days
        and source_table_full_name is not null
    group by statement_id
)
select q.statement_text, unix_micros(q.end_time) end_time, q.executed_by, q.session_id,
    r.edges recorded
from system.query.history q left join recorded r on r.statement_id = q.statement_id
where q.execution_status = 'FINISHED'
    and unix_micros(q.end_time) > :after and unix_micros(q.end_time) <= :until"""

DATABRICKS = Engine(
    scheme="databricks",
    driver="databricks",
    place="select current_catalog(), current_user(), null",
    tables=_TABLES,
    columns=_COLUMNS,
    parts=[Part("routines", _ROUTINES, "GRANT BROWSE ON CATALOG TO `{role}`;")],
    history=timed_history("databricks", "select unix_micros(now())", _HISTORY, 3600),
    history_remedy=(
        "GRANT USE SCHEMA, SELECT ON SCHEMA system.query, and on system.access, TO `{role}`;"
    ),
)
