"""`sync` of a real PostgreSQL, with a role that may read no table."""

import json
import random
from contextlib import closing

import psycopg
import pytest

from lineage_backend.core.times import DAY, format_time, now
from tests.support.builders import NAMESPACE, run
from tests.support.programs import serving, wait_until

pytestmark = pytest.mark.extended

SHOP = """
create schema raw; create schema mart;
create table raw.orders (id int, total numeric, note text, doubled numeric generated always as (total * 2) stored);
create table raw.users (id int, email text);
create table raw."Order Lines" ("Qty" int);
create table raw.events (day date, kind text) partition by range (day);
create table raw.events_old partition of raw.events default;
create table mart.audit (id int, total numeric);
comment on table raw.orders is 'One row an order'; comment on column raw.orders.total is 'In cents';
create view mart.revenue as select sum(total) as revenue from raw.orders where id > 0;
create materialized view mart.lines as select "Qty" as qty from raw."Order Lines";
create function mart.note() returns trigger language plpgsql as $$
  begin insert into audit values (new.id, new.total); return new; end $$;
create trigger noted after insert on raw.orders for each row execute function mart.note();
"""


class Shop:
    def __init__(self, server, cli, name):
        self.server, self._cli, self.name = server, cli, name
        self.url = f"postgresql://reader:s3cret@127.0.0.1:{server.port}/{name}"
        with server.connect() as own:
            own.execute(f"drop database if exists {name} with (force)")
            own.execute(f"create database {name}")
            for role in ("reader", "ada", "bob"):
                own.execute(f"drop role if exists {role}")
                own.execute(f"create role {role} login {'superuser' * (role != 'reader')}")
        self.run("create extension pg_stat_statements; grant pg_read_all_stats to reader")

    def run(self, *statements, user="postgres"):
        where = {"host": "127.0.0.1", "port": self.server.port, "dbname": self.name}
        with closing(psycopg.connect(user=user, autocommit=True, **where)) as own:
            *_, last = (own.execute(each) for each in statements)
            return last.fetchall() if last.description else None

    def sync(self, *options, status=0):
        done = self._cli("sync", self.url, "--namespace", NAMESPACE, *options)
        assert done.exit_code == status, done.output
        assert "s3cret" not in done.output
        return done.output


@pytest.fixture
def shop(postgres_server, cli):
    found = Shop(postgres_server, cli, "shop")
    found.run(SHOP)
    return found


def is_deleted(graph, name):
    return graph.lineage(name, depth=1)["nodes"][0]["deleted"]


def users(graph, name, column=None):
    rows = graph.answer("impact", name, column=column)["affected"]
    return {row["name"]: row["queries"] for row in rows if row["kind"] == "user"}


def test_one_command_gives_tables_views_routines_and_their_columns(shop, graph):
    said = shop.sync()
    assert "tables: 7, views: 1, routines: 1, triggers: 1" in said
    assert "Not read" not in said
    assert graph.formulas("shop.mart.revenue") == {
        ("shop.raw.orders.total", "shop.mart.revenue.revenue"): "SUM(orders.total)"
    }
    assert graph.verdicts("shop.raw.orders", "total") == {
        "shop.mart.revenue": True,
        "shop.mart.audit": True,
    }
    assert graph.answer("impact", "shop.raw.orders", column="note")["verdict"] == "no"
    assert graph.upstream("shop.mart.lines") == {"shop.raw.Order Lines"}
    assert "shop.raw.events_old" in graph.upstream("shop.raw.events")
    orders = graph.answer("overview", "shop.raw.orders")
    assert (orders["description"], orders["owners"]) == ("One row an order", ["postgres"])
    assert [list(each.values())[:3] for each in orders["columns"]][1] == [
        "total",
        "numeric",
        "In cents",
    ]
    assert not any("s3cret" in each for each in graph.exported())


def test_an_unchanged_database_adds_one_small_event_and_a_dry_run_none(shop, graph):
    shop.sync()
    before = set(graph.exported())
    assert "have not changed" in shop.sync()
    [added] = set(graph.exported()) - before
    assert len(added) < 1000
    shop.run("drop view mart.revenue")
    assert "1 gone: shop.mart.revenue" in shop.sync("--dry-run")
    assert len(graph.exported()) == len(before) + 1


def test_what_has_gone_is_deleted_a_rename_is_followed_and_a_table_comes_back(shop, graph):
    graph.send(run("old", writes=["shop.raw.stale", "other.raw.kept"]).completed(at=1))
    shop.sync()
    assert (is_deleted(graph, "shop.raw.stale"), is_deleted(graph, "other.raw.kept")) == (
        True,
        False,
    )
    shop.run(
        "drop table raw.users; alter table raw.orders rename to sales; drop trigger noted on raw.sales"
    )
    assert "1 renamed: shop.raw.orders to shop.raw.sales" in shop.sync()
    assert all(is_deleted(graph, f"shop.raw.{name}") for name in ("users", "orders"))
    assert graph.verdicts("shop.raw.sales", "total") == {"shop.mart.revenue": True}
    shop.run("create table raw.users (id int)")
    shop.sync()
    assert not is_deleted(graph, "shop.raw.users")


def test_a_scope_deletes_nothing_outside_it_and_much_needs_force(shop, graph):
    shop.sync()
    shop.run("drop schema raw cascade")
    assert "gone" not in shop.sync("--include", "mart.audit")
    assert "use --force" in shop.sync(status=1)
    assert not is_deleted(graph, "shop.raw.orders")
    shop.sync("--force")
    assert is_deleted(graph, "shop.raw.orders")


def test_a_failing_sync_deletes_nothing_shows_in_status_and_casts_doubt(shop, graph):
    shop.run("alter role reader nologin")
    assert "not permitted to log in" in shop.sync(status=1)
    assert graph.exported() == []
    shop.run("alter role reader login")
    shop.sync()
    shop.run("alter role reader nologin")
    shop.sync(status=1)
    [cause] = graph.answer("status")["causes"]
    assert (cause["kind"], "not permitted" in cause["message"]) == ("failed_run", True)
    answer = graph.answer("impact", "shop.raw.users")
    assert (answer["verdict"], answer["doubts"][0]["kind"]) == ("cannot_tell", "stale_source")
    shop.sync("--forget")
    assert graph.answer("impact", "shop.raw.users")["verdict"] == "no"


def test_an_overdue_sync_shows_in_status_and_casts_doubt(shop, graph, empty_store):
    shop.sync("--every-seconds", "3600")
    events = list(map(json.loads, graph.exported()))
    assert graph.answer("status")["causes"] == []
    empty_store()
    graph.send_batch(each | {"eventTime": format_time(now() - DAY)} for each in events)
    assert [each["kind"] for each in graph.answer("status")["causes"]] == ["overdue_sync"]
    assert "overdue" in graph.answer("impact", "shop.raw.users")["doubts"][0]["reason"]


def test_history_resumes_and_counts_no_query_twice(shop, graph):
    asking = "select email from raw.users where id = {}"
    shop.run(*map(asking.format, range(3)), user="ada")
    shop.run("set search_path = raw", "select id from users", user="bob")
    shop.sync()
    assert users(graph, "shop.raw.users", "email") == {"ada": 3}
    shop.run(asking.format(9), user="ada")
    for _ in range(2):
        shop.sync()
        assert users(graph, "shop.raw.users") == {"ada": 4, "bob": 1}
    shop.run("select pg_stat_statements_reset()", asking.format(9), user="ada")
    shop.sync()
    assert users(graph, "shop.raw.users", "email") == {"ada": 5}
    assert [job["name"] for job in graph.answer("jobs", q="select")["jobs"]] == []


def test_history_follows_a_temporary_table_and_leaves_no_dropped_one(shop, graph):
    shop.run(
        "create temp table picked as select id from raw.users",
        "insert into mart.audit (id) select id from picked",
        "create table mart.scratch as select email from raw.users",
        "drop table mart.scratch",
        user="ada",
    )
    shop.sync()
    assert graph.verdicts("shop.raw.users", "id") == {"shop.mart.audit": True}
    assert is_deleted(graph, "shop.mart.scratch")


def test_what_cannot_be_read_comes_with_its_grant(postgres_server, cli, graph):
    shop = Shop(postgres_server, cli, "scheduled")
    shop.run(SHOP, "create extension pg_cron", "revoke pg_read_all_stats from reader")
    shop.run(
        "select cron.schedule('mail', '0 3 * * *', 'insert into mart.audit (id) select id from raw.users')"
    )
    said = shop.sync()
    assert "GRANT pg_read_all_stats TO reader;" in said
    assert graph.answer("impact", "scheduled.raw.users")["verdict"] == "cannot_tell"
    shop.run(*(line.partition(": ")[2] for line in said.splitlines() if "To mend it" in line))
    assert "Not read" not in shop.sync()
    assert graph.downstream("scheduled.raw.users") == {"scheduled.mart.audit"}
    shop.run("revoke usage on schema cron from reader")
    assert "gone" not in shop.sync()
    assert graph.downstream("scheduled.raw.users") == {"scheduled.mart.audit"}


def test_serve_syncs_the_sources_of_its_settings(shop, graph, address, tmp_path):
    settings = f'[[sources]]\nurl = "{shop.url}"\nnamespace = "{NAMESPACE}"\nevery_minutes = 0.05'
    (tmp_path / "lineage.toml").write_text(settings)
    keys = {"LINEAGE_WRITE_KEYS": "a-key-that-is-long-enough"}
    with serving(address, "--config", tmp_path / "lineage.toml", "--workers", 1, env=keys):
        for name in ("first", "second"):
            shop.run(f"create view mart.{name} as select id from raw.users")
            wait_until(lambda own=name: graph.ask(find=f"shop.mart.{own}").status_code == 200)


NEEDED = """
select distinct v.relname, t.relname, a.attname from pg_depend d
join pg_rewrite r on r.oid = d.objid join pg_class v on v.oid = r.ev_class
join pg_class t on t.oid = d.refobjid and t.oid <> v.oid
join pg_attribute a on (a.attrelid, a.attnum) = (t.oid, d.refobjsubid)
where v.relnamespace = 'public'::regnamespace and v.relname !~ '^pg_'"""
COLUMNS = """
select table_name, array_agg(column_name::text order by ordinal_position) from information_schema.columns
where table_schema = 'public' and table_name !~ '^pg_' group by 1 order by 1"""
VIEWS = [
    "select x.{a} as p, y.{c} + 1 as q from {t} x join {u} y on x.{b} = y.{d}",
    "select {a} as p, count(*)::int as q from {t} where {b} in (select {c} from {u}) group by 1",
    "with w as (select * from {t}) select {a} as p, 1 as q from w",
    "select {a} as p, (rank() over (order by {b}))::int as q from {t} union select {c}, {d} from {u}",
    "select x.{a} as p, l.q from {t} x, lateral (select max({c}) q from {u} where {d} > x.{b}) l",
]
MIGRATIONS = [
    "alter table {t} rename column {a} to {new}",
    "alter table {t} drop column {a} cascade",
    "alter table {t} add column {new} int",
    "alter table {t} rename to {new}",
    *(f"create or replace view {{view}} as {each}" for each in VIEWS),
]


@pytest.mark.parametrize("seed", range(2))
def test_views_need_the_columns_that_pg_depend_lists(postgres_server, cli, graph, seed):
    shop, dice = Shop(postgres_server, cli, "shop"), random.Random(seed)
    shop.run(*(f"create table t{n} (a int, b int, c int, d int)" for n in range(4)))
    for turn in range(3):
        for step in range(12):
            tables = dict(shop.run(COLUMNS))
            t, u = dice.choices(list(tables), k=2)
            picked = dict(
                zip(
                    "abcd", dice.choices(tables[t], k=2) + dice.choices(tables[u], k=2), strict=True
                )
            )
            names = {"new": f"n{turn}x{step}", "view": f"v{turn}x{step}", "t": t, "u": u}
            statement = dice.choice(MIGRATIONS if turn else MIGRATIONS[4:]).format(
                **picked, **names
            )
            is_table = shop.run(f"select relkind = 'r' from pg_class where relname = '{t}'")[0][0]
            if "view" in statement or "rename" in statement or (is_table and tables[t][1:]):
                shop.run(statement)
        shop.sync("--force")
        found = {
            (row["name"].rpartition(".")[2], table, column)
            for table, columns in shop.run(COLUMNS)
            for column in columns
            for row in graph.answer("impact", f"shop.public.{table}", column=column, depth=1)[
                "affected"
            ]
            if row["kind"] == "dataset"
        }
        assert found == set(shop.run(NEEDED))
