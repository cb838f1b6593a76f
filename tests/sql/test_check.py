"""`check` of plain SQL: what it binds, whom it blames, and its comment."""

from pathlib import Path

import pytest

from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName
from tests.support.amundsen import feeds
from tests.support.builders import NAMESPACE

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
