"""What changed around a dataset between two times, and which run did it."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Literal, get_args

from more_itertools import map_reduce

from lineage_backend.core.errors import BadInput
from lineage_backend.core.times import format_time, parse_time
from lineage_backend.lineage.graph import GraphNode, LineageQuery, lineage_of
from lineage_backend.model.edges import PairSummary, folded
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.facets import ColumnEdge
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.subgraph import SIDES, Side
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history.past import Past, Period
from lineage_backend.store.history.past_columns import ColumnsOverTime
from lineage_backend.store.history.past_pairs import as_linked_at, pairs_at
from lineage_backend_client.replies.changes import Diff, DiffEntry, DiffKind
from lineage_backend_client.replies.common import JobReference, NodeReference, RunReference
from .changes.over_time import changed_logic
from .observations import Observation, column_changes, is_test, observations, with_schemas
from .references import dataset_reference, node_reference, run_reference

_EARLIER_RUNS = 10
_RUNS_IN_PERIOD = 500

_ORDER = get_args(DiffKind)

_Edge = DatasetName | ColumnEdge


class _Names:
    """Gives datasets their keys, and columns their spellings."""

    def __init__(self, past: Past, datasets: set[DatasetName]) -> None:
        self._key, self._known = past.view.ids.rules.key, past.summaries(datasets)

    def of(self, dataset: DatasetName, column: str | None = None) -> NodeReference:
        known = self._known.get(dataset)
        spellings = known.metadata.columns if known and known.metadata else {}
        return dataset_reference(
            self._key(dataset), dataset, column and spellings.get(column, column)
        )


def diff_of(view: View, query: LineageQuery, period: Period) -> Diff:
    if period.since > period.until:
        raise BadInput("from: must not be later than `to`")
    asked = query._replace(include_deleted=True)
    graphs = [lineage_of(view, asked._replace(as_of=time)) for time in period]
    nodes, past = [node for graph in graphs for node in graph.nodes], Past(view)
    inner = {side: _within(nodes, side, asked.depth or math.inf) for side in SIDES}
    datasets = {node.dataset for node in nodes}
    names = _Names(past, datasets)
    changes = [
        *_datasets(past, datasets, period, names),
        *_columns_once(past, datasets, period, names),
        *_edges(past, inner, period, names),
        *_logic(past, datasets, period, names),
        *_readers(past, inner["downstream"], period, names),
    ]
    changes.sort(key=_in_order)
    times = format_time(period.since), format_time(period.until)
    has_more_runs = (period, _RUNS_IN_PERIOD + 1) in past.filled
    truncated = has_more_runs or any(graph.truncated for graph in graphs)
    return Diff(node_reference(nodes[0]), *times, changes, truncated)


def _within(nodes: list[GraphNode], side: Side, depth: float) -> set[DatasetName]:
    levels = ((node.dataset, getattr(node, f"{side}_level")) for node in nodes)
    return {name for name, level in levels if level is not None and level < depth}


def _in_order(change: DiffEntry) -> tuple[object, ...]:
    ends = change.target, change.source or change.target
    return parse_time(change.by.time), _ORDER.index(change.kind), *ends, repr(change)


def _datasets(
    past: Past, datasets: set[DatasetName], period: Period, names: _Names
) -> Iterator[DiffEntry]:
    before, after = (past.drops(datasets, time) for time in (period.since, period.until))
    causes = past.with_stamps(each.current for each in after.values() if each.current)
    for name, now in after.items():
        if now.deleted != (name in before and before[name].deleted) and now.current in causes:
            by = run_reference(causes[now.current])
            yield DiffEntry("dataset", "removed" if now.deleted else "added", names.of(name), by)


def _columns_once(
    past: Past, datasets: set[DatasetName], period: Period, names: _Names
) -> Iterable[DiffEntry]:
    """An ALTER TABLE goes before the schema that later shows its effect."""
    found = *_columns(past, datasets, period, names), *_altered(past, datasets, period, names)
    return {(each.target, each.change): each for each in found}.values()


def _altered(
    past: Past, datasets: set[DatasetName], period: Period, names: _Names
) -> Iterator[DiffEntry]:
    for name, statements in past.altering(datasets, period).items():
        net: dict[str, DiffEntry] = {}
        for statement in statements:
            own = (
                statement.sql.alterations.get(name, ())
                if statement.sql and statement.settled
                else ()
            )
            for old, new, _ in (each.of_column for each in own if each.column):
                steps: dict[Literal["added", "removed"], str] = {"removed": old, "added": new}
                for change, column in (each for each in steps.items() if each[1]):
                    earlier = net.pop(identity := column_identity(column), None)
                    if not earlier or earlier.change == change:
                        entry = DiffEntry(
                            "column", change, names.of(name, identity), run_reference(statement)
                        )
                        net[identity] = earlier or entry
        yield from net.values()


def _columns(
    past: Past, datasets: set[DatasetName], period: Period, names: _Names
) -> Iterator[DiffEntry]:
    earlier = observations(past, datasets, Period(period.since), _EARLIER_RUNS)
    for name, later in observations(past, datasets, period, _RUNS_IN_PERIOD + 1).items():
        seen = with_schemas(past, name, earlier[name] + later)
        first = next((each for each in reversed(seen) if each.time <= period.since), None)
        if within := [each for each in seen if each.time > period.since]:
            yield from _net_changes(first, within, name, names)


def _net_changes(
    first: Observation | None, within: list[Observation], name: DatasetName, names: _Names
) -> Iterator[DiffEntry]:
    last_change = {
        column_identity(field.name): after.statement
        for before, after in pairwise([first, *within])
        if after
        for was, now in column_changes(before, after)
        if (field := now or was)
    }
    for was, now in column_changes(first, within[-1]):
        if field := now or was:
            identity = column_identity(field.name)
            yield DiffEntry(
                kind="column",
                change="retyped" if was and now else "added" if now else "removed",
                target=names.of(name, identity),
                by=run_reference(last_change.get(identity, within[-1].statement)),
                type_before=str(was.type) if was and was.type else None,
                type_after=str(now.type) if now and now.type else None,
            )


def _logic(
    past: Past, datasets: set[DatasetName], period: Period, names: _Names
) -> Iterator[DiffEntry]:
    for table, by, differences in changed_logic(past, datasets, period):
        for each in differences:
            target = names.of(table, each.column)
            yield DiffEntry(
                "logic", "changed", target, run_reference(by), before=each.before, after=each.after
            )


def _readers(
    past: Past, datasets: set[DatasetName], period: Period, names: _Names
) -> Iterator[DiffEntry]:
    """A job that only reads makes no edge. Tests, and the queries of logs, come and go."""
    known = read_summaries(past.view, jobs=past.readers(datasets)).jobs
    jobs = [job for job in known if not known[job].only_reads]
    earlier = past.of_jobs(jobs, Period(period.since), _EARLIER_RUNS)
    for job, later in past.of_jobs(jobs, period, _EARLIER_RUNS).items():
        if any(each.writes or is_test(each) for each in [*earlier[job], *later]):
            continue
        unread = datasets.difference(*(each.reads for each in earlier[job]))
        within = past.of_jobs([job], period, _RUNS_IN_PERIOD + 1)[job] if unread else []
        firsts = {name: each for each in reversed(within) for name in unread & each.reads}
        for name, first in firsts.items():
            yield DiffEntry("reader", "added", names.of(name), run_reference(first))


def _edges(
    past: Past, inner: dict[Side, set[DatasetName]], period: Period, names: _Names
) -> Iterator[DiffEntry]:
    pairs = {p for side in SIDES for p in past.pairs(side, map(past.view.ids.dataset, inner[side]))}
    before, after = (pairs_at(past, pairs, time) for time in (period.since, period.until))
    changed = {p for p in pairs if _stated(before[p].summary) != _stated(after[p].summary)}
    turning_points, columns = past.turning_points(changed, period), ColumnsOverTime(past)
    into = map_reduce(pairs, lambda pair: pair.output)
    for time, then in ((period.since, before), (period.until, after)):
        columns.at(time).read_for(then[pair].summary for pair in changed)

    @cache
    def of_any_job(output: DatasetName, time: int) -> set[_Edge]:
        then = before if time == period.since else after
        return set[_Edge]().union(
            *(_standing(then[p].summary, columns, time) for p in into[output])
        )

    for pair in changed:
        old, new = before[pair].summary, after[pair].summary
        earlier, standing = (
            _standing(old, columns, period.since),
            _standing(new, columns, period.until),
        )
        changed_by = _last_changed_by(old, earlier, turning_points[pair], past, columns)
        for edge in earlier ^ standing:
            source = edge.source if isinstance(edge, ColumnEdge) else edge
            if pair.output not in inner["upstream"] and source not in inner["downstream"]:
                continue
            if edge in of_any_job(pair.output, period.since if edge in standing else period.until):
                continue
            change: Literal["added", "removed"] = "added" if edge in standing else "removed"
            cause = changed_by.get((edge, edge in standing))
            by = run_reference(cause) if cause else _retired_by(old, new, past, period)
            if isinstance(edge, ColumnEdge):
                target = names.of(pair.output, edge.target_column)
                start = names.of(source, edge.source_column)
                yield DiffEntry("column_edge", change, target, by, start, edge.indirect)
            else:
                yield DiffEntry("edge", change, names.of(pair.output), by, names.of(source))


def _stated(summary: PairSummary) -> set[object]:
    return {*summary.source_times(), *summary.column_edge_times(), *summary.query_times()}


def _standing(summary: PairSummary, columns: ColumnsOverTime, time: int) -> set[_Edge]:
    queries, output = summary.query_times(), summary.pair.output
    from_sql = columns.at(time).column_edges(queries, output, with_filters=True)
    return {*summary.source_times(), *summary.column_edge_times(), *from_sql}


def _last_changed_by(
    summary: PairSummary,
    standing: set[_Edge],
    statements: list[Statement],
    past: Past,
    columns: ColumnsOverTime,
) -> dict[tuple[_Edge, bool], Statement]:
    """Return the last statement to add each edge, under True, and to remove it, under False."""
    changed_by: dict[tuple[_Edge, bool], Statement] = {}
    for statement in statements:
        time = statement.stamp.time
        summary = folded(summary, as_linked_at(past, [statement], time), past.order)
        before, standing = standing, _standing(summary, columns, time)
        changed_by |= {(edge, edge in standing): statement for edge in before ^ standing}
    return changed_by


def _retired_by(old: PairSummary, new: PairSummary, past: Past, period: Period) -> RunReference:
    """An edge that none of its pair's statements removed went with a DROP, a view or its job."""
    dropped, deleted, *rebuilt = new.retirement
    for time in set(filter(None, rebuilt)).difference(old.retirement[2:]):
        into = past.pairs("upstream", [past.view.ids.dataset(new.pair.output)])
        for statements in past.standing(into, time).values():
            if statements and statements[-1].stamp.time == time:
                return run_reference(statements[-1])
    if (
        dropped
        and dropped != old.retirement.output_dropped
        and (statement := past.with_stamps([dropped]).get(dropped))
    ):
        return run_reference(statement)
    job = JobReference(*new.job) if new.job else None
    return RunReference(format_time(period.until if deleted is None else deleted), job, None, None)
