"""A dataset with its latest facets."""

import uuid
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lineage_backend.catalog.facets import Description, FacetLoader, Field
from lineage_backend.core.errors import UnknownName
from lineage_backend.model.dataset_metadata import DatasetMetadata
from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.model.facet_locations import FacetLocations
from lineage_backend.model.lifecycle import LifecycleState
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.descriptive_facets import Transformation
from lineage_backend.store import statements
from lineage_backend.store.generations import View
from lineage_backend.store.ids import version_uuid
from lineage_backend.store.summaries import read_summaries


class Input(NamedTuple):
    dataset: DatasetName
    name: str
    transformation: Transformation


class ColumnInputs(NamedTuple):
    name: str
    transformation: Transformation
    inputs: list[Input]


class Dataset(NamedTuple):
    name: DatasetName
    key: str
    profile: DatasetMetadata
    life: LifecycleState
    maker: Statement | None
    about: Description
    schema: Description
    lineage: Sequence[ColumnInputs] = ()

    @property
    def state(self) -> str | None:
        return self.maker.versions.get(self.name) if self.maker else None

    @property
    def latest_write(self) -> FacetLocations:
        return self.maker.run.output_facets().get(self.name, {}) if self.maker else {}

    @property
    def fields(self) -> list[Field]:
        return self.about.fields(self.schema)

    @property
    def version(self) -> uuid.UUID | None:
        return version_uuid(self.name, self.life.current) if self.life.current else None


def datasets_named(view: View, names: Iterable[DatasetName]) -> dict[DatasetName, Dataset]:
    stored = list(read_summaries(view, datasets=names).datasets.values())
    return {dataset.name: dataset for dataset in described_datasets(view, stored)}


def dataset_named(view: View, name: DatasetName) -> Dataset:
    if not (found := datasets_named(view, [name])):
        raise UnknownName(f"name: no dataset {name.name!r} in the namespace {name.namespace!r}.")
    return found[name]


def described_datasets(view: View, listed: Sequence[DatasetSummary]) -> list[Dataset]:
    current = {d.name: view.ids.statement(d.life.current) for d in listed if d.life.current}
    makers, loader = statements.with_ids(view, current.values()), FacetLoader(view)

    def dataset(summary: DatasetSummary, profile: DatasetMetadata) -> Dataset:
        return Dataset(
            name=summary.name,
            key=view.ids.rules.key(summary.name),
            profile=profile,
            life=summary.life,
            maker=makers.get(current.get(summary.name, "")),
            about=loader.describe(profile.facets),
            schema=loader.describe({"schema": profile.schema} if profile.schema else {}),
        )

    datasets = [dataset(summary, profile) for summary in listed if (profile := summary.profile)]
    loader.load()
    return datasets
