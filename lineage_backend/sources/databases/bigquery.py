"""BigQuery, from its documented views. No real account has been asked.

A view that names no dataset is that of the connection's `location`. Each needs a permission on the
whole project, so it lists everything or fails.
"""

from .engine import Engine, Part, all_gone
from .timed_history import timed_history

_VIEWS = "`region-{location}`.INFORMATION_SCHEMA"
_TABLES = f"""
select t.table_schema, t.table_name, t.table_type = 'VIEW', json_value(o.option_value),
    null, null, if(t.table_type in ('VIEW', 'MATERIALIZED VIEW', 'EXTERNAL'), t.ddl, '')
from {_VIEWS}.TABLES t left join {_VIEWS}.TABLE_OPTIONS o
    on o.table_schema = t.table_schema and o.table_name = t.table_name
    and o.option_name = 'description'"""
_COLUMNS = f"""
select c.table_schema, c.table_name, c.column_name, c.data_type, p.description
from {_VIEWS}.COLUMNS c left join {_VIEWS}.COLUMN_FIELD_PATHS p
    on p.table_schema = c.table_schema and p.table_name = c.table_name
    and p.field_path = c.column_name
where c.is_hidden = 'NO' order by 1, 2, c.ordinal_position"""
_ROUTINES = f"select routine_schema, routine_name, ddl from {_VIEWS}.ROUTINES"
# A script's statements are jobs of their own.
_HISTORY = f"""
select query, unix_micros(end_time) end_time, project_id, user_email,
    coalesce(session_info.session_id, parent_job_id) session_id,
    concat(destination_table.project_id, '.', destination_table.dataset_id, '.',
        destination_table.table_id) destination_table
from {_VIEWS}.JOBS
where creation_time > timestamp_sub(timestamp_micros(:after), interval 1 day)
    and unix_micros(end_time) > :after and unix_micros(end_time) <= :until
    and state = 'DONE' and error_result is null and job_type in ('QUERY', 'LOAD')
    and coalesce(statement_type, '') <> 'SCRIPT'"""
_METADATA = "give {role} roles/bigquery.metadataViewer on the project"

BIGQUERY = Engine(
    scheme="bigquery",
    driver="bigquery",
    place="select @@project_id, session_user(), null",
    tables=_TABLES,
    columns=_COLUMNS,
    parts=[Part("routines", _ROUTINES, _METADATA)],
    view_remedy=_METADATA,
    history=timed_history("bigquery", "select unix_micros(current_timestamp())", _HISTORY, 300),
    history_remedy="give {role} roles/bigquery.resourceViewer on the project",
    gone=all_gone,
)
