"""`check` of plain SQL: what it binds, whom it blames, and its comment."""

import json
from pathlib import Path

import pytest

from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName
from tests.support.amundsen import feeds
from tests.support.builders import NAMESPACE, flow, run, script

PLACE = "--namespace", NAMESPACE, "--database", "shop"
FILES = {
    "fixed": "create table s.fixed as select 1 as one",
    "raw": "create table s.raw (id int, amount int, status text)",
    "orders": "create table s.orders as select id, status from s.raw",
    "paid": "create table s.paid as select id, amount / 100 as euros from s.raw",
    "both": "create table s.both as select status, euros from s.orders join s.paid using (id)",
    "log": "create table s.log (id int, status text); insert into s.log select * from s.orders",
}


@pytest.fixture
def check(cli):
    def write(files):
        for name, text in files.items():
            Path(f"{name}.sql").write_text(text)
        return [f"{name}.sql" for name in files]

    assert cli("load", *write(FILES), *PLACE).exit_code == 0
    return lambda **files: cli("check", *write(files), *PLACE, "--fail-if-any")


@pytest.mark.parametrize(
    "query",
    [
        "select id, state from s.raw",
        "select id, status from s.raw, s.paid",
        "select id, status from s.raw union all select id from s.paid",
        "select id, status, amount from s.raw",
    ],
)
def test_an_unknown_or_ambiguous_name_and_a_wrong_width_are_stopped(check, query):
    done = check(orders=f"create table s.orders as {query}")
    assert (done.exit_code, done.output.startswith("**This breaks")) == (3, True), done.output


def test_of_two_changes_only_the_one_that_breaks_is_called_so(check):
    lines = check(
        orders=FILES["orders"].replace(", status", ""), paid=FILES["paid"].replace("100", "10")
    ).output
    assert [": breaking" in each for each in lines.splitlines() if each.startswith("###")] == [
        True,
        False,
    ]


def test_the_comment_fits_and_its_names_stay_text(check):
    name = "@all <b>|`" + "x" * 200
    columns = ", ".join(f'amount + {n} as "{name}{n}"' for n in range(400))
    said = check(
        paid=f"create table s.paid as select id, amount / 100 as euros, {columns} from s.raw"
    ).output
    assert (len(said) < 65_536, said.rstrip().endswith("-->"), "<b>|" in said) == (
        True,
        True,
        False,
    )


def test_a_query_that_reads_no_table_is_compared_too(check):
    assert check(fixed=f"-- Why\n{FILES['fixed']}").output.startswith("**Nothing breaks, and no")
    assert "| one |" in check(fixed=FILES["fixed"].replace("1", "2")).output


def test_a_loaded_column_changes_only_with_its_own_source(check, amundsen):
    paid, other, report = (
        table_key(DatasetName(NAMESPACE, f"shop.s.{name}")) for name in ("paid", "other", "report")
    )
    for source, column in ((paid, "ours"), (other, "theirs")):
        between_columns = feeds(f"{source}/euros", f"{report}/{column}", "Column")
        amundsen.load(feeds(source, report), between_columns)
    said = check(paid=FILES["paid"].replace("100", "10")).output
    assert ("ours" in said, "theirs" in said) == (True, False), said


@pytest.mark.parametrize("report", ["bigquery://project.s/report", "hive://gold.s/ada's report"])
def test_a_change_reaches_a_table_that_only_databuilder_knows(check, amundsen, report):
    paid = table_key(DatasetName(NAMESPACE, "shop.s.paid"))
    amundsen.load(feeds(paid, report))
    said = check(paid=FILES["paid"].replace("100", "10")).output
    assert f"s.{report.rpartition('/')[2]}`" in said, said


DROP_COLUMN, DROP_TABLE = "alter table s.t drop column c", "drop table s.t"
TABLES = script("ddl", "create table s.t (id int, c int, x int); create table s.u (id int)")


def migrated(cli, change):
    Path("change.sql").write_text(change)
    reply = json.loads(
        cli("check", "change.sql", "--namespace", NAMESPACE, "--format", "json").stdout
    )
    jobs = {row["name"] for each in reply["removed"] for row in each["affected"]}
    return reply["verdict"], jobs


@pytest.mark.parametrize(
    ("text", "needs_the_column", "needs_the_table"),
    [
        ("insert into s.t (id, c) select id, id from s.u", True, True),
        ("insert into s.t (id, x) select id, id from s.u", False, True),
        ("insert into s.t values (1, 2, 3)", True, True),
        ("update s.t set c = 1", True, True),
        ("delete from s.t where id < 3", False, True),
        ("insert into s.t (id) values (1); select 1 as c", False, True),
        ("copy s.t (id, c) from '/data/t.csv'", True, True),
        (
            "merge into s.t using s.u on t.id = u.id when matched then update set c = 1",
            True,
            True,
        ),
        ("create table s.t as select id, id as c, id as x from s.u", False, False),
    ],
)
def test_a_job_that_writes_what_a_migration_drops_would_fail(
    graph, cli, text, needs_the_column, needs_the_table
):
    graph.send(TABLES, run("fill", facets=script("", text)["job"]["facets"]).completed(5))
    for change, is_needed in (DROP_COLUMN, needs_the_column), (DROP_TABLE, needs_the_table):
        assert migrated(cli, change) == (("yes", {"fill"}) if is_needed else ("no", set())), change


@pytest.mark.parametrize("days", [[2], [0, 1, 2]])
def test_a_writer_with_no_sql_may_fail_until_it_is_dormant(graph, cli, days):
    graph.send(TABLES, *(run("stream", writes=["s.t"]).completed(n * 86_400) for n in days))
    assert migrated(cli, DROP_COLUMN) == ("cannot_tell", {"stream"})
    graph.send(flow("s.x", "s.y", at=(9 if days[1:] else 33) * 86_400))
    assert migrated(cli, DROP_COLUMN) == ("no", set())


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("insert into s.t (id, c) select id, id from s.u", "yes"),
        ("insert into s.t (id, c) values (1, 2)", "no"),
        ("alter table s.t add column d int; update s.t set c = 1", "no"),
    ],
    ids=["a script", "a seed", "a migration"],
)
def test_a_loaded_file_that_writes_the_column_counts_unless_it_runs_only_once(
    graph, cli, text, verdict
):
    graph.send(TABLES, script("earlier.sql", text, at=2))
    assert migrated(cli, DROP_COLUMN)[0] == verdict
