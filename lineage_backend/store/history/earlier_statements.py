"""Earlier statements, read when a late event retracts something, or a run has siblings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from more_itertools import chunked

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.model.edges import HistoryQuery
from lineage_backend.model.jobs import LatestRun
from lineage_backend.model.order import Order, Stamp
from lineage_backend.model.runs import ResolvedRun
from lineage_backend.model.siblings import as_first, parents_in
from lineage_backend.model.statements import Pair, Revision, Statement, statement_of
from lineage_backend.naming.names import DatasetName, JobName
from ..connection import packing
from ..connection.generations import View
from ..graph.summaries import read_runs

_RUNS_AT_ONCE = 500
# Reading a statement and working it out again takes as long as writing this many rows.
_RUN_WEIGHT = 10


def statements_about(
    view: View, pair: Pair, query: HistoryQuery, order: Order, *, leaving_out: Iterable[Stamp]
) -> list[Statement]:
    left_out = [view.ids.statement(stamp) for stamp in leaving_out]
    wanted = {"pair": view.ids.pair(pair), "except": left_out, **query._asdict()}
    if settled := view.run("history/get_latest_settled", **wanted):
        wanted["since"] = settled[0][0]
    return [
        as_first(statement_of(packing.RUN.unpack(run), order), pair, of_tables=a, of_columns=b)
        for run, a, b in view.run("history/list_statements", **wanted)
    ]


def first_siblings(
    view: View, revisions: Mapping[Pair, Sequence[Revision]], order: Order
) -> dict[Pair, list[Statement]]:
    """Return the first of the other siblings, for each pair whose revised runs have a parent."""
    groups = {
        view.ids.siblings(pair, parent): pair
        for pair, listed in revisions.items()
        for parent in parents_in(pair, listed)
    }
    if not groups:
        return {}
    found: dict[Pair, list[Statement]] = {pair: [] for pair in groups.values()}
    left_out = {view.ids.statement(new.stamp): True for pair in found for _, new in revisions[pair]}
    wanted = {"groups": list(groups), "except": left_out}
    for group, summary in view.run("history/get_first_siblings", wanted=wanted)[0][0]:
        found[groups[group]].append(statement_of(packing.RUN.unpack(summary), order))
    return found


def latest_run(view: View, job: JobName, *, leaving_out: Iterable[Stamp]) -> LatestRun | None:
    wanted = {"job": view.ids.job(job), "except": [view.ids.statement(s) for s in leaving_out]}
    rows = view.run("history/get_latest_run", **wanted)
    return LatestRun(*rows[0]) if rows else None


def latest_version(
    view: View,
    dataset: DatasetName,
    is_drop: bool,
    before: Stamp | None,
    *,
    order: Order,
    leaving_out: Sequence[Stamp],
) -> Stamp | None:
    name = "history/get_latest_drops" if is_drop else "history/get_latest_writes"
    left_out = [view.ids.statement(stamp) for stamp in leaving_out]
    wanted = {"dataset": view.ids.dataset(dataset), "except": left_out}
    until = before.time if before else END_OF_TIME
    # The index knows only times. Versions of one instant come together and are ordered here.
    while stamps := [Stamp(*row) for row in view.run(name, until=until, **wanted)]:
        if latest := order.last(s for s in stamps if before is None or order.before(s, before)):
            return latest
        until -= 1
    return None


def followers(view: View, locations: Iterable[DatasetName]) -> list[str]:
    """List the statements that name those locations and claim none of them."""
    return _linked(view, "history/list_followers", locations)


def implying(view: View, dataset: DatasetName) -> Iterator[list[ResolvedRun]]:
    """Yield, in parts, the statements that imply something of a dataset.

    A change to what one implies goes through the dataset's summary, so they need no guard.
    """
    statements = _linked(view, "history/list_impliers", [dataset])
    unguarded = View(view.runner, view.generation)
    parts = chunked(statements, _RUNS_AT_ONCE)
    return (list(read_runs(unguarded, part).values()) for part in parts)


def _linked(view: View, name: str, datasets: Iterable[DatasetName]) -> list[str]:
    ids, limit = list(map(view.ids.dataset, datasets)), view.guard.room // _RUN_WEIGHT + 1
    rows = view.run(name, ids=ids, limit=limit) if ids else []
    view.guard.spend(len(rows) * _RUN_WEIGHT)
    return [statement for (statement,) in rows]
