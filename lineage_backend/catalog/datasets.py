"""Reads datasets from the store.

Amundsen's keys lead to all that is known of a dataset. Marquez's routes show events alone, so
the functions that take a namespace or names leave out loads and edits.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from lineage_backend.amundsen.resources import Resource, standing_nodes
from lineage_backend.core.errors import UnknownDataset, UnknownName
from lineage_backend.core.pages import Listing, Page
from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import COUNTS, SCHEMA, Counts, SomeFacets, counts_of
from lineage_backend.store.catalog import listings, loaded, lookup
from lineage_backend.store.catalog.lookup import DatasetNode, JobStatus
from lineage_backend.store.connection.generations import View
from lineage_backend.store.connection.ids import resource_id
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history import statements
from .dataset import Dataset
from .facets import FacetLoader, load_facets
from .lookup import DatasetReference, by_name, current_key, find_root
from .namespaces import find_namespace
from .table_edits import add_edits, only_edited


class DatasetUsage(NamedTuple):
    """Every column that a dataset has had, and every job that has read or written it."""

    node: DatasetNode
    columns: list[str]
    readers: list[JobStatus]
    writers: list[JobStatus]


def dataset_with_key(view: View, key: str) -> Dataset:
    try:
        found = datasets_with_keys(view, [find_root(view, DatasetReference(key=key)).dataset.key])
    except UnknownDataset:
        if not (found := only_edited(view, [key])):
            raise
    if not found:
        raise UnknownName(f"key: no dataset has the key {key!r}.")
    return found[0]


def datasets_known_as(view: View, keys: Iterable[str]) -> list[Dataset]:
    """Also follow the keys that datasets have had before."""
    wanted = list(keys)
    current = {dataset.id for dataset in lookup.with_keys(view, wanted)}
    meant = {k: k if view.ids.key(k) in current else current_key(view, k) for k in wanted}
    lost = (key for key in meant if not meant[key])
    return [*datasets_with_keys(view, filter(None, meant.values())), *only_edited(view, lost)]


def datasets_with_keys(
    view: View, keys: Iterable[str], only: SomeFacets | None = None
) -> list[Dataset]:
    """Return those that exist, in the order asked. `only` leaves out `last_change` and `reads`."""
    stored = [(node, summary) for node, summary in lookup.with_summaries(view, keys) if node.key]
    known = _from_events(view, [summary for _, summary in stored if summary], only)
    datasets = [known.get(n.full_name) or Dataset(n.id, n.key, n.full_name) for n, _ in stored]
    reads = listings.reads_by_user(view, [node.id for node, _ in stored if only is None])
    for dataset, (node, _) in zip(datasets, stored, strict=True):
        # Databuilder may spell the key otherwise.
        dataset.key, dataset.reads = node.key, reads.get(node.id, {})
    _add_loads_and_edits(view, datasets)
    return datasets


def dataset_named(view: View, namespace: str, name: str) -> Dataset:
    wanted = by_name(view, namespace, name).full_name
    if found := datasets_named(view, [wanted]):
        return found[wanted]
    raise UnknownName(f"name: no dataset {wanted.name!r} in the namespace {wanted.namespace!r}.")


def datasets_named(
    view: View, names: Iterable[DatasetName], shared: FacetLoader | None = None
) -> dict[DatasetName, Dataset]:
    """With a `shared` loader, their facets are there once the caller has had it load."""
    listed = read_summaries(view, datasets=names).datasets.values()
    datasets = _from_events(view, listed, shared=shared)
    _add_loads_and_edits(view, list(datasets.values()))
    return datasets


def datasets_in(view: View, namespace: str, page: Page) -> Listing[Dataset]:
    term = find_namespace(view, namespace, of_datasets=True)
    datasets = list(_from_events(view, listings.datasets(view, term.name, page)).values())
    _add_loads_and_edits(view, datasets)
    return Listing(datasets, term.datasets)


def usage_of(view: View, reference: DatasetReference) -> DatasetUsage:
    node = find_root(view, reference).dataset
    jobs = lookup.readers_and_writers(view, node.id)
    return DatasetUsage(node, lookup.column_names(view, node), *jobs)


def latest_counts(view: View, dataset: Dataset) -> Counts:
    """Take the counts of the latest write, or else those that a reader reported."""
    written = dataset.last_change.run.output_facets() if dataset.last_change else {}
    counts = counts_of(*load_facets(view, [written.get(dataset.name, {})], only=COUNTS))
    return counts_of(dataset.facets) if counts == Counts() else counts


def schema_descriptions(view: View, datasets: Iterable[Dataset]) -> dict[str, str | None]:
    """Return the description that databuilder gave each dataset's schema, by the dataset's key."""
    ids = {
        d.key: resource_id(Resource("Description", f"{d.key.rpartition('/')[0]}/_description"))
        for d in datasets
    }
    nodes = loaded.nodes(view.runner, ids.values())
    return {key: nodes[i].properties.text("description") for key, i in ids.items() if i in nodes}


def _add_loads_and_edits(view: View, datasets: Sequence[Dataset]) -> None:
    parts = loaded.lineage(view.runner, (dataset.loaded_id for dataset in datasets))
    links = loaded.links(view.runner, (node.id for listed in parts.values() for node, _ in listed))
    for dataset in datasets:
        dataset.nodes, dataset.links_by_node = standing_nodes(parts[dataset.loaded_id]), links
    add_edits(view, datasets)


def _from_events(
    view: View,
    listed: Collection[DatasetSummary],
    only: SomeFacets | None = None,
    shared: FacetLoader | None = None,
) -> dict[DatasetName, Dataset]:
    current = {
        d.name: view.ids.statement(d.lifecycle.current)
        for d in listed
        if d.lifecycle.current and only is None
    }
    changes, loader = statements.with_ids(view, current.values()), shared or FacetLoader(view)
    datasets = {
        summary.name: Dataset(
            id=view.ids.dataset(summary.name),
            key=view.ids.rules.key(summary.name),
            name=summary.name,
            in_events=True,
            metadata=metadata,
            lifecycle=summary.lifecycle,
            listed_by_sql=summary.listed_by_sql,
            last_change=changes.get(current.get(summary.name, "")),
            facets=loader.add(metadata.facets, only),
            schema=loader.add({SCHEMA.name: metadata.schema} if metadata.schema else {}, only),
        )
        for summary in listed
        if (metadata := summary.metadata)
    }
    if not shared:
        loader.load()
    return datasets
