"""PostgreSQL. Its catalog shows every definition to every role."""

import re
from typing import Any

from ..logs.rows import LoggedQuery
from ..snapshots import Gap
from .engine import Engine, History, Part, Reader, all_gone

_OWN_SCHEMA = "n.nspname !~ '^pg_' and n.nspname not in ('information_schema', 'cron')"
_OF_NO_EXTENSION = """not exists (
    select from pg_depend d where d.classid = '{}'::regclass and d.objid = {} and
        d.deptype = 'e')"""
_RELATIONS = f"""pg_class c join pg_namespace n on n.oid = c.relnamespace
    and c.relkind in ('r', 'p', 'f', 'v', 'm') and {_OWN_SCHEMA}
    and {_OF_NO_EXTENSION.format("pg_class", "c.oid")}"""

_PARENTS = """
select string_agg(format(
    case when c.relispartition then 'alter table %s attach partition %s default;'
    else 'alter table %2$s inherit %1$s;' end, i.inhparent::regclass, c.oid::regclass
), chr(10) order by i.inhseqno) from pg_inherits i where i.inhrelid = c.oid"""
_WITH_GENERATED_COLUMNS = """
select format('create table %s (%s);', c.oid::regclass, string_agg(
    format('%I %s', a.attname, format_type(a.atttypid, a.atttypmod)) || case
        when a.attgenerated = '' then ''
        else format(' generated always as (%s) stored', pg_get_expr(d.adbin, c.oid)) end,
    ', ' order by a.attnum))
from pg_attribute a left join pg_attrdef d on (d.adrelid, d.adnum) = (c.oid, a.attnum)
where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
having bool_or(a.attgenerated <> '')"""
_TABLES = f"""
select n.nspname, c.relname, c.relkind = 'v', obj_description(c.oid, 'pg_class'),
    pg_get_userbyid(c.relowner), c.oid::text,
    case when c.relkind in ('v', 'm') then format(
        'create %s view %s as %s', case c.relkind when 'v' then 'or replace' else
            'materialized' end,
        c.oid::regclass, pg_get_viewdef(c.oid))
    else concat_ws(chr(10), ({_WITH_GENERATED_COLUMNS}), ({_PARENTS})) end
from {_RELATIONS}"""

_COLUMNS = f"""
select n.nspname, c.relname, a.attname, format_type(a.atttypid, a.atttypmod), d.description
from {_RELATIONS}
join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
left join pg_description d
    on (d.classoid, d.objoid, d.objsubid) = ('pg_class'::regclass, c.oid, a.attnum)
order by c.oid, a.attnum"""

_ROUTINES = f"""
select n.nspname, format('%s(%s)', p.proname, oidvectortypes(p.proargtypes)),
    pg_get_functiondef(p.oid)
from pg_proc p join pg_namespace n on n.oid = p.pronamespace join pg_language l on l.oid = p.prolang
where {_OWN_SCHEMA} and p.prokind in ('f', 'p') and l.lanname not in ('c', 'internal')
    and {_OF_NO_EXTENSION.format("pg_proc", "p.oid")}"""

_TRIGGERS = f"""
select n.nspname, format('%s.%s', c.relname, t.tgname), pg_get_triggerdef(t.oid)
from {_RELATIONS} join pg_trigger t on t.tgrelid = c.oid and not t.tgisinternal
union all
select n.nspname, format('%s.%s', c.relname, r.rulename), pg_get_ruledef(r.oid)
from {_RELATIONS} join pg_rewrite r on r.ev_class = c.oid and r.rulename <> '_RETURN'"""

# Its policy shows a role only its own jobs, and says nothing of the others.
_CRON = """
select 'cron', coalesce(jobname, jobid::text), command from cron.job
where database = current_database() and active
union all select 'cron', '*', null where row_security_active('cron.job')"""

_EXTENSION = "select extnamespace::regnamespace::text from pg_extension where extname = '{}'"
_STATEMENTS = """
select pg_get_userbyid(userid), userid::text || ' ' || queryid, sum(calls)::bigint, min(query)
from {}.pg_stat_statements s join pg_database d on d.oid = s.dbid
where d.datname = current_database() and calls > 0
group by userid, queryid"""
_CLOCK = """
select (extract(epoch from clock_timestamp()) * 1e6)::bigint,
    (extract(epoch from {}) * 1e6)::bigint, current_setting('pg_stat_statements.track')"""
_GRANT = "GRANT pg_read_all_stats TO {role};"
_INSTALL = (
    "add pg_stat_statements to shared_preload_libraries, restart, and run "
    f"CREATE EXTENSION pg_stat_statements; {_GRANT}"
)
_TRACK_ALL = "ALTER SYSTEM SET pg_stat_statements.track = 'all'; SELECT pg_reload_conf();"
_CREATES_A_TEMPORARY_TABLE = re.compile(r"\btemp(?:orary)?\s+(?:table|view)\b", re.IGNORECASE)


def _history(reader: Reader, cursor: Any) -> History:
    """Its counters only rise, until they are reset or a rare query is thrown out."""
    if not (found := reader.rows(_EXTENSION.format("pg_stat_statements"))):
        reader.gaps.append(Gap("history", "pg_stat_statements is not installed", _INSTALL, False))
        return History(iter(()), cursor)
    rows, info = (
        reader.rows(_STATEMENTS.format(found[0][0])),
        f"{found[0][0]}.pg_stat_statements_info",
    )
    has_info = reader.rows("select to_regclass(:name)", name=info)[0][0]
    began = f"(select stats_reset from {info})" if has_info else "timestamptz '2000-01-01'"
    [(now, reset, track)] = reader.rows(_CLOCK.format(began))
    if is_hidden := any(key is None for _, key, _, _ in rows):
        reader.gaps.append(Gap("history", "other roles' queries are hidden", _GRANT))
    if track != "all":
        reader.gaps.append(Gap("history", "queries in routines are not counted", _TRACK_ALL, False))
    is_resumed = isinstance(cursor, list) and cursor[1] == reset
    since, before = (cursor[0] + 1, dict(cursor[2])) if is_resumed else (reset, {})
    counts, queries = dict(before) if is_hidden else {}, []
    for user, key, calls, text in (row for row in rows if row[1] and row[3]):
        counts[key], last = calls, before.get(key, 0)
        if more := calls - last if calls >= last else calls:
            # Nothing tells their order, but a temporary table is made before it is used.
            time = now - bool(_CREATES_A_TEMPORARY_TABLE.search(text))
            queries.append(LoggedQuery(text, time, user, times=more, since=min(since, time)))
    return History(iter(queries), [now, reset, sorted(counts.items())])


POSTGRES = Engine(
    scheme="postgres",
    driver="postgresql+psycopg",
    port=5432,
    place="select current_database(), quote_ident(current_user), current_schemas(false)::text[]",
    setup=[
        "set session characteristics as transaction read only",
        # With no search path, every name in a definition is written in full.
        "set search_path = ''",
        "set jit = off",
    ],
    tables=_TABLES,
    columns=_COLUMNS,
    parts=[
        Part("routines", _ROUTINES, "GRANT SELECT ON pg_catalog.pg_proc TO {role};"),
        Part("triggers", _TRIGGERS, "GRANT SELECT ON pg_catalog.pg_trigger TO {role};"),
        Part(
            "scheduled jobs",
            _CRON,
            "GRANT USAGE ON SCHEMA cron TO {role}; ALTER ROLE {role} BYPASSRLS;",
            _EXTENSION.format("pg_cron"),
        ),
    ],
    history=_history,
    history_remedy=_INSTALL,
    gone=all_gone,
    connect_args={"connect_timeout": 30, "application_name": "lineage-backend"},
)
