"""What breaks if a table or a column changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.catalog.dashboards import dashboards_with_keys
from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.catalog.lookup import DatasetReference, Root, find_root
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.times import SECOND, IsoTime, format_optional_time
from lineage_backend.lineage.graph import Graph
from lineage_backend.lineage.paths import NodePath, paths_from_roots, titles
from lineage_backend.model.statements import Statement
from lineage_backend.naming.keys import split_key
from lineage_backend.naming.names import DatasetName, JobName, column_identity
from lineage_backend.openlineage.facets import OWNERSHIP
from lineage_backend.store import lookup
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past, Period
from lineage_backend.store.summaries import read_summaries
from . import reach
from .references import NodeReference

Kind = Literal["dataset", "column", "job", "dashboard"]
_KINDS = get_args(Kind)
# The last second of the year 9999: databuilder's times are sometimes in other units.
_LAST_SECOND = 253_402_300_799


class Affected(Struct, frozen=True):
    """It is not `certain` if column lineage is missing on the path. `columns` are of a dataset."""

    kind: Kind
    key: str | None
    namespace: str
    name: str
    column: str | None
    certain: bool
    distance: int
    owners: list[str]
    last_used: IsoTime | None
    path: list[str]
    columns: list[str] = []


class Impact(Struct, frozen=True):
    root: NodeReference
    affected: list[Affected]
    truncated: bool


class _Hit(NamedTuple):
    path: NodePath
    certain: bool

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.certain, self.path.distance


class _Reach(NamedTuple):
    """`tables` has the root's too. A job's hit is that of what it reads."""

    tables: dict[str, _Hit]
    columns: dict[str, NodePath]
    jobs: list[tuple[JobName, _Hit]]
    truncated: bool


def impact_of(view: View, reference: DatasetReference, limit: int) -> Impact:
    root = find_root(view, reference)
    is_column = root.id != root.dataset.id
    found = (_of_column if is_column else _of_table)(view, root, limit)
    if root.dataset.key not in found.tables:
        raise UnknownName("name: the dataset was removed while the question was answered.")
    start = found.tables[root.dataset.key].path.node
    own = root.dataset.key
    alive = {k: hit for k, hit in found.tables.items() if k == own or not hit.path.node.deleted}
    tables = {table.key: table for table in datasets_with_keys(view, alive, only=[OWNERSHIP])}
    readers = _readers(view, [table.name for table in tables.values()])
    affected = [
        *_data(found, alive, tables, readers, start.key, is_column),
        *_jobs(view, [*found.jobs, *_dead_ends(alive, readers, is_column)]),
        *_dashboards(view, alive, tables, is_column),
    ]
    affected.sort(key=lambda a: (a.key or a.name, a.namespace))
    affected.sort(key=lambda a: (not a.certain, a.distance, _KINDS.index(a.kind)))
    return Impact(NodeReference.of(start), affected, found.truncated)


def _of_table(view: View, root: Root, limit: int) -> _Reach:
    graph = reach.downstream(view, [root.id], limit, columns=False)
    names = lookup.column_names(view, root.dataset)
    ids = [view.ids.column_of(root.id, column_identity(name)) for name in names]
    columns = reach.downstream(view, ids, limit, columns=True, indirect=True)
    tables = {key: _Hit(path, True) for key, path in paths_from_roots(graph).items()}
    truncated = graph.truncated or columns.truncated
    return _Reach(tables, paths_from_roots(columns), list(_on_edges(graph, tables)), truncated)


def _of_column(view: View, root: Root, limit: int) -> _Reach:
    graph = reach.downstream(view, [root.id], limit, columns=True, indirect=True)
    columns = paths_from_roots(graph)
    tables = reach.by_table(columns.values())
    beyond = reach.possibly_affected(view, tables, limit)
    unsure = {key: _Hit(path, False) for key, path in beyond.paths.items()}
    jobs = [
        *_on_edges(graph, {key: _Hit(path, True) for key, path in columns.items()}),
        *((edge.job, _Hit(tables[edge.source], False)) for edge in beyond.edges if edge.job),
        *_on_edges(beyond.graph, unsure),
    ]
    sure = {key: _Hit(path, True) for key, path in tables.items()}
    if root.dataset.key in sure:
        sure[root.dataset.key] = _Hit(columns[graph.nodes[0].key], True)
    return _Reach(unsure | sure, columns, jobs, graph.truncated or beyond.graph.truncated)


def _on_edges(graph: Graph, hits: dict[str, _Hit]) -> Iterator[tuple[JobName, _Hit]]:
    """A job whose output is gone, and leads nowhere, has nothing left to break."""
    leading = {node.key for node in graph.nodes if not node.deleted} | {
        e.source for e in graph.edges
    }
    for edge in graph.edges:
        if edge.source in hits and edge.target in leading:
            yield from (
                (JobName(j.namespace, j.name), hits[edge.source]) for j in edge.details.jobs
            )


def _readers(view: View, datasets: list[DatasetName]) -> dict[DatasetName, list[Statement]]:
    """Return the latest statements of the jobs that still read each."""
    past, found = Past(view), defaultdict(list)
    jobs = sorted({job for users in past.users(datasets).values() for job in users.readers})
    known, latest = read_summaries(view, jobs=jobs).jobs, past.of_jobs(jobs, Period(), 1)
    for job in (job for job in jobs if job in known and not known[job].deleted):
        for statement in latest[job]:
            for dataset in statement.reads:
                found[dataset].append(statement)
    return found


def _dead_ends(
    tables: dict[str, _Hit], readers: dict[DatasetName, list[Statement]], is_column: bool
) -> Iterator[tuple[JobName, _Hit]]:
    """Yield the jobs that read a table and make no edge of it, such as tests and exports."""
    for hit in tables.values():
        dataset = hit.path.node.dataset
        for statement in readers[dataset]:
            if (
                statement.job
                and statement.settled
                and not any(dataset in each.sources for each in statement.lineage.values())
            ):
                yield statement.job, hit._replace(certain=not is_column)


def _data(
    found: _Reach,
    alive: dict[str, _Hit],
    tables: dict[str, Dataset],
    readers: dict[DatasetName, list[Statement]],
    root: str,
    is_column: bool,
) -> Iterator[Affected]:
    columns = defaultdict(list)
    for key, path in sorted(found.columns.items()):
        if path.previous:
            columns[split_key(key)[0]].append(path)
    for key, table in tables.items():
        owners = sorted(table.annotations.owners)
        used = max((statement.stamp.time for statement in readers[table.name]), default=None)
        if alive[key].path.node.key != root:
            row = _affected("dataset", key, table.name, alive[key], owners, used)
            yield replace(row, columns=[path.node.column or "" for path in columns[key]])
        for path in columns[key] if is_column else ():
            row = _affected("column", path.node.key, table.name, _Hit(path, True), owners, used)
            yield replace(row, column=path.node.column)


def _jobs(view: View, hits: Iterable[tuple[JobName, _Hit]]) -> Iterator[Affected]:
    best: dict[JobName, _Hit] = {}
    for name, hit in sorted(hits, key=lambda each: (each[1].rank, each[1].path.node.key)):
        best.setdefault(name, hit)
    for name, job in brief_jobs(view, best, only=[OWNERSHIP]).items():
        ran = job.summary.latest_run.time if job.summary.latest_run else None
        yield _affected("job", None, name, best[name], list(job.labels.owners), ran)


def _dashboards(
    view: View, hits: dict[str, _Hit], tables: dict[str, Dataset], is_column: bool
) -> Iterator[Affected]:
    """It is known which tables a dashboard reads, and not which columns."""
    paths: dict[str, NodePath] = {}
    for key in sorted(tables, key=lambda key: (hits[key].rank, key)):
        for dashboard_key in tables[key].dashboard_keys:
            paths.setdefault(dashboard_key, hits[key].path)
    for dashboard in dashboards_with_keys(view, paths):
        summary, hit = dashboard.summary, _Hit(paths[dashboard.node.key], not is_column)
        seconds = summary.last_successful_run_timestamp
        ran = seconds * SECOND if seconds and 0 < seconds < _LAST_SECOND else None
        name, owners = (summary.group_name, summary.name), sorted(dashboard.annotations.owners)
        yield _affected("dashboard", summary.uri, name, hit, owners, ran)


def _affected(
    kind: Kind,
    key: str | None,
    name: tuple[str, str],
    hit: _Hit,
    owners: list[str],
    used: int | None,
) -> Affected:
    """A job or a dashboard lies one hop past the dataset that it reads."""
    distance, path = hit.path.distance, titles(hit.path)
    if kind in ("job", "dashboard"):
        distance, path = distance + 1, [*path, name[1]]
    return Affected(
        kind, key, *name, None, hit.certain, distance, owners, format_optional_time(used), path
    )
