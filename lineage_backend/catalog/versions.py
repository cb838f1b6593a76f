"""A dataset's versions, each with the facets that its own statement gave it."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lineage_backend.catalog.datasets import dataset_named
from lineage_backend.catalog.facets import Description, FacetLoader, Field
from lineage_backend.catalog.lookup import by_name
from lineage_backend.catalog.pages import Listing
from lineage_backend.catalog.runs import Run, described_runs
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName
from lineage_backend.store import statements
from lineage_backend.store.catalog import Page
from lineage_backend.store.generations import View
from lineage_backend.store.ids import version_uuid
from lineage_backend.store.summaries import read_summaries


class Version(NamedTuple):
    name: DatasetName
    id: uuid.UUID
    time: int
    state: str | None
    about: Description
    run: Run | None

    @property
    def fields(self) -> list[Field]:
        return self.about.fields(self.about)


def versions_of(
    view: View, namespace: str, name: str, page: Page, retention: RetentionSettings
) -> Listing[Version]:
    dataset = by_name(view, namespace, name).full_name
    versions = _described(
        view, dataset, statements.creators_of_versions(view, dataset, page), retention
    )
    summary = read_summaries(view, datasets=[dataset]).datasets.get(dataset)
    return Listing(versions, summary.life.versions if summary else 0)


def version_of(
    view: View, namespace: str, name: str, version: str, retention: RetentionSettings
) -> Version:
    found = by_name(view, namespace, name).full_name
    if maker := find_creator(view, found, version):
        return _described(view, found, [maker], retention)[0]
    dataset = dataset_named(view, found)
    # Today's facets are those of a dataset that no known job has written, and of no other.
    about = Description() if dataset.life.versions else dataset.about
    return Version(found, version_uuid(found, None), dataset.profile.first_time, None, about, None)


def find_creator(view: View, dataset: DatasetName, version: str) -> Statement | None:
    """Return None for the id that stands for the dataset before its first version."""
    with suppress(ValueError):
        wanted = uuid.UUID(version)
        maker = statements.creator_of(view, dataset, wanted)
        if maker or wanted == version_uuid(dataset, None):
            return maker
    raise UnknownName(f"version: {view.ids.rules.key(dataset)} has no version {version!r}.")


def _described(
    view: View, dataset: DatasetName, makers: Sequence[Statement], retention: RetentionSettings
) -> list[Version]:
    runs = iter(described_runs(view, [said for said in makers if said.state], retention))
    loader = FacetLoader(view)
    versions = [
        Version(
            name=dataset,
            id=version_uuid(dataset, said.stamp),
            time=said.stamp.time,
            state=said.versions.get(dataset),
            about=loader.describe(said.run.output_facets().get(dataset, {})),
            run=next(runs) if said.state else None,
        )
        for said in makers
    ]
    loader.load()
    return versions
