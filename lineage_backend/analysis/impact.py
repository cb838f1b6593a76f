"""What breaks if a table or a column changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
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
from lineage_backend.model.run_sql import not_understood
from lineage_backend.model.statements import Statement
from lineage_backend.naming.keys import split_key
from lineage_backend.naming.names import DatasetName, JobName, column_identity
from lineage_backend.openlineage.facets import OWNERSHIP
from lineage_backend.store import lookup
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past, Period
from lineage_backend.store.sql_states import SqlStates
from lineage_backend.store.summaries import read_summaries
from . import reach
from .gaps import doubt_in, uses
from .references import NodeReference

Kind = Literal["dataset", "column", "job", "dashboard"]
_KINDS = get_args(Kind)
# The last second of the year 9999: databuilder's times are sometimes in other units.
_LAST_SECOND = 253_402_300_799


class Affected(Struct, frozen=True):
    """It is not `certain` past a gap in column lineage, which `reason` names.

    `columns` are of a dataset.
    """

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
    reason: str | None = None


class Impact(Struct, frozen=True):
    root: NodeReference
    affected: list[Affected]
    truncated: bool


class _Hit(NamedTuple):
    """With a `doubt` it is not certain."""

    path: NodePath
    doubt: str | None = None

    @property
    def certain(self) -> bool:
        return self.doubt is None

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.certain, self.path.distance


class _Reach(NamedTuple):
    """`tables` has the root's too. A job's hit is that of what it reads."""

    tables: dict[str, _Hit]
    columns: dict[str, NodePath]
    jobs: list[tuple[JobName, _Hit]]
    truncated: bool
    # Why any column of a table may be affected.
    doubts: Mapping[str, str] = {}


def impact_of(view: View, reference: DatasetReference, limit: int) -> Impact:
    return impact_from(view, find_root(view, reference), reach.Walking(limit))


def impact_from(view: View, root: Root, walking: reach.Walking) -> Impact:
    is_column = root.id != root.dataset.id
    found = (_of_column if is_column else _of_table)(view, root, walking)
    if root.dataset.key not in found.tables:
        raise UnknownName("name: the dataset was removed while the question was answered.")
    start = found.tables[root.dataset.key].path.node
    own = root.dataset.key
    alive = {k: hit for k, hit in found.tables.items() if k == own or not hit.path.node.deleted}
    tables = {table.key: table for table in datasets_with_keys(view, alive, only=[OWNERSHIP])}
    readers = _readers(view, [table.name for table in tables.values()])
    affected = [
        *_data(found, alive, tables, readers, start.key, is_column),
        *_jobs(view, [*found.jobs, *_dead_ends(view, found, alive, readers, is_column)]),
        *_dashboards(view, alive, tables, is_column),
    ]
    affected.sort(key=lambda a: (a.key or a.name, a.namespace))
    affected.sort(key=lambda a: (not a.certain, a.distance, _KINDS.index(a.kind)))
    return Impact(NodeReference.of(start), affected, found.truncated)


def _of_table(view: View, root: Root, walking: reach.Walking) -> _Reach:
    graph = reach.downstream(view, [root.id], walking, columns=False)
    names = lookup.column_names(view, root.dataset)
    ids = [view.ids.column_of(root.id, column_identity(name)) for name in names]
    columns = reach.downstream(view, ids, walking, columns=True, indirect=True)
    tables = {key: _Hit(path) for key, path in paths_from_roots(graph).items()}
    truncated = graph.truncated or columns.truncated
    return _Reach(tables, paths_from_roots(columns), list(_on_edges(graph, tables)), truncated)


def _of_column(view: View, root: Root, walking: reach.Walking) -> _Reach:
    graph = reach.downstream(view, [root.id], walking, columns=True, indirect=True)
    columns = paths_from_roots(graph)
    tables = reach.by_table(columns.values())
    beyond = reach.possibly_affected(view, list(columns.values()), walking, with_filters=True)
    reasons = beyond.reasons()
    unsure = {key: _Hit(path, reasons[key]) for key, path in beyond.paths.items()}
    jobs = [*_on_edges(graph, {key: _Hit(path) for key, path in columns.items()})]
    jobs += _on_edges(beyond.graph, unsure)
    sure = {key: _Hit(path) for key, path in tables.items()}
    for gap in beyond.gaps:
        edge, doubt = gap.edge, None if gap.is_filter else reach.explained(gap)
        jobs += [(edge.job, _Hit(tables[edge.source_key], doubt))] if edge.job else []
        if gap.is_filter and edge.target_key in unsure:
            sure.setdefault(edge.target_key, _Hit(unsure[edge.target_key].path))
    if root.dataset.key in sure:
        sure[root.dataset.key] = _Hit(columns[graph.nodes[0].key])
    return _Reach(unsure | sure, columns, jobs, graph.truncated or beyond.graph.truncated, reasons)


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
    view: View,
    found: _Reach,
    tables: dict[str, _Hit],
    readers: dict[DatasetName, list[Statement]],
    is_column: bool,
) -> Iterator[tuple[JobName, _Hit]]:
    """Yield the jobs that read a table and make no edge of it, such as tests and exports."""
    states, columns = SqlStates(view), reach.columns_by_table(found.columns.values())
    for key, hit in tables.items():
        dataset = hit.path.node.dataset
        for statement in (each for each in readers[dataset] if each.settled):
            job, sql = statement.job, statement.sql
            queries = (
                [q for q in sql.other_queries if dataset in dict(q.tables).values()] if sql else []
            )
            has_edge = any(dataset in each.sources for each in statement.lineage.values())
            if not job or (has_edge and not queries):
                continue
            if not is_column:
                yield job, hit
            elif key in found.doubts:
                yield job, hit._replace(doubt=found.doubts[key])
            elif not (sql and queries) or sql.fault or sql.is_from_engine:
                doubt = (
                    not_understood(sql.fault)
                    if sql and sql.fault
                    else "nothing says which columns it reads"
                )
                yield job, hit._replace(doubt=f"{job.name}: {doubt}")
            elif uses(bound := states.bound(dict.fromkeys(queries), None), dataset, columns[key]):
                yield job, hit
            elif reason := doubt_in(bound, dataset, columns[key]):
                yield job, hit._replace(doubt=f"{job.name}: {reason}")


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
            row = _affected("column", path.node.key, table.name, _Hit(path), owners, used)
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
        doubt = "nothing says which columns a dashboard uses" if is_column else None
        summary, hit = dashboard.summary, _Hit(paths[dashboard.node.key], doubt)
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
    last_used = format_optional_time(used)
    row = Affected(kind, key, *name, None, hit.certain, distance, owners, last_used, path)
    return replace(row, reason=hit.doubt)
