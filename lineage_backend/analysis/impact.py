"""What breaks if a table or a column changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from lineage_backend.amundsen.resources import linked
from lineage_backend.analysis import reach
from lineage_backend.analysis.references import NodeReference
from lineage_backend.catalog.dashboards import dashboards_with_keys
from lineage_backend.catalog.facets import FacetLoader
from lineage_backend.catalog.lookup import DatasetReference, Root, find_root
from lineage_backend.catalog.tables import Table, tables_with_keys
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.times import SECOND, format_optional_time
from lineage_backend.lineage.graph import Graph
from lineage_backend.lineage.paths import Path, spread
from lineage_backend.model.statements import Statement
from lineage_backend.naming.keys import split_key
from lineage_backend.naming.names import DatasetName, JobName, column_identity
from lineage_backend.store import lookup
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past, Period
from lineage_backend.store.summaries import read_summaries

Kind = Literal["dataset", "column", "job", "dashboard"]
_KINDS = get_args(Kind)
# The last second of the year 9999: databuilder's times are sometimes in other units.
_LAST_SECOND = 253_402_300_799


class Affected(Struct, frozen=True):
    """It is not `certain` if column lineage is missing on the way."""

    kind: Kind
    key: str | None
    namespace: str
    name: str
    column: str | None
    certain: bool
    distance: int
    owners: list[str]
    last_used: str | None
    path: list[str]
    columns: list[str] = []


class Impact(Struct, frozen=True):
    root: NodeReference
    affected: list[Affected]
    truncated: bool


class _Hit(NamedTuple):
    way: Path
    certain: bool

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.certain, self.way.distance


class _Reach(NamedTuple):
    """`tables` has the root's too. A job's hit is that of what it reads."""

    tables: dict[str, _Hit]
    columns: dict[str, Path]
    jobs: list[tuple[JobName, _Hit]]
    truncated: bool


def impact_of(view: View, reference: DatasetReference, limit: int) -> Impact:
    root = find_root(view, reference)
    is_column = root.id != root.dataset.id
    found = (_of_column if is_column else _of_table)(view, root, limit)
    if root.dataset.key not in found.tables:
        raise UnknownName("name: the dataset was removed while the question was answered.")
    start = found.tables[root.dataset.key].way.node
    alive = {
        k: hit
        for k, hit in found.tables.items()
        if not hit.way.node.deleted or k == root.dataset.key
    }
    tables = {table.key: table for table in tables_with_keys(view, alive)}
    readers = _readers(view, [table.name for table in tables.values()])
    affected = [
        *_data(found, alive, tables, readers, start.key, is_column),
        *_jobs(view, [*found.jobs, *_dead_ends(alive, readers, is_column)]),
        *_dashboards(view, alive, tables, is_column),
    ]
    affected.sort(
        key=lambda a: (
            not a.certain,
            a.distance,
            _KINDS.index(a.kind),
            a.key or a.name,
            a.namespace,
        )
    )
    return Impact(NodeReference.of(start), affected, found.truncated)


def _of_table(view: View, root: Root, limit: int) -> _Reach:
    graph = reach.downstream(view, [root.id], limit, columns=False)
    names = lookup.column_names(view, root.dataset)
    ids = [view.ids.column_of(root.id, column_identity(name)) for name in names]
    columns = reach.downstream(view, ids, limit, columns=True, indirect=True)
    tables = {key: _Hit(way, True) for key, way in _ways(graph).items()}
    truncated = graph.truncated or columns.truncated
    return _Reach(tables, _ways(columns), list(_on_edges(graph, tables)), truncated)


def _of_column(view: View, root: Root, limit: int) -> _Reach:
    graph = reach.downstream(view, [root.id], limit, columns=True, indirect=True)
    columns = _ways(graph)
    tables = reach.by_table(columns.values())
    doubt = reach.possibly_affected(view, tables, limit)
    unsure = {key: _Hit(way, False) for key, way in doubt.ways.items()}
    jobs = [
        *_on_edges(graph, {key: _Hit(way, True) for key, way in columns.items()}),
        *((edge.job, _Hit(tables[edge.source], False)) for edge in doubt.edges if edge.job),
        *_on_edges(doubt.graph, unsure),
    ]
    sure = {key: _Hit(way, True) for key, way in tables.items()}
    if root.dataset.key in sure:
        sure[root.dataset.key] = _Hit(columns[graph.nodes[0].key], True)
    return _Reach(unsure | sure, columns, jobs, graph.truncated or doubt.graph.truncated)


def _ways(graph: Graph) -> dict[str, Path]:
    return spread(reach.from_roots(graph), graph.nodes, graph.edges)


def _on_edges(graph: Graph, hits: dict[str, _Hit]) -> Iterator[tuple[JobName, _Hit]]:
    """A job whose output is gone, and leads nowhere, has nothing left to break."""
    leading = {node.key for node in graph.nodes if not node.deleted} | {
        e.source for e in graph.edges
    }
    for edge in graph.edges:
        if edge.source in hits and edge.target in leading:
            yield from (
                (JobName(j.namespace, j.name), hits[edge.source]) for j in edge.evidence.jobs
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
        dataset = hit.way.node.dataset
        for said in readers[dataset]:
            if (
                said.job
                and said.settled
                and not any(dataset in each.sources for each in said.lineage.values())
            ):
                yield said.job, hit._replace(certain=not is_column)


def _data(
    found: _Reach,
    alive: dict[str, _Hit],
    tables: dict[str, Table],
    readers: dict[DatasetName, list[Statement]],
    root: str,
    is_column: bool,
) -> Iterator[Affected]:
    columns = defaultdict(list)
    for key, way in sorted(found.columns.items()):
        if way.previous:
            columns[split_key(key)[0]].append(way)
    for key, table in tables.items():
        (way, certain), owners = alive[key], sorted(table.notes.owners)
        used = format_optional_time(
            max((said.stamp.time for said in readers[table.name]), default=None)
        )
        if way.node.key != root:
            names = [each.node.column or "" for each in columns[key]]
            yield Affected(
                "dataset",
                key,
                *table.name,
                None,
                certain,
                way.distance,
                owners,
                used,
                way.titles,
                names,
            )
        for each in columns[key] if is_column else ():
            node = each.node
            yield Affected(
                "column",
                node.key,
                *table.name,
                node.column,
                True,
                each.distance,
                owners,
                used,
                each.titles,
            )


def _jobs(view: View, hits: Iterable[tuple[JobName, _Hit]]) -> Iterator[Affected]:
    best: dict[JobName, _Hit] = {}
    for name, hit in sorted(hits, key=lambda each: (each[1].rank, each[1].way.node.key)):
        best.setdefault(name, hit)
    known, loader = read_summaries(view, jobs=best).jobs, FacetLoader(view)
    about = {name: loader.describe(job.facets, only=["ownership"]) for name, job in known.items()}
    loader.load()
    for name, job in known.items():
        (way, certain), owners = best[name], about[name].owner_names
        ran = format_optional_time(job.latest_run.time if job.latest_run else None)
        yield Affected(
            "job",
            None,
            *name,
            None,
            certain,
            way.distance + 1,
            owners,
            ran,
            [*way.titles, name.name],
        )


def _dashboards(
    view: View, hits: dict[str, _Hit], tables: dict[str, Table], is_column: bool
) -> Iterator[Affected]:
    """Databuilder says which tables a dashboard reads, and not which columns."""
    ways: dict[str, Path] = {}
    for key in sorted(tables, key=lambda key: (hits[key].rank, key)):
        for node in linked(tables[key].links, "TABLE_OF_DASHBOARD", "Dashboard"):
            ways.setdefault(node.key, hits[key].way)
    for dashboard in dashboards_with_keys(view, ways):
        summary, way = dashboard.summary, ways[dashboard.node.key]
        ran = summary.last_successful_run_timestamp
        yield Affected(
            kind="dashboard",
            key=summary.uri,
            namespace=summary.group_name,
            name=summary.name,
            column=None,
            certain=not is_column,
            distance=way.distance + 1,
            owners=sorted(dashboard.notes.owners),
            last_used=format_optional_time(
                ran * SECOND if ran and 0 < ran < _LAST_SECOND else None
            ),
            path=[*way.titles, summary.name],
        )
