"""What breaks if one table or one column changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.core.errors import UnknownName
from lineage_backend.lineage.graph import Graph, GraphNode
from lineage_backend.lineage.paths import NodePath, paths_from_roots
from lineage_backend.model.jobs import JobSummary
from lineage_backend.model.order import greater
from lineage_backend.model.uses import UNNAMED_USER, UseCount, counts_by_user
from lineage_backend.naming.dashboards import is_dashboard, kind_of
from lineage_backend.naming.keys import split_key
from lineage_backend.naming.names import MANUAL, DatasetName, JobName
from lineage_backend.openlineage.facets import DASHBOARD, OWNERSHIP
from lineage_backend.store.catalog.lookup import DatasetNode
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.changes import Affected
from lineage_backend_client.replies.common import NodeReference
from lineage_backend_client.replies.verdicts import Doubt
from ..dropped_outputs import only_dropped_for_now
from ..references import node_reference
from ..turns import PossibleUse, turns_with_columns
from ..unseen import Unseen
from ..verdict import doubt
from . import reach
from .columns_below import columns_below
from .dashboard_rows import dashboard_rows
from .loaded_rows import feature_rows, reader_rows
from .readers import Readers, is_own_test
from .rows import Hit, Reach, past_the_table, row_of


class Affects(NamedTuple):
    """`tables` are all that are reached, dropped ones too, each with its distance.

    `possible` are the uses that matter only to this change. `Unseen` has those of any change.
    """

    root: NodeReference
    affected: list[Affected]
    truncated: bool
    tables: dict[DatasetName, int]
    last_written: dict[DatasetName, int]
    possible: list[PossibleUse]


def affected_by(
    past: Past, unseen: Unseen, root: DatasetNode, column: str | None, options: reach.WalkOptions
) -> Affects:
    found = (
        _of_table(past, root, options)
        if column is None
        else _of_column(past, root, column, options)
    )
    if root.key not in found.tables:
        raise UnknownName("name: the dataset was removed while the question was answered.")
    start = found.tables[root.key].path.node
    distances = {hit.path.node.dataset: hit.path.distance for hit in found.tables.values()}
    tables = _existing(past.view, found)
    written = {t.name: t.lifecycle.current.time for t in tables.values() if t.lifecycle.current}
    columns = {h.path.node.dataset: c for k, h in found.tables.items() if (c := found.used.get(k))}
    possible = turns_with_columns(past, columns)
    possible += unseen.writers_due_again(distances, found.dropped)
    rows = _rows(past, unseen, found, tables, possible)
    certain = {(row.namespace, row.name) for row in rows if row.kind == "job" and row.certain}
    possible = [each for each in possible if each.job not in certain]
    return Affects(node_reference(start), rows, found.truncated, distances, written, possible)


def rows_below(
    past: Past, unseen: Unseen, changed: Mapping[NodePath, set[str] | None]
) -> list[Affected]:
    """Return some tables, and what reads or shows those columns of them. None stands for all."""
    tables = {path.node.key: Hit(path) for path in changed}
    used = {path.node.key: columns for path, columns in changed.items()}
    reached = {key: columns for key, columns in used.items() if columns}
    found = Reach(tables, {}, [], False, used=used, reached=reached)
    return _rows(past, unseen, found, _existing(past.view, found)) if tables else []


def _existing(view: View, found: Reach) -> dict[str, Dataset]:
    tables = datasets_with_keys(view, found.alive, [OWNERSHIP, DASHBOARD])
    return {table.key: table for table in tables}


def _rows(
    past: Past,
    unseen: Unseen,
    found: Reach,
    tables: dict[str, Dataset],
    possible: Iterable[PossibleUse] = (),
) -> list[Affected]:
    view, alive = past.view, found.alive
    hits = {hit.path.node.dataset: hit for hit in found.tables.values()}
    in_use = only_dropped_for_now(past, found.dropped)
    read = alive | {
        key: hit for key, hit in found.tables.items() if hit.path.node.dataset in in_use
    }
    readers = Readers(past, [hit.path.node.dataset for hit in read.values()], with_charts=False)
    used = readers.last_uses(tables.values())
    possible = *unseen.readers(hits), *possible
    unread = ((u.job, hits[u.table]._replace(doubt=u.doubt.reason)) for u in possible)
    jobs = [*found.jobs, *_last_readers(found, read, readers), *unread]
    affected = [
        *_data(found, alive, tables, used),
        *_jobs(
            view, (e for e in jobs if not is_dashboard(e[0])), _uses_of_views(past, tables, used)
        ),
        *dashboard_rows(view, found, alive, tables, [e for e in jobs if is_dashboard(e[0])]),
    ]
    users = [row.name for row in affected if row.kind == "user"]
    affected += (*feature_rows(view, found, tables), *reader_rows(view, found, tables, users))
    reading = [each for table in tables.values() for each in readers.of[table.name]]
    marked = {name for each in reading if is_own_test(each) for name in (each.job, *each.writes)}
    marked -= {each.job for each in reading if each.settled and not is_own_test(each)}
    affected = [replace(a, test=True) if (a.namespace, a.name) in marked else a for a in affected]
    return sorted(affected, key=lambda each: each.rank)


def doubts_in(rows: Iterable[Affected]) -> Iterator[Doubt]:
    for row in (each for each in rows if not (each.certain or each.test)):
        named = row.namespace, row.name
        dataset = (
            NodeReference(row.key, *named, None) if row.kind == "dataset" and row.key else None
        )
        yield doubt(
            "column_lineage", row.reason or "", dataset, named if row.kind == "job" else None
        )


def breaks_any(rows: Iterable[Affected]) -> bool:
    return any(row.certain and not row.test for row in rows)


def _uses_of_views(
    past: Past, tables: dict[str, Dataset], used: Mapping[DatasetName, int]
) -> dict[JobName, int]:
    """The job that defined a view is at work whenever the view is read."""
    views = [each.name for each in tables.values() if each.metadata.is_view and each.name in used]
    writers = past.users(sorted(views, key=used.__getitem__))
    return {job: used[name] for name, users in writers.items() for job in users.writers}


def _of_table(past: Past, root: DatasetNode, options: reach.WalkOptions) -> Reach:
    graph = reach.downstream(past.view, [root.id], options, columns=False)
    tables = {key: Hit(path) for key, path in paths_from_roots(graph).items()}
    reached = columns_below(past.view, root.key, tables, options.without_pairs)
    jobs = [*_on_edges(past, graph, tables)]
    return Reach(tables, {}, jobs, graph.truncated, reached=reached)


def _of_column(past: Past, root: DatasetNode, column: str, options: reach.WalkOptions) -> Reach:
    table = GraphNode(root.key, root.namespace, root.name, None, None, 0, False)
    graph, columns, tables, beyond = reach.of_column(past.view, table, column, options)
    reasons = beyond.reasons()
    unsure = {key: Hit(path, reasons[key]) for key, path in beyond.paths.items()}
    jobs = [*_on_edges(past, graph, {key: Hit(path) for key, path in columns.items()})]
    jobs += _on_edges(past, beyond.graph, unsure)
    sure = {key: Hit(path) for key, path in tables.items()}
    for gap in beyond.gaps:
        edge, reason = gap.edge, None if gap.is_filter else reach.explained(gap)
        jobs += [(edge.job, Hit(tables[edge.source_key], reason))] if edge.job else []
        if gap.is_filter and edge.target_key in unsure:
            sure.setdefault(edge.target_key, Hit(unsure[edge.target_key].path))
    if root.key in sure:
        sure[root.key] = Hit(columns[graph.nodes[0].key])
    used = {key: set[str]() for key in unsure} | reach.columns_by_table(columns.values())
    truncated = graph.truncated or beyond.graph.truncated
    return Reach(unsure | sure, columns, jobs, truncated, reasons, used=used)


def _on_edges(past: Past, graph: Graph, hits: dict[str, Hit]) -> Iterator[tuple[JobName, Hit]]:
    """A job whose output is gone, and leads nowhere, may have ended with it."""
    in_use = only_dropped_for_now(past, {node.dataset for node in graph.nodes if node.deleted})
    leading = {node.key for node in graph.nodes if not node.deleted or node.dataset in in_use}
    leading.update(edge.source for edge in graph.edges)
    for edge in graph.edges:
        if edge.source in hits and edge.target in leading:
            yield from (
                (JobName(j.namespace, j.name), hits[edge.source]) for j in edge.details.jobs
            )


def _last_readers(
    found: Reach, tables: dict[str, Hit], readers: Readers
) -> Iterator[tuple[JobName, Hit]]:
    for key, hit in tables.items():
        for reader in readers.without_edges(hit.path.node.dataset):
            if (columns := found.used.get(key)) is None:
                yield reader.job, hit
            elif use := found.doubts.get(key) or readers.use_of(reader, columns):
                yield reader.job, hit if use is True else hit._replace(doubt=use)


def _data(
    found: Reach,
    alive: dict[str, Hit],
    tables: dict[str, Dataset],
    last_uses: Mapping[DatasetName, int],
) -> Iterator[Affected]:
    columns = defaultdict(list)
    for key, path in sorted(found.columns.items()):
        if path.previous:
            columns[split_key(key)[0]].append(path)
    for key, table in tables.items():
        owners, used = sorted(table.annotations.owners), last_uses.get(table.name)
        if alive[key].path.previous and not (is_dashboard(table.name) or table.lifecycle.deleted):
            row = row_of(kind_of(table.name), key, table.name, alive[key], owners, used)
            names = [path.node.column or "" for path in columns[key]]
            yield replace(row, columns=names or table.spelled(found.reached.get(key, ())))
        for path in columns[key] if kind_of(table.name) == "dataset" else ():
            row = row_of("column", path.node.key, table.name, Hit(path), owners, used)
            yield replace(row, column=path.node.column)


def _jobs(
    view: View, hits: Iterable[tuple[JobName, Hit]], used: Mapping[JobName, int]
) -> Iterator[Affected]:
    best: dict[JobName, Hit] = {}
    for name, hit in sorted(hits, key=lambda each: (each[1].rank, each[1].path.node.key)):
        if name.namespace != MANUAL:
            best.setdefault(name, hit)
    jobs = brief_jobs(view, best, only=[OWNERSHIP])
    for name, job in jobs.items():
        ran = job.summary.latest_run.time if job.summary.latest_run else None
        last = greater(ran, used.get(name))
        if not job.summary.only_reads:
            yield past_the_table(
                row_of("job", None, name, best[name], list(job.labels.owners), last)
            )
    yield from _users((hit, jobs[name].summary) for name, hit in best.items() if name in jobs)


def _users(queries: Iterable[tuple[Hit, JobSummary]]) -> Iterator[Affected]:
    """The queries come best hit first. Those in doubt count only for a user who has no other."""
    found: dict[str, tuple[Hit, UseCount]] = {}
    for hit, job in queries:
        for user, count in counts_by_user(job.uses).items():
            if user not in found and (user or job.only_reads):
                found[user] = hit, count
            elif user in found and found[user][0].certain == hit.certain:
                found[user] = found[user][0], found[user][1].plus(count)
    for user, (hit, count) in found.items():
        row = row_of("user", None, ("", user or UNNAMED_USER), hit, [], count.last)
        yield replace(past_the_table(row), queries=count.times)


def whom_to_tell(rows: Iterable[Affected]) -> list[str]:
    named = (name for row in rows for name in ([row.name] if row.kind == "user" else row.owners))
    return sorted(set(named) - {UNNAMED_USER})
