"""What becomes of the callers of the routines that a change drops or gives another body."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.model import runs
from lineage_backend.model.definitions import (
    DROPPED,
    Definitions,
    RoutineKey,
    SameNamed,
    bodies_of,
    in_force,
    routines_named,
)
from lineage_backend.model.run_sql import RunSql
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.sql.linking import is_named_alike
from lineage_backend.sql.plan import ANY_SIGNATURE
from lineage_backend.store.graph.definitions import with_definitions
from lineage_backend.store.history.past import Past

Reader = Callable[[Definitions], RunSql]


class Relinked(NamedTuple):
    """A job's SQL as it would be. If some calls are `lost`, and fit no routine, it is as it is."""

    sql: RunSql
    lost: list[str]


class Caller(NamedTuple):
    """It calls or creates the changed `routines`."""

    statement: Statement
    relinked: Relinked
    routines: list[str]


class ChangedRoutines:
    def __init__(self, past: Past, changed: Iterable[RunSql]) -> None:
        """A file's DROP is in another job than its CREATE, which is taken to come later."""
        self._past, self._given = past, defaultdict[DatasetName, dict[RoutineKey, bytes]](dict)
        given = (each for sql in changed for each in sql.routines.items())
        for key, body in sorted(given, key=lambda each: bool(each[1])):
            self._given[routines_named(key.parts[-1])][key] = body

    def may_bear_on(self, sql: RunSql) -> bool:
        return any(name in self._given for name in sql.follows)

    def callers(self, others: Collection[JobName]) -> dict[JobName, Caller]:
        """Leave out the `others`, which are changed. Of a job's runs, the worst counts."""
        past, found = self._past, dict[JobName, Caller]()
        jobs = past.callers(self._given).difference(others) if self._given else ()
        for job, statements in past.view.guard.watching(past.current(jobs).items()):
            for each in (e for e in statements if e.sql and self.may_bear_on(e.sql)):
                before = self._read(read := partial(_sql_of, past, each), {})
                own = self.relinked(read, before)
                if own.lost:
                    found[job] = Caller(each, own, own.lost)
                elif job not in found and (used := self._used_by(read, before)):
                    found[job] = Caller(each, own, used)
        return found

    def relinked(self, read: Reader, before: RunSql) -> Relinked:
        """`before` is what it reads with the routines as they are."""
        given = self._near(before)
        after = self._read(read, given) if given else before
        lost = {
            name
            for name in after.unmatched_calls
            for key, body in given.items()
            if is_named_alike(name.split("."), key.parts)
            and not (key.is_trigger or (body and name in before.unmatched_calls))
        }
        return Relinked(before if lost else after, sorted(lost))

    def _used_by(self, read: Reader, before: RunSql) -> list[str]:
        used = {
            key.parts[-1] if key.is_trigger else ".".join(key.parts)
            for key, body in self._near(before).items()
            if any(_is_same(key, each) for each in before.routines)
            or any(
                _queries(self._read(read, {key: each})) != _queries(before)
                for each in dict.fromkeys((DROPPED, body))
            )
        }
        return sorted(used)

    def _near(self, sql: RunSql) -> dict[RoutineKey, bytes]:
        named = (e for name in sorted(sql.follows) for e in self._given.get(name, {}).items())
        return {key: body for key, body in named if _may_reach(sql, key)}

    def _read(self, read: Reader, given: dict[RoutineKey, bytes]) -> RunSql:
        def reader(known: Definitions) -> RunSql:
            return read(_with_routines(known, given))

        return with_definitions(self._past.view, [reader], lambda sql: sql)[0]


def _sql_of(past: Past, statement: Statement, known: Definitions) -> RunSql:
    return runs.with_sql(statement.run.summary, past.view.ids.rules, known).sql or RunSql()


def _queries(sql: RunSql) -> object:
    return sql.outputs, sql.other_queries


def _may_reach(sql: RunSql, key: RoutineKey) -> bool:
    namespaces = {each.namespace for each in (*sql.reads, *sql.outputs)} or {sql.namespace or ""}
    return not key.namespace or not namespaces.isdisjoint((key.namespace, ""))


def _is_same(a: RoutineKey, b: RoutineKey) -> bool:
    """Apart from their signatures."""
    is_near = a.namespace == b.namespace or not (a.namespace and b.namespace)
    return is_near and a.is_trigger == b.is_trigger and is_named_alike(a.parts, b.parts)


def _with_routines(known: Definitions, given: dict[RoutineKey, bytes]) -> Definitions:
    """A dropped one is left out, since callers would otherwise keep its last body."""
    routines = dict(known.routines)
    for key, body in given.items():
        stored = routines.get(name := routines_named(key.parts[-1]), {})
        gone = _replaced_by(key, stored, is_drop=not body)
        routines[name] = {own: bodies for own, bodies in stored.items() if own not in gone}
        if body:
            routines[name][key] = {body: (0, END_OF_TIME)}
    return replace(known, routines=routines)


def _replaced_by(key: RoutineKey, stored: SameNamed, *, is_drop: bool) -> set[RoutineKey]:
    """A DROP may spell the types otherwise than the CREATE did."""
    same = {each for each in stored if _is_same(key, each)}
    standing = {each for each in same if in_force(bodies_of(stored, each))}
    found = {each for each in standing if key.signature in (each.signature, ANY_SIGNATURE)}
    if is_drop and not found:
        found = {e for e in standing if e.signature.count(",") == key.signature.count(",")}
    return found | (same - standing)
