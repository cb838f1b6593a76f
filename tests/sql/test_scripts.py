"""Scripts as people save them, and whatever moves data or stands for a table."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineage_backend.sql.scripts.jobs import jobs_in
from .reading import parsed, said_by
from .test_routines import COPY, FILL, STORIES

ALL = "users.id>{0}.id users.email>{0}.email users.country>{0}.country"
OF_LOG = "log.n>{0}.n {0}.n>log.n {0}.*>log"

SCRIPTS = {
    "psql": (
        "postgres",
        "\\restrict abc\n\\set s raw\n\\set t 'orders'\n\\echo it's on\n"
        "insert into mart.out select id, total from :s.:\"t\" where status = :'day' and id > :n \\g\n"
        "copy raw.users (id) from stdin;\nit's data;\n\\.\n"
        "\\copy log (n) from 'a.csv' with csv\n\\unrestrict abc",
        f"{COPY} a.csv.n>log.n",
    ),
    "sqlcmd": (
        "tsql",
        ':setvar db "shop"\n:on error exit\nuse [$(db)]\nGO\n'
        "insert into [$(db)].mart.out select id, total from raw.orders where id > $(n)\nGO 2\n",
        COPY,
    ),
    "SQL*Plus": (
        "oracle",
        "whenever sqlerror exit 1\ndefine s = raw\nrem don't\nspool a.log\n"
        "insert into out select id, total from &s..orders where id > &1 and status = '&x'\n/\nexit\n",
        COPY,
    ),
    "placeholders": (
        "postgres",
        f"""{FILL} where status = {{{{ ds }}}} and id between ${{a}} and {{{{ params.b }}}}
        and id in ({{{{ ids | join(',') }}}}) and card = '{{{{ ds }}}}' limit %(n)s;
        insert into log values ({{{{ n }}}})""",
        COPY,
    ),
    "a view's options": (
        "mysql",
        "/*!50001 CREATE ALGORITHM=UNDEFINED */\n/*!50013 DEFINER=`a`@`b` SQL SECURITY DEFINER */\n"
        "/*!50001 VIEW `out` (k, v) AS select id, total from orders WITH CASCADED CHECK OPTION */;",
        COPY,
    ),
    "WITH NO DATA": (
        "postgres",
        "create materialized view out (k, v) with (a=1) as select id, total from orders with no data",
        COPY,
    ),
    "a DELETE in a WITH": (
        "postgres",
        """with gone as (delete from raw.orders where card = '' returning id, total),
        more as (insert into log select email from raw.users) insert into mart.out table gone""",
        f"{COPY} users.email>log.n",
    ),
    "a partition": ("postgres", "create table p partition of log default", OF_LOG.format("p")),
    "one that is attached": (
        "postgres",
        "alter table only log attach partition p for values in (1)",
        OF_LOG.format("p"),
    ),
    "inheritance": ("postgres", "create table p (x int) inherits (log)", OF_LOG.format("p")),
    "generated columns": (
        "postgres",
        """create table out (k int generated always as identity,
        v int generated always as (case when k > 0 then k end) stored, constraint c unique (k))""",
        "out.k>out.v",
    ),
    "a computed column": ("tsql", "alter table out add v as (k * 2) persisted", "out.k>out.v"),
    "a synonym": ("oracle", "create or replace public synonym p for hr.log", OF_LOG.format("p")),
    "a stream and a pipe": (
        "snowflake",
        """create stream s on table raw.users append_only = true;
        create pipe p auto_ingest = true as copy into log (n) from @raw.files/a/ pattern = '.*'""",
        ALL.format("s") + " files.n>log.n",
    ),
    "a dynamic table": (
        "snowflake",
        "create dynamic table out target_lag = '1 hour' as select id k, total v from orders",
        COPY,
    ),
    "ClickHouse's TO": (
        "clickhouse",
        "create materialized view f on cluster c to mart.log (n Int32) as select id as n from users",
        "users.id>f.n f.n>log.n f.*>log",
    ),
    "a dictionary": (
        "clickhouse",
        """create dictionary d (id UInt64, email String) primary key id
        source(clickhouse(db 'raw' table 'users')) layout(flat()) lifetime(1)""",
        "users.id>d.id users.email>d.email",
    ),
    "dictGet": (
        "clickhouse",
        "insert into log select dictGet('raw.users', 'email', user_id) from orders",
        "users.email>log.n orders.user_id>log.n",
    ),
    "Distributed": (
        "clickhouse",
        "create table p as raw.log engine = Distributed(c, raw, log, rand())",
        OF_LOG.format("p"),
    ),
    "LOCATION": (
        "hive",
        """create external table t (a struct<b:int, c:int>) partitioned by (d string)
        row format delimited stored as parquet location 's3://lake/t'""",
        "s3://lake/t.*>t",
    ),
    "BigQuery's uris": (
        "bigquery",
        "create external table `a-b`.d.t options (format = 'CSV', uris = ['gs://a/1', 'gs://a/2'])",
        "gs://a/1.*>t gs://a/2.*>t",
    ),
    "BULK INSERT": (
        "tsql",
        "bulk insert dbo.t from '/in/a.csv' with (firstrow = 2)",
        "/in/a.csv.*>t",
    ),
    "LOAD DATA and OUTFILE": (
        "mysql",
        """load data local infile '/in/a.csv' replace into table t fields terminated by ',';
        select n from log into outfile '/out/b.csv' fields terminated by ','""",
        "/in/a.csv.*>t log.n>/out/b.csv.n",
    ),
    "an exchange": (
        "oracle",
        "alter table log exchange partition p1 with table p without validation",
        OF_LOG.format("p"),
    ),
    "SWITCH": ("tsql", "alter table log switch partition 1 to p partition 1", "log.n>p.n"),
    "APPEND": ("redshift", "alter table p append from log fillmissing", "log.n>p.n"),
    "REPLACE PARTITION": ("clickhouse", "alter table p replace partition 1 from log", "log.n>p.n"),
    "EXTERNAL_QUERY": (
        "bigquery",
        "insert mart.out select * from external_query('eu.pg', 'select id, total from raw.orders')",
        COPY,
    ),
    "MATCH_RECOGNIZE": (
        "snowflake",
        """insert into out select * from orders match_recognize (partition by id order by user_id
        measures last(up.total) as top pattern (up+) define up as status > lag(status))""",
        COPY,
    ),
    "COLUMNS": ("duckdb", "insert into out select max(columns('^(id|total)$')) from orders", COPY),
    "ILIKE": (
        "snowflake",
        "insert into log select * ilike '%OTA%' from orders",
        "orders.total>log.n",
    ),
    "T-SQL's hints and +=": (
        "tsql",
        """insert log with (tablock) (n) select id from users option (recompile)
        update top (5) o set o.v += r.total from out o with (nolock) join orders r on 1 = 1
        delete from out output deleted.k into log from out join users on 1 = 1
        exec('delete users') as user = 'a' with result sets undefined""",
        "users.id>log.n out.v>out.v orders.total>out.v out.k>log.n",
    ),
    "MySQL's UPDATE of a joined table": (
        "mysql",
        "update ignore orders r join `out` o on r.id = o.k set o.v = r.total, r.card = o.k",
        "orders.total>out.v out.k>orders.card",
    ),
    "conditional compilation": (
        "oracle",
        "begin $if $$a $then null; $else insert into out select id, total from orders; $end end;",
        COPY,
    ),
    "IDENTIFIER": (
        "snowflake",
        "set t = 'raw.orders'; insert into out select id, total from identifier($t)",
        COPY,
    ),
    "ALTER TASK": ("snowflake", f"alter task if exists t modify as {FILL}", COPY),
    "a rule": (
        "postgres",
        """create rule r as on insert to raw.orders where new.status > '' do instead
        (insert into mart.out overriding system value values (new.id, new.total); notify x)""",
        COPY,
    ),
    "EXPLAIN ANALYZE": ("postgres", f"explain analyze {FILL}", COPY),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_has_exactly_its_edges(name):
    dialect, text, edges = SCRIPTS[name]
    said = said_by(dialect, text)
    assert (said.faults, said.edges) == ([], set(edges.split()))
    assert [each for each in said.needs if each.endswith("?")] == ["users.?"] * (name == "dictGet")


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("postgres", "create rule r as on select to b do instead select * from a"),
        ("oracle", "alter table a merge partitions p, q into partition b"),
        ("clickhouse", "create table b (x Int8) engine = MySQL('h', 'db', 'a', 'u', 'p')"),
        ("snowflake", "create schema b clone a"),
        ("postgres", "insert into b select {{ columns }} from a"),
        ("postgres", "insert into b select x from :schema.a"),
        ("postgres", "select format('insert into b table %I', 'a') \\gexec"),
    ],
)
def test_what_may_move_data_and_makes_no_edge_is_not_understood(dialect, text):
    script = parsed(dialect, text)
    assert script.fault
    assert {"a", "b"} <= script.mentions.words


def test_each_statement_that_is_not_understood_has_its_line():
    text = (
        f"selec 1;\n/* a\nb */ {FILL};\n\\i other.sql\ndo $$ begin\n\n frob a; end $$;\nselect 'x"
    )
    said = said_by("postgres", text)
    assert [each.partition(":")[0] for each in said.faults] == [f"line {n}" for n in (1, 4, 7, 8)]
    assert (said.edges, said.in_doubt) == (set(COPY.split()), set())


KNOWN = [each[:2] for each in (*STORIES.values(), *SCRIPTS.values())]
WORDS = sorted({word for _, text in KNOWN for word in text.split()})


@st.composite
def damaged(draw):
    """A known script, with some of its words cut out, repeated, or replaced."""
    dialect, text = draw(st.sampled_from(KNOWN))
    words = text.split(" ")
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(words)))
        others = draw(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=3))
        words[at : at + draw(st.integers(0, 40) | st.just(0))] = others
    return draw(st.sampled_from([dialect, dialect, *sorted({d for d, _ in KNOWN})])), " ".join(
        words
    )


@settings(max_examples=600)
@given(damaged() | st.tuples(st.sampled_from([d for d, _ in KNOWN]), st.text()))
def test_the_reader_ends_on_any_text_without_a_crash(script):
    dialect, text = script
    found = parsed(dialect, text)
    assert bool(found.fault) == bool(found.faults)
    assert all(job.passages for job in jobs_in(text, dialect, dialect, "", ""))


@pytest.mark.parametrize("dialect", ["postgres", "tsql", "oracle", "mysql", "bigquery"])
@pytest.mark.parametrize(
    "unit", ["begin ", "if a then ", "declare ", "( ", "$a$ $b", "/* ", "create function f ", "a: "]
)
def test_nesting_has_a_limit(dialect, unit):
    assert all(len(each.reason) < 100 for each in parsed(dialect, unit * 3000).faults)


@pytest.mark.parametrize(
    ("text", "needs", "edges"),
    [
        ("insert into out (k) values (1) on conflict (v) do nothing", "out.v", ""),
        (
            "insert into out (v) values (1) on conflict (k) where v > 0 do nothing",
            "out.k out.v",
            "",
        ),
        ("insert into out (k) values (1) on conflict do nothing", "", ""),
        ("insert into out (k) values (1) returning v", "out.v", ""),
        (
            "update out set v[id][1] = total from orders",
            "orders.id orders.total",
            "orders.total>out.v",
        ),
    ],
)
def test_a_write_needs_its_key_its_subscripts_and_what_it_returns(text, needs, edges):
    said = said_by("postgres", text)
    assert (said.needs, said.edges) == (set(needs.split()), set(edges.split()))
