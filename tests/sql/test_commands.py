"""`load` of SQL, query logs and dbt's `target/`, and `check`."""

import json

import pytest

from tests.support.builders import having, query

NS = ("--namespace", "postgres://db:5432", "--database", "shop")
STAGE = "create view stage.orders as select id, total / 100 as amount, status from raw.orders"
MART = (
    "create table mart.revenue as select sum(amount) as revenue from stage.orders where status > ''"
)


@pytest.fixture
def models(tmp_path):
    def write(encoding="utf-8", **texts):
        for name, text in texts.items():
            (folder / f"{name}.sql").write_text(text, encoding)

    (folder := tmp_path / "models").mkdir()
    write("utf-16", stage=STAGE)
    write("utf-8-sig", mart=MART)
    return write


def test_sql_files_become_events_once_and_what_is_not_understood_is_named(cli, graph, models):
    models(broken="selec 1 frm")
    done = cli("load", "models", *NS)
    assert done.stdout.splitlines()[:2] == [
        "Loaded 3 events.",
        "Column lineage is complete for 2 of 3 jobs (67%).",
    ]
    assert "models/broken.sql:1: not understood: a syntax error" in done.stdout
    assert graph.formulas("shop.mart.revenue") == {
        ("shop.stage.orders.amount", "shop.mart.revenue.revenue"): "SUM(amount)"
    }
    before = graph.exported()
    again = cli("load", "models/mart.sql", "--database", "shop")
    assert "to be in postgres://db:5432" in again.stderr
    assert graph.exported() == before
    assert "complete for 2 of 3 jobs" in cli("doctor").stdout


def test_a_query_log_gives_one_job_for_queries_that_differ_in_their_literals(
    cli, graph, catalog, tmp_path
):
    text = "insert into revenue (a) select total\nfrom raw.orders where day = '{}'"
    rows = [
        f'"{text.format(day)}";{day} 02:00:00.000 -0800;mart;SUCCESS'
        for day in ("2026-03-01", "2026-03-02")
    ]
    rows += [
        "insert into oops select 1 from typo;2026-03-02 03:00:00;mart;FAIL",
        "select 1;soon;mart;",
    ]
    header = "QUERY_TEXT;START_TIME;SCHEMA_NAME;EXECUTION_STATUS"
    (tmp_path / "log.csv").write_text("\r\n".join([header, *rows]), "utf-8-sig")
    logged = {
        "query": text.format("x"),
        "creation_time": "2026-03-03 02:00:00 UTC",
        "schema": "mart",
    }
    (tmp_path / "log.ndjson").write_text(json.dumps(logged))
    done = cli("load", "log.csv", "log.ndjson", *NS)
    assert (done.exit_code, done.stdout.splitlines()[0]) == (
        1,
        "Loaded 3 events; 1 could not be loaded.",
    )
    assert "log.csv:7: event 4: 'soon' is not a time" in done.stderr
    [job] = catalog.get("namespaces", "sql", "jobs")["jobs"]
    assert job["name"].startswith("insert into revenue")
    assert list(graph.formulas("shop.mart.revenue")) == [
        ("shop.raw.orders.total", "shop.mart.revenue.a")
    ]


def test_a_csv_with_no_query_column_is_refused(cli, tmp_path):
    (tmp_path / "seed.csv").write_text("id,name\n1,a\n")
    assert "no column holds the query" in cli("load", "seed.csv", *NS).stderr


def write_target(folder, **models):
    def node(kind, name, **more):
        return {"resource_type": kind, "name": name, "database": "shop", "schema": "main", **more}

    email = {"name": "email", "description": "Work address", "meta": {"PII": True}}
    about = {"description": "Accounts", "tags": ["daily"], "meta": {"owner": "ada"}}
    nodes = {"seed.shop.users": node("seed", "users", columns={"email": email}, **about)}
    needs = {"depends_on": {"nodes": ["seed.shop.users"]}}
    nodes |= {
        f"model.shop.{n}": node("model", n, compiled_code=sql, raw_code=sql or "?", **needs)
        for n, sql in models.items()
    }
    exposure = node(
        "exposure", "weekly", type="dashboard", depends_on={"nodes": ["model.shop.people"]}
    )
    metadata = {
        "dbt_schema_version": "v12",
        "adapter_type": "duckdb",
        "generated_at": "2026-03-01T00:00:00Z",
    }
    manifest = {
        "metadata": metadata,
        "nodes": nodes,
        "exposures": {"exposure.shop.weekly": exposure},
    }
    columns = {
        name: {"name": name, "type": "TEXT", "index": n} for n, name in enumerate(["id", "email"])
    }
    folder.mkdir(exist_ok=True)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "catalog.json").write_text(
        json.dumps({"nodes": {"seed.shop.users": {"columns": columns}}})
    )


def test_a_manifest_is_known_wherever_its_metadata_stands(cli, graph, tmp_path):
    """`jq --sort-keys` puts the macros first."""
    write_target(tmp_path / "target", people='select * from "shop"."main"."users"')
    file = tmp_path / "target" / "manifest.json"
    file.write_text(json.dumps({"docs": "x" * 100_000} | json.loads(file.read_text())))
    assert cli("load", "target").exit_code == 0
    assert graph.answer("overview", "shop.main.users")["description"] == "Accounts"


def test_a_dbt_target_gives_lineage_descriptions_owners_tags_and_exposures(
    cli, graph, amundsen, tmp_path
):
    write_target(tmp_path / "target", people='select * from "shop"."main"."users"')
    assert cli("load", "target").exit_code == 0
    before = graph.exported()
    assert cli("load", "target").exit_code == 0
    assert graph.exported() == before
    users = graph.answer("overview", "shop.main.users")
    assert (users["description"], users["owners"]) == ("Accounts", ["ada"])
    assert "daily" in users["tags"]
    assert [(c["name"], c["description"]) for c in users["columns"]] == [
        ("id", None),
        ("email", "Work address"),
    ]
    assert [each["name"] for each in graph.answer("tagged", tag="PII")["columns"]] == [
        "shop.main.users",
        "shop.main.people",
    ]
    assert amundsen.found("weekly", "dashboard") == ["weekly"]

    write_target(tmp_path / "target", people="select id from shop.main.users")
    done = cli("check", "target", "--fail-if-any", "--format", "csv")
    assert (
        done.exit_code,
        done.stdout.count("shop.main.people / email,removed,dashboard,weekly"),
    ) == (3, 1)
    write_target(tmp_path / "target", people=None)
    assert "not all compiled" in cli("check", "target").stderr


def checked(cli, *files):
    done = cli("check", *files, "--fail-if-any", "--format", "json")
    removed = json.loads(done.stdout)["removed"]
    broken = {
        (r["target"]["column"], r["change"]): [
            a["name"] for a in r["affected"] if a["kind"] == "job"
        ]
        for r in removed
    }
    return done.exit_code, broken


def test_check_lists_what_a_removed_column_breaks_and_stores_nothing(cli, graph, models):
    cli("load", "models", *NS)
    before = graph.exported()
    assert checked(cli, "models") == (0, {})
    models(stage=STAGE.replace("id, ", "").replace(", status", ""))
    gone = {("id", "removed"): [], ("status", "removed"): ["models/mart.sql"]}
    assert checked(cli, "models/stage.sql") == checked(cli, "models") == (3, gone)
    assert (
        "| `models/mart.sql` | breaks | `it uses shop.stage.orders / status, which is gone` |"
        in cli("check", "models/stage.sql").stdout
    )
    models(mart=MART.partition(" where")[0])
    assert checked(cli, "models") == (0, {("id", "removed"): [], ("status", "removed"): []})
    assert graph.exported() == before


def test_check_reads_a_migration_a_lone_select_and_fails_on_what_it_cannot_read(cli, graph, models):
    source = having("shop.raw.users", "id email")
    graph.send(
        query(
            "dbt people", "select id, email from raw.users", [source], ["shop.mart.people"]
        ).completed(at=1),
        query("mailer", "select email from mart.people", [], ["shop.mart.mails"]).completed(at=1),
    )
    models(
        change="alter table raw.users drop column email",
        people="select id from raw.users",
        odd="call x()",
    )
    assert checked(cli, "models/change.sql") == (
        3,
        {("email", "removed"): ["dbt people", "mailer"]},
    )
    assert checked(cli, "models/people.sql") == (3, {("email", "removed"): ["mailer"]})
    assert checked(cli, "models/odd.sql") == (3, {})
