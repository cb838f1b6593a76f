"""DuckDB. A file has no roles and keeps no history."""

from .engine import Engine, Part, all_gone

_OWN = "database_name = current_database() and not internal"
_TABLES = f"""
select schema_name, table_name, false, comment, null, null,
    case when sql like '% GENERATED ALWAYS AS%' then sql else '' end
from duckdb_tables() where {_OWN}
union all
select schema_name, view_name, true, comment, null, null, sql from duckdb_views() where {_OWN}"""
_COLUMNS = f"""
select schema_name, table_name, column_name, data_type, comment from duckdb_columns() where {_OWN}
order by table_oid, column_index"""
_MACROS = f"""
select schema_name, function_name || '/' || len(parameters), format(
    'create macro "{{}}"."{{}}"({{}}) as {{}} {{}}', schema_name, function_name,
    coalesce(array_to_string(parameters, ', '), ''),
    if(function_type = 'table_macro', 'table', ''), macro_definition)
from duckdb_functions() where {_OWN} and macro_definition is not null"""

DUCKDB = Engine(
    scheme="duckdb",
    driver="duckdb",
    place="select current_database(), '', ['main']",
    tables=_TABLES,
    columns=_COLUMNS,
    parts=[Part("routines", _MACROS, "")],
    gone=all_gone,
    connect_args={"read_only": True},
)
