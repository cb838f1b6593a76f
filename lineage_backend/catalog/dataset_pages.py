"""Datasets by name and by namespace, with the direct inputs of their columns."""

from collections import defaultdict
from collections.abc import Sequence

from lineage_backend.catalog.datasets import (
    ColumnInputs,
    Dataset,
    Input,
    dataset_named,
    described_datasets,
)
from lineage_backend.catalog.lookup import by_name
from lineage_backend.catalog.namespaces import find_namespace
from lineage_backend.catalog.pages import Listing
from lineage_backend.lineage.graph import GraphNode, graph_around
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.descriptive_facets import Transformation
from lineage_backend.store import catalog
from lineage_backend.store.catalog import Page
from lineage_backend.store.generations import View
from lineage_backend.store.graph import EdgeFilter

_NO_LIMIT = 2**31 - 1


def datasets_in(view: View, namespace: str, page: Page) -> Listing[Dataset]:
    listed = find_namespace(view, namespace, of_datasets=True)
    datasets = described_datasets(view, catalog.datasets(view, listed.name, page))
    return Listing(_with_lineage(view, datasets), listed.datasets)


def dataset_called(view: View, namespace: str, name: str) -> Dataset:
    return _with_lineage(view, [dataset_named(view, by_name(view, namespace, name).full_name)])[0]


def _with_lineage(view: View, datasets: Sequence[Dataset]) -> list[Dataset]:
    roots = [view.ids.column(d.name, identity) for d in datasets for identity in d.profile.columns]
    sight = EdgeFilter(_NO_LIMIT, include_indirect=False, events_only=True)
    graph = graph_around(view, roots, ["upstream"], 1, sight, columns=True)
    nodes = {node.key: node for node in graph.nodes}
    sources: dict[DatasetName, dict[str, list[GraphNode]]] = defaultdict(lambda: defaultdict(list))
    for edge in graph.edges:
        target = nodes[edge.target]
        sources[target.dataset][target.column or ""].append(nodes[edge.source])

    def inputs_of(dataset: Dataset, column: str) -> ColumnInputs:
        how = dataset.about.transformations.get(column_identity(column)) or Transformation()
        inputs = [Input(n.dataset, n.column or "", how) for n in sources[dataset.name][column]]
        return ColumnInputs(column, how, inputs)

    return [
        d._replace(lineage=[inputs_of(d, c) for c in sorted(sources[d.name])]) for d in datasets
    ]
