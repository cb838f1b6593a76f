"""Redshift, from its documented views. No real cluster has been asked."""

from .engine import Engine, Part, all_gone
from .timed_history import timed_history

_OWN_SCHEMA = "left(n.nspname, 3) <> 'pg_' and n.nspname <> 'information_schema'"
_RELATIONS = f"""pg_class c join pg_namespace n on n.oid = c.relnamespace
    and c.relkind in ('r', 'v') and {_OWN_SCHEMA} and left(c.relname, 8) <> 'mv_tbl__'"""
# The definition of a late-binding or a materialized view is a whole CREATE already.
_TABLES = f"""
select n.nspname, c.relname, c.relkind = 'v', obj_description(c.oid, 'pg_class'),
    pg_get_userbyid(c.relowner), cast(c.oid as bigint),
    case when c.relkind = 'r' then ''
        when lower(left(ltrim(pg_get_viewdef(c.oid)), 6)) = 'create' then pg_get_viewdef(c.oid)
        else 'create or replace view ' || quote_ident(n.nspname) || '.' || quote_ident(c.relname)
            || ' as ' || pg_get_viewdef(c.oid) end
from {_RELATIONS}"""
_COLUMNS = f"""
select n.nspname, c.relname, a.attname, format_type(a.atttypid, a.atttypmod),
    col_description(c.oid, a.attnum)
from {_RELATIONS} left join pg_attribute a
    on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
order by c.oid, a.attnum"""
_ROUTINES = f"""
select n.nspname, p.proname || '(' || oidvectortypes(p.proargtypes) || ')',
    'create procedure ' || quote_ident(n.nspname) || '.' || quote_ident(p.proname) || '('
    || oidvectortypes(p.proargtypes) || ') as $body$' || p.prosrc || '$body$ language plpgsql'
from pg_proc_info p join pg_namespace n on n.oid = p.pronamespace
where {_OWN_SCHEMA} and p.prokind = 'p'"""

_MICROSECONDS = "datediff(microsecond, timestamp '1970-01-01', {})"
_ENDED = _MICROSECONDS.format("h.end_time")
# The text is whole only in parts of 4,000 characters, and LISTAGG takes 16 of those.
_HISTORY = f"""
select listagg(t.text) within group (order by t.sequence) query_text, {_ENDED} end_time,
    trim(h.database_name) database_name, trim(h.username) username, h.session_id
from sys_query_history h join sys_query_text t on t.query_id = h.query_id and t.sequence < 16
where h.status = 'success' and {_ENDED} > :after and {_ENDED} <= :until
group by h.query_id, 2, 3, 4, 5"""

REDSHIFT = Engine(
    scheme="redshift",
    driver="redshift+redshift_connector",
    port=5439,
    place="select current_database(), current_user, null",
    tables=_TABLES,
    columns=_COLUMNS,
    parts=[Part("routines", _ROUTINES, "GRANT SELECT ON pg_proc_info TO {role};")],
    history=timed_history("redshift", f"select {_MICROSECONDS.format('sysdate')}", _HISTORY, 300),
    history_remedy="ALTER USER {role} SYSLOG ACCESS UNRESTRICTED;",
    gone=all_gone,
)
