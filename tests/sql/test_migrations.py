"""PostgreSQL and MariaDB judge which migrations break which jobs, and `check` passes none of those.

Each job has a schema of its own, so that no other can close the gate for it.
"""

import re
from contextlib import suppress
from itertools import count

import pytest

from benchmarks.databases import ERRORS, is_installed, running_database
from tests.support.builders import run, script

pytestmark = pytest.mark.extended

TABLES = (
    "create table s.a (id int primary key, c int, x int); create table s.b (id int, y int); "
    "create table s.t (id int primary key, c int)"
)
# They hold no NULL, since `check` reads no data.
ROWS = "insert into s.a (id, c) values (2, '2')", "insert into s.b (id, y) values (1, '1')"
VIEW = "create view s.v as select id, c from s.a"
JOBS = [
    "select c from s.a",
    "select c from s.a join s.b using (id)",
    "select id, y from s.b union all select * from s.t",
    "create table s.o as select * from s.a join s.b using (id)",
    "create table s.o as select c + 1 as z from s.a",
    "create table s.o as select y from s.b where exists (select 1 from s.a where c = y)",
    "insert into s.t select * from s.b",
    "insert into s.t (id, c) select id, c from s.a",
    "insert into s.t (id) select id from s.b returning c",
    "insert into s.t values (1, 2)",
    "update s.t set id = id + 1 where c > 0",
    "delete from s.t where c > 0",
    (VIEW, "select c from s.v"),
    ("create sequence s.q", "insert into s.t (id) values (nextval(SEQUENCE))"),
]
CHANGES = [
    *(f"alter table s.{each} drop column c" for each in "at"),
    *(f"alter table s.{each} rename column c to d" for each in "at"),
    *(f"drop table s.{each}" for each in "at"),
    "alter table s.a rename to ANOTHER",
    "alter table s.b add column c int",
    "alter table s.t add column z int",
    "alter table s.t add column z int not null",
    "drop view s.v",
    "drop sequence s.q",
    "drop function s.f",
    "drop procedure s.p",
]
FUNCTION = "create function s.f(n int) returns int language sql as $$ select n + 1 $$"
ROWS_OF = (
    "create function s.g() returns table (id int, c int) language plpgsql as $$ "
    "begin return query select a.id, a.c from s.a; end $$"
)
PROCEDURE = (
    "create procedure s.p() language plpgsql as $$ "
    "begin insert into s.t (id, c) select id, c from s.a; end $$"
)
ENGINES = {
    "postgres": (
        {"SEQUENCE": "'s.q'", "ANOTHER": "z"},
        [
            "insert into s.t (id) select id from s.b on conflict (id) do update set c = 1",
            "merge into s.t using s.a on t.c = a.id when matched then delete",
            "create table s.o as select c from s.a union all select 1",
            (FUNCTION, "create table s.o as select s.f(y) as z from s.b"),
            (FUNCTION, "select s.f(1)"),
            (ROWS_OF, "select c from s.g()"),
            (ROWS_OF, "create table s.o as select c from s.g()"),
            (PROCEDURE, "call s.p()"),
            ("create materialized view s.v as select 1 as one", "refresh materialized view s.v"),
        ],
        [
            *(f"alter table s.{each} alter column c type text" for each in "at"),
            "alter table s.b alter y set data type text",
            "alter table s.t alter column c set not null",
            "alter table s.t drop constraint t_pkey",
            "alter table s.a set schema public",
            "drop materialized view s.v",
            "drop function s.f(integer)",
            "alter function s.f rename to h",
            f"drop function s.f(int); {FUNCTION.replace('n int', 'n int, k int')}",
            f"drop function s.g; {ROWS_OF.replace(', c int', '').replace(', a.c', '')}",
            ROWS_OF.replace("create", "create or replace").replace("a.c", "a.typo"),
            PROCEDURE.replace("create", "create or replace").replace("c from", "typo from"),
            "drop schema s cascade",
            "alter schema s rename to r",
        ],
    ),
    "mysql": (
        {"SEQUENCE": "s.q", "ANOTHER": "s.z"},
        [
            ("create function s.f(n int) returns int return n + 1", "select s.f(y) from s.b"),
            ("create procedure s.p() insert into s.t select id, c from s.a", "call s.p()"),
        ],
        [
            "alter table s.t modify c int not null",
            "alter table s.t change column c d int",
            "alter table s.t add (z int, w int)",
            "drop database s",
        ],
    ),
}


def is_broken(connection, engine, before, change, job):
    """None if the engine refuses the change itself."""
    is_postgres = engine == "postgres"
    clearing = [f"drop schema if exists {each}{' cascade' * is_postgres}" for each in "sr"]
    with connection.cursor() as cursor:
        for each in (*clearing, "drop table if exists public.a", "create schema s", *before):
            cursor.execute(each)
        try:
            cursor.execute(change)
        except ERRORS:
            return None
        for each in ROWS:
            with suppress(*ERRORS):
                cursor.execute(each)
        try:
            cursor.execute(job)
        except ERRORS:
            return True
        return False


@pytest.mark.parametrize("engine", ENGINES)
def test_no_migration_that_breaks_a_job_passes(graph, engine):
    if not is_installed(engine):
        pytest.skip(f"needs a {engine} server")
    words, own_jobs, own_changes = ENGINES[engine]
    numbers = count()

    def spelled(text):
        return re.sub("|".join(words), lambda found: words[found[0]], text)

    def event(text, schema):
        own = re.sub(r"\bs\b", schema, text)
        return script(f"file{next(numbers)}", own, namespace=f"{engine}://db")

    passed, judged = [], 0
    with running_database(engine) as database, database.connect() as connection:
        for number, given in enumerate([*JOBS, *own_jobs]):
            *before, job = map(spelled, (TABLES, *([given] if isinstance(given, str) else given)))
            assert is_broken(connection, engine, before, "select 1", job) is False, job
            schema = f"s{number}"
            nightly = run(f"job{number}", facets=event(job, schema)["job"]["facets"])
            graph.send_batch([*(event(each, schema) for each in before), nightly.completed(5)])
            for change in map(spelled, [*CHANGES, *own_changes]):
                if is_broken(connection, engine, before, change, job):
                    reply = graph.client.post("/api/v1/sql/check", json=[event(change, schema)])
                    passed += [(change, job)] * (reply.json["verdict"] == "no")
                    judged += 1
    assert passed == []
    assert judged > len(JOBS)
