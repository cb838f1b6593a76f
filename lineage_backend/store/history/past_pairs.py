"""A pair's edges as they were at some time, by the rules of the write path."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.model.edges import PairSummary, Retirement, folded
from lineage_backend.model.statements import Pair, Statement, statement_of
from lineage_backend.naming.names import DatasetName
from lineage_backend.sql.plan import ChangeKind
from ..graph import definitions
from ..graph.hidden_edges import hidden_edges
from .past import Past, PastJob


class PastPair(NamedTuple):
    summary: PairSummary
    job: PastJob | None


def pairs_at(past: Past, pairs: Collection[Pair], until: int) -> dict[Pair, PastPair]:
    standing, outputs = past.standing(pairs, until), {pair.output for pair in pairs}
    summaries = [
        folded(PairSummary(pair), as_linked_at(past, standing[pair], until), past.order)
        for pair in pairs
    ]
    jobs = past.jobs({summary.job for summary in summaries if summary.job}, until)
    lifecycles, found = past.drops(outputs, until), {}
    redefined = _last_times(past, outputs, "redefine", until)
    replaced = _last_times(past, outputs, "replace_rows", until)
    for summary in summaries:
        lifecycle = lifecycles.get(output := summary.pair.output)
        job = jobs.get(summary.job) if summary.job else None
        retirement = Retirement(
            lifecycle.retired if lifecycle else None,
            job.deleted_until if job else None,
            redefined.get(output),
            replaced.get(output),
        )
        found[summary.pair] = PastPair(summary.retired_by(retirement), job)
    return found


def as_linked_at(past: Past, statements: Iterable[Statement], until: int) -> list[Statement]:
    """A stored statement has today's routines, and today's names for a view's tables."""

    def then(stored: Statement) -> Statement:
        [summary] = definitions.with_sql(past.view, [stored.run.summary], until)
        statement = statement_of(replace(stored.run, summary=summary), past.order)
        return replace(hidden_edges(past.view).without(statement), first_for=stored.first_for)

    return [then(each) if each.sql and each.sql.as_it_ran else each for each in statements]


def _last_times(
    past: Past, outputs: set[DatasetName], kind: ChangeKind, until: int
) -> dict[DatasetName, int]:
    """Return when that had last been done to each table."""
    today = {
        n: at
        for n, each in past.summaries(outputs).items()
        if each.implied and (at := each.implied.history.last_time_of(kind)) is not None
    }
    later = [name for name, time in today.items() if time > until]
    found = {name: time for name, time in today.items() if time <= until}
    into = past.pairs("upstream", map(past.view.ids.dataset, later)) if later else ()
    for pair, statements in past.standing(into, until).items():
        for implied in filter(None, (each.implied.get(pair.output) for each in statements)):
            if (time := implied.history.last_time_of(kind)) is not None:
                found[pair.output] = max(time, found.get(pair.output, time))
    return found
