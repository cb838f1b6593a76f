"""Marquez's column lineage: each column with its inputs, today or as one version had them."""

import uuid
from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.catalog.datasets import Dataset, datasets_named
from lineage_backend.catalog.jobs import datasets_of_jobs
from lineage_backend.catalog.node_ids import NodeId, find_node
from lineage_backend.catalog.versions import find_creator
from lineage_backend.core.errors import BadInput, UnknownName
from lineage_backend.lineage.graph import DEFAULT_LIMIT, graph_around
from lineage_backend.model.order import Stamp
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.descriptive_facets import Transformation
from lineage_backend.store import statements
from lineage_backend.store.generations import View
from lineage_backend.store.graph import SIDES, EdgeFilter
from lineage_backend.store.ids import version_uuid


class ColumnVersion(NamedTuple):
    """`made_by` is set only in the lineage of a version, where that is known."""

    dataset: DatasetName
    identity: str
    made_by: Stamp | None = None


class ColumnDetails(NamedTuple):
    dataset: DatasetName
    name: str
    type: object
    version: uuid.UUID | None
    transformation: Transformation


class ColumnGraph(NamedTuple):
    inputs: dict[ColumnVersion, set[ColumnVersion]]
    shown: dict[ColumnVersion, ColumnDetails]
    by_version: bool
    truncated: bool


class ColumnQuery(NamedTuple):
    node: str
    depth: int
    with_downstream: bool = False
    include_indirect: bool = False


def column_graph(view: View, question: ColumnQuery) -> ColumnGraph:
    target = find_node(view, question.node)
    if target.version and question.with_downstream:
        raise BadInput("withDownstream: cannot be true when nodeId names a version")
    roots = [
        ColumnVersion(dataset.name, identity)
        for dataset in datasets_named(view, _datasets(view, target)).values()
        for identity in dataset.profile.columns
        if target.column in (None, identity)
    ]
    # Marquez follows one edge at depth 0 too.
    question = question._replace(depth=max(question.depth, 1))
    by_version = bool(target.dataset and target.version)
    if target.dataset and target.version:
        maker = find_creator(view, target.dataset, target.version)
        roots = [root._replace(made_by=maker.stamp if maker else None) for root in roots]
        inputs, truncated = _of_version(view, roots, question)
    else:
        inputs, truncated = _of_today(view, roots, question, DEFAULT_LIMIT + len(roots))
    columns = {*inputs, *(source for sources in inputs.values() for source in sources)}
    datasets = datasets_named(view, {column.dataset for column in columns})
    return ColumnGraph(inputs, _shown(columns, datasets, by_version), by_version, truncated)


def _datasets(view: View, target: NodeId) -> list[DatasetName]:
    if not target.job:
        return [target.dataset] if target.dataset else []
    work = datasets_of_jobs(view, [target.job])[target.job.name]
    if target.version not in (None, str(work.version)):
        raise UnknownName(f"nodeId: only the job's current version, {work.version}, is known.")
    return work.outputs


def _of_today(
    view: View, roots: list[ColumnVersion], question: ColumnQuery, limit: int
) -> tuple[dict[ColumnVersion, set[ColumnVersion]], bool]:
    ids = [view.ids.column(root.dataset, root.identity) for root in roots]
    sides = SIDES if question.with_downstream else SIDES[:1]
    sight = EdgeFilter(limit, question.include_indirect, events_only=True)
    graph = graph_around(view, ids, sides, question.depth, sight, columns=True)
    columns = {
        node.key: ColumnVersion(node.dataset, column_identity(node.column or ""))
        for node in graph.nodes
    }
    inputs: dict[ColumnVersion, set[ColumnVersion]] = {}
    for edge in graph.edges:
        inputs.setdefault(columns[edge.target], set()).add(columns[edge.source])
    return inputs, graph.truncated


def _of_version(
    view: View, roots: list[ColumnVersion], question: ColumnQuery
) -> tuple[dict[ColumnVersion, set[ColumnVersion]], bool]:
    """Follow each version's own statement to the versions that it read."""
    inputs: dict[ColumnVersion, set[ColumnVersion]] = {}
    seen, frontier = set(roots), set(roots)
    for _ in range(question.depth):
        if not frontier or len(seen) > DEFAULT_LIMIT + len(roots):
            return inputs, bool(frontier)
        ids = (view.ids.statement(column.made_by) for column in frontier if column.made_by)
        makers, reached = list(statements.with_ids(view, ids).values()), set()
        for said, read in zip(makers, statements.versions_read(view, makers), strict=True):
            for pair, lineage in said.lineage.items():
                for edge in lineage.columns:
                    column = ColumnVersion(pair.output, edge.target_column, said.stamp)
                    is_wanted = question.include_indirect or not edge.indirect
                    if column in frontier and is_wanted and edge.source in lineage.sources:
                        source = ColumnVersion(edge.source, edge.source_column, read[edge.source])
                        reached.add(source)
                        inputs.setdefault(column, set()).add(source)
        frontier = reached - seen
        seen |= reached
    return inputs, False


def _shown(
    columns: Iterable[ColumnVersion], datasets: dict[DatasetName, Dataset], by_version: bool
) -> dict[ColumnVersion, ColumnDetails]:
    types = {
        (dataset.name, column_identity(field.name)): field.type
        for dataset in datasets.values()
        for field in dataset.fields
    }
    return {
        column: ColumnDetails(
            dataset.name,
            dataset.profile.columns[column.identity],
            types.get(column[:2]),
            version_uuid(dataset.name, column.made_by) if by_version else dataset.version,
            dataset.about.transformations.get(column.identity) or Transformation(),
        )
        for column in columns
        if (dataset := datasets.get(column.dataset)) and column.identity in dataset.profile.columns
    }
