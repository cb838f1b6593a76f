"""What `check` says of DDL that changes no lineage: types, keys, rights, schemas and routines."""

import json
from pathlib import Path

import pytest

from lineage_backend.core.times import format_time, now
from lineage_backend.sql.effects import EffectsQuestion
from lineage_backend.sql.parsing.script_effects import effects_of
from tests.support.builders import NAMESPACE, dataset_event, run, script, table

FUNCTION = "create function s.f(n int) returns int language sql as $$ select n + 1 $$"
FILES = {
    "raw": "create table s.raw (id int, amount int, note text)",
    "spare": "create table s.spare (id int, old int)",
    "tax": FUNCTION,
    "paid": "create table s.paid as select id, s.f(amount) as euros from s.raw where id > 0",
    "report": "create table s.report as select euros from s.paid",
}


@pytest.mark.parametrize(
    ("dialect", "text", "effects"),
    [
        ("postgres", "alter table t alter c type numeric(9, 2) using c::int", ["c numeric(9, 2)"]),
        ("postgres", "alter table t alter c type time with time zone", ["c time with time zone"]),
        ("postgres", "alter table t alter c set default 1, alter d drop not null", ["rows"]),
        ("postgres", "alter table t add c int not null default 0, add d serial not null", []),
        ("postgres", "alter table t add check (c > 0), alter c drop default", ["c required"]),
        ("postgres", "do $$ begin truncate a, only b; end $$", ["rows", "rows"]),
        ("postgres", "create temp table a (id int); truncate a; drop index i", []),
        ("postgres", "alter sequence q restart; alter index i rename to j", []),
        ("mysql", "alter table t modify c text charset utf8 not null", ["c text", "c required"]),
        ("mysql", "alter table t change b c date, drop primary key", ["c date", "drops_key"]),
        ("tsql", "alter table t alter column c nvarchar(max) null", ["c nvarchar(max)"]),
        ("tsql", "alter table t add b int, c int not null", ["c required"]),
        ("oracle", "alter table t modify (b number(5), c not null)", ["b number(5)", "c required"]),
        ("snowflake", "alter table t modify column c set data type float", ["c float"]),
        ("bigquery", "alter table d.t alter column c set options (description = 'x')", []),
        ("clickhouse", "alter table t modify column c String, modify ttl d + 1", ["c String"]),
        ("spark", "alter table t drop if exists partition (day = 1)", ["rows"]),
    ],
)
def test_each_dialect_says_it_in_its_own_way(dialect, text, effects):
    found = effects_of(EffectsQuestion(text, dialect))
    said = (f"{e.column} {e.detail if e.kind == 'type' else e.kind}".strip() for e in found)
    assert list(said) == effects


@pytest.fixture
def check(cli):
    def run_on(command, files, *options):
        for name, text in files.items():
            Path(f"{name}.sql").write_text(text)
        return cli(command, *(f"{name}.sql" for name in files), "--namespace", NAMESPACE, *options)

    assert run_on("load", FILES).exit_code == 0
    return lambda **files: json.loads(run_on("check", files, "--format", "json").stdout)


def reached(reply):
    changes = (each for each in reply["changes"] if each["differences"])
    rows = (row for each in changes for row in (each["table"], *each["reaches"]))
    return {row["name"] for row in rows if row.get("kind", "dataset") == "dataset"}


@pytest.mark.parametrize(
    "change",
    [
        "alter table s.raw add day date not null default now(); create index on s.raw (day)",
        "alter table s.raw alter column note type varchar(9); drop index s.by_day",
        "alter table s.spare add n int; update s.spare set n = old; alter table s.spare drop old",
        "create table s.kept as select * from s.spare; drop table s.spare",
        "alter table s.spare rename to kept",
        "drop type if exists s.mood; create type s.mood as enum ('sad')",
        f"{FUNCTION.replace('s.f', 's.h')}; revoke all on function s.h(int) from public",
        f"drop function s.f(int); {FUNCTION.replace('n int', 'n int, k int default 0')}",
        "drop function other.f",
    ],
)
def test_a_harmless_migration_passes(check, change):
    reply = check(change=change)
    assert reply["verdict"] == "no", reply


@pytest.mark.parametrize(
    "change", ["drop type s.mood cascade", "revoke select on s.raw from bi", "drop schema util"]
)
def test_what_the_graph_does_not_hold_is_not_judged(check, change):
    assert [each["kind"] for each in check(change=change)["doubts"]] == ["not_judged"]


def test_what_a_file_already_did_is_no_change(check, cli):
    Path("rights.sql").write_text(text := f"{FILES['spare']}; revoke select on s.raw from bi")
    cli("load", "rights.sql", "--namespace", NAMESPACE)
    assert check(rights=f"-- Why\n{text}")["verdict"] == "no"


def test_a_dropped_schema_takes_its_tables_along(check, graph):
    graph.send(script("export", "create table out.copy as select * from s.report"))
    reply = check(change="drop schema s cascade")
    assert "export" in {row["name"] for each in reply["removed"] for row in each["affected"]}
    kinds = {each["table"]["name"]: each["kind"] for each in reply["changes"]}
    assert (kinds["s.report"], kinds["s.spare"]) == ("breaking", "removals")


@pytest.mark.parametrize(("kind", "verdict"), [("bigint", "no"), ("text", "cannot_tell")])
def test_a_new_type_is_a_doubt_unless_it_is_of_the_old_ones_family(check, graph, kind, verdict):
    in_place = check(raw=FILES["raw"].replace("id int", f"id {kind}"))
    assert (in_place["verdict"], in_place["changes"][0]["kind"]) == (verdict, "type")
    change = f"alter table s.raw alter column id type {kind}"
    assert check(change=change)["verdict"] == "cannot_tell"
    typed = table("s.raw", schema={"fields": [{"name": "id", "type": "int4"}]})
    graph.send(dataset_event(typed, at=2))
    assert check(change=change)["verdict"] == verdict


@pytest.mark.parametrize(
    ("reads", "writes", "change"),
    [
        (["s.spare"], [], "alter old type text"),
        (["s.spare"], ["s.out"], "alter old type text"),
        ([], ["s.spare"], "alter old type text"),
        ([], ["s.spare"], "add new int not null"),
        ([], ["s.spare"], "drop constraint one_of_each"),
    ],
)
def test_a_job_with_no_sql_may_need_the_table_as_it_is(check, graph, reads, writes, change):
    assert check(change=f"alter table s.spare {change}")["verdict"] == "no"
    graph.send(run("spark", reads, writes).completed(0) | {"eventTime": format_time(now())})
    assert check(change=f"alter table s.spare {change}")["verdict"] == "cannot_tell"


@pytest.mark.parametrize(
    ("files", "tables"),
    [
        ({"tax": FUNCTION.replace("+ 1", "+ 2")}, {"s.paid", "s.report"}),
        ({"change": FUNCTION.replace("s.f", "other.f")}, set()),
        ({"change": "truncate s.paid"}, {"s.paid", "s.report"}),
        ({"change": "insert into s.paid values (1, 2)"}, {"s.paid", "s.report"}),
        ({"change": "alter table s.paid enable row level security"}, {"s.paid", "s.report"}),
        ({"change": "update s.paid set euros = 0"}, {"s.paid", "s.report"}),
        ({"change": "delete from s.paid where id < 0"}, {"s.paid", "s.report"}),
    ],
)
def test_a_new_body_and_a_change_of_rows_change_the_numbers_below(check, files, tables):
    reply = check(**files)
    assert (reply["verdict"], reached(reply)) == ("no", tables)


def test_a_caller_that_is_mended_in_the_same_change_passes(check):
    drop, mended = "drop function s.f", FILES["paid"].replace("s.f(amount)", "amount")
    assert check(change=drop, paid=f"-- Why\n{FILES['paid']}")["verdict"] == "yes"
    assert check(change=drop, paid=mended)["verdict"] == "no"


@pytest.mark.parametrize(
    ("engine", "kind", "verdict"),
    [
        ("duckdb", "text", "no"),
        ("duckdb", "date", "cannot_tell"),
        ("postgres", "text", "cannot_tell"),
    ],
)
def test_only_some_engines_unite_text_with_any_type(graph, engine, kind, verdict):
    def file(name, text):
        return script(name, text, namespace=f"{engine}://db")

    union = "create table s.both as select id from s.raw union all select id from s.spare"
    graph.send(file("raw", FILES["raw"]), file("spare", FILES["spare"]), file("both", union))
    change = file("raw", FILES["raw"].replace("id int", f"id {kind}"))
    assert graph.client.post("/api/v1/sql/check", json=[change]).json["verdict"] == verdict
