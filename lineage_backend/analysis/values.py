"""Follows the values of some columns: along direct edges, up to masks, and into orphaned tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.catalog.facets import load_facets
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.lineage.graph import Graph, GraphEdge, GraphNode
from lineage_backend.lineage.paths import NodePath, extended, shortest_paths
from lineage_backend.model.edges import PairSummary, folded
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.facets import COLUMN_MASKING, LINEAGE_MASKING, ColumnEdge
from lineage_backend.store.past import Past, Period
from lineage_backend.store.sql_states import tables_of
from lineage_backend.store.summaries import read_summaries
from . import reach

_MASKING = (COLUMN_MASKING, LINEAGE_MASKING)
_RUNS_OF_A_DELETED_JOB = 100
_PAST_A_DELETED_JOB = "it lies past a table that a deleted job wrote"


class Spread(NamedTuple):
    """Paths by key. `reasons` say why a table is `unknown`, or how a column got its values."""

    carriers: dict[str, NodePath]
    masked: dict[str, NodePath]
    unknown: dict[str, NodePath]
    reasons: dict[str, str]
    truncated: bool


def spread_of(past: Past, starts: list[NodePath], walking: reach.Walking) -> Spread:
    """A start is a column, or a table for those of its columns that are not known."""
    view, spread, doubtful = past.view, Spread({}, {}, {}, {}, False), list[NodePath]()
    while starts or doubtful:
        carriers, masked, is_cut = _along_edges(past, starts, walking)
        carriers = {key: path for key, path in carriers.items() if key not in spread.carriers}
        beyond = reach.possibly_affected(view, [*carriers.values()], walking, with_filters=False)
        ids = [view.ids.key(path.node.key) for path in doubtful]
        further = reach.downstream(view, ids, walking, columns=False)
        unknown = shortest_paths(doubtful, further) | beyond.paths
        unknown = {key: path for key, path in unknown.items() if key not in spread.unknown}
        spread = Spread(
            carriers=spread.carriers | carriers,
            masked=masked | spread.masked,
            unknown=spread.unknown | unknown,
            reasons=dict.fromkeys(unknown, _PAST_A_DELETED_JOB) | beyond.reasons() | spread.reasons,
            truncated=spread.truncated or is_cut or beyond.graph.truncated or further.truncated,
        )
        starts, doubtful = [], []
        for path, reason in _left_by_deleted_jobs(past, [*carriers.values(), *unknown.values()]):
            if (key := path.node.key) not in spread.carriers and key not in spread.reasons:
                (doubtful if path.node.column is None else starts).append(path)
                spread.reasons[key] = reason
    stops = {key: path for key, path in spread.masked.items() if key not in spread.carriers}
    return spread._replace(masked=stops)


def _along_edges(
    past: Past, starts: list[NodePath], walking: reach.Walking
) -> tuple[dict[str, NodePath], dict[str, NodePath], bool]:
    """Return the paths to the carriers and to the masked columns, and whether the walk was cut."""
    ids, given = past.view.ids, {path.node.key: path for path in starts}
    columns = [
        ids.column(n.dataset, column_identity(n.column)) for p in starts if (n := p.node).column
    ]
    graph = reach.downstream(past.view, columns, walking, columns=True)
    masks, nodes = _masking(past, graph), {node.key: node for node in graph.nodes}
    unmasked = [edge for edge in graph.edges if (edge.source, edge.target) not in masks]
    stored = (replace(path, node=nodes.get(key, path.node)) for key, path in given.items())
    paths = shortest_paths(stored, graph._replace(edges=unmasked))
    stops = {t: extended(paths[s], nodes[t]) for s, t in sorted(masks) if s in paths}
    return paths, stops, graph.truncated


def _left_by_deleted_jobs(past: Past, paths: list[NodePath]) -> Iterator[tuple[NodePath, str]]:
    """Deleting a job takes its edges away, but not what it has written."""
    view = past.view
    by_table: dict[DatasetName, dict[str | None, NodePath]] = defaultdict(dict)
    for path in paths:
        by_table[path.node.dataset][path.node.column and column_identity(path.node.column)] = path
    readers = {job for users in past.users(by_table).values() for job in users.readers}
    known = read_summaries(view, jobs=readers).jobs
    deleted = [job for job in known if known[job].deleted]
    last_runs = past.of_jobs(deleted, Period(), _RUNS_OF_A_DELETED_JOB).values()
    pairs = sorted({pair for runs in last_runs for run in runs for pair in run.lineage})
    outputs = past.summaries({pair.output for pair in pairs})
    for pair, standing in sorted(past.standing(pairs, END_OF_TIME).items()):
        summary, output = folded(PairSummary(pair), standing, past.order), outputs.get(pair.output)
        dropped = output and output.lifecycle.dropped
        if not (output and summary.job) or (dropped and dropped >= standing[-1].stamp):
            continue
        table = GraphNode(view.ids.rules.key(pair.output), *pair.output, None, None, 0, False)
        reason = f"the deleted job {summary.job.name} wrote it"
        from_sql = past.sql.column_edges(summary.query_times(), pair.output, with_filters=False)
        edges = {*summary.column_edge_times(), *from_sql}
        for source in (each for each in sorted(summary.source_times()) if each in by_table):
            carried, own = by_table[source], sorted(e for e in edges if e.source == source)
            if None in carried or not own:
                yield extended(next(iter(carried.values())), table), reason
            for edge in (e for e in own if e.source_column in carried and not e.indirect):
                if not (edge in from_sql and from_sql[edge].masks):
                    column = reach.column_node(table, edge.target_column)
                    yield extended(carried[edge.source_column], column), reason


def _masking(past: Past, graph: Graph) -> set[tuple[str, str]]:
    """Return the edges that every standing statement of every job marks as masking, or hashes."""
    nodes, view = {node.key: node for node in graph.nodes}, past.view
    outputs = {view.ids.dataset(nodes[edge.target].dataset) for edge in graph.edges}
    by_pair = past.standing(past.pairs("upstream", outputs), END_OF_TIME)
    standing = [(pair, statement) for pair, listed in by_pair.items() for statement in listed]
    past.sql.read(
        n for pair, s in standing for n in tables_of(s.lineage[pair].queries, pair.output)
    )
    locations = (each.run.output_facets().get(pair.output, {}) for pair, each in standing)
    verdicts: dict[tuple[DatasetName, ColumnEdge], set[bool]] = defaultdict(set)
    for (pair, statement), facets in zip(
        standing, load_facets(view, locations, _MASKING), strict=True
    ):
        marked = [each for facet in _MASKING for each in facets[facet]]
        masked = {
            edge._replace(source=statement.run.meant_by(view.ids.rules.meant_by(edge.source)))
            for edge in {edge for edge, _ in marked} - {edge for edge, masks in marked if not masks}
        }
        queries = dict.fromkeys(statement.lineage[pair].queries)
        from_sql = past.sql.column_edges(queries, pair.output, with_filters=False)
        masked.update(edge for edge, each in from_sql.items() if each.masks)
        for edge in (*statement.lineage[pair].columns, *from_sql):
            verdicts[pair.output, edge].add(edge in masked)

    def is_masked(edge: GraphEdge) -> bool:
        source, target = nodes[edge.source], nodes[edge.target]
        columns = column_identity(source.column or ""), column_identity(target.column or "")
        return verdicts[target.dataset, ColumnEdge(source.dataset, *columns, False)] == {True}

    return {(edge.source, edge.target) for edge in graph.edges if is_masked(edge)}
