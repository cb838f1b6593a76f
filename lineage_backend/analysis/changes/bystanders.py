"""The jobs that use a changed table and lie on no edge below it: they only read it, or write it.

What a lost column or table breaks of them is in `removals.py`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.naming.tables import engine_of
from lineage_backend.openlineage.facets import SQL
from lineage_backend.sql.plan import PLANS, WRITES, Call, Plan, Write
from lineage_backend.store.history.past import Past
from ..impact.readers import Readers, is_own_test
from .binding import Bound
from .broken_writers import queries_into, standing_writes
from .effects import TableEffects
from .outcomes import Outcomes
from .proposals import Request

# In these, an INSERT with no list may leave out the last columns.
_FILL_THE_REST = ("postgres", "redshift", "crate")
_NEEDS_A_KEY = re.compile(
    r"\b(on\s+(conflict|duplicate)|(replace|upsert)\s+into|insert\s+(or\s+\w+|ignore))\b",
    re.IGNORECASE,
)


class Harm(NamedTuple):
    job: JobName
    table: DatasetName
    reason: str
    is_certain: bool = False


class Bystanders:
    def __init__(self, past: Past, request: Request, outcomes: Outcomes) -> None:
        self._past, self._request, self._outcomes = past, request, outcomes

    def harms(self) -> list[Harm]:
        """The new SQL of a changed job speaks for it."""
        found, outdated = [*self._of_readers(), *self._of_writers()], self._request.outdated_jobs
        return sorted({each for each in found if each.job not in outdated})

    def _of_readers(self) -> Iterator[Harm]:
        outcomes = self._outcomes
        tables = [
            t for t, own in outcomes.of.items() if own.gained or own.is_reordered or own.retyped
        ]
        readers = Readers(self._past, tables, with_charts=False)
        for job, statement, table, queries in (e for t in tables for e in readers.without_edges(t)):
            old, new = (outcomes.bind(queries, None, is_new=each) for each in (False, True))
            errors = new.errors_beyond(old, outcomes.of[table].lost)
            yield from (Harm(job, table, each, True) for each in errors)
            if not is_own_test(statement):
                if not (queries and statement.sql) or statement.sql.fault:
                    new.doubts[table] = "nothing says which columns it reads"
                yield from (Harm(job, table, e) for e in new.type_doubts(outcomes.retyped([table])))

    def _of_writers(self) -> Iterator[Harm]:
        for each in self._request.changed:
            for table in sorted({*each.effects, *each.sql.alterations, *each.sql.declared}):
                effects, own = each.effects.get(table, TableEffects()), self._outcomes.of.get(table)
                if effects != TableEffects() or (own and own.gained):
                    for write in standing_writes(self._past, table):
                        yield from self._of_write(write, table, effects)

    def _of_write(
        self, write: Statement, table: DatasetName, effects: TableEffects
    ) -> Iterator[Harm]:
        assert write.job
        job, outcomes, queries = write.job, self._outcomes, queries_into(write, table)
        old, new = (outcomes.bind(queries, table, is_new=each) for each in (False, True))
        plans = [(PLANS.decode(each.plan), dict(each.tables)) for each in queries if each.plan]
        is_known = plans and not any(each.doubt for each in queries)
        # An UPDATE and a DELETE read their table, and name what they set.
        inserts = [
            each
            for plan, tables in plans
            for each in _writes_in(plan)
            if each.kind == "by_position" or table not in tables.values()
        ]
        yield from (Harm(job, table, e, True) for e in new.errors_beyond(old))
        if any(each.kind == "by_position" and not each.column_names for each in inserts):
            yield from self._of_width(job, table, old, new)
        altered = {each.column for each in effects.differences}
        retyped = {c: family for c, family in outcomes.retyped([table]).items() if c[1] in altered}
        said = list(new.type_doubts(retyped))
        for _, column in sorted(retyped):
            if column in new.written or not is_known:
                said.append(f"it may write {table.name} / {column}, which gets another type")
        lists = [{n.lower() for n in each.column_names} for each in inserts if each.column_names]
        left_out = effects.required - new.written.intersection(*lists)
        for column in sorted(left_out) if inserts or not is_known else ():
            said.append(f"it may leave out {table.name} / {column}, which now needs a value")
        if effects.loses_a_key:
            text = brief_jobs(self._past.view, [job], [SQL])[job].facets[SQL]
            if not text or _NEEDS_A_KEY.search(text):
                said.append(f"it may need the key that {table.name} loses")
        yield from (Harm(job, table, each) for each in said)

    def _of_width(self, job: JobName, table: DatasetName, old: Bound, new: Bound) -> Iterator[Harm]:
        before, left_out = self._outcomes.before(table), set(self._outcomes.of[table].gained)
        left_out -= new.written
        if left_out and engine_of(table.namespace) not in _FILL_THE_REST:
            is_certain = before.is_complete and len(old.written) == len(before.names)
            reason = f"it inserts by position, and {table.name} gains {', '.join(sorted(left_out))}"
            yield Harm(job, table, reason, is_certain)


def _writes_in(plan: Plan) -> Iterator[Write]:
    for write in plan.writes:
        if write.kind == "call" and isinstance(write.relation, Call):
            for body in plan.bodies.get((write.relation.number, WRITES), ()):
                yield from _writes_in(body.plan)
        else:
            yield write
