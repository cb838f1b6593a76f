"""A dataset's versions, each with the facets that its own statement gave it."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lineage_backend.errors import UnknownName
from lineage_backend.events.names import DatasetName
from lineage_backend.queries.catalog.datasets import dataset_named
from lineage_backend.queries.catalog.descriptions import Description, Field, Loader
from lineage_backend.queries.catalog.pages import Listing
from lineage_backend.queries.catalog.runs import Run, described_runs
from lineage_backend.queries.horizons import Horizons
from lineage_backend.queries.lookup import by_name
from lineage_backend.rules.statements import Statement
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
    view: View, namespace: str, name: str, page: Page, horizons: Horizons
) -> Listing[Version]:
    dataset = by_name(view, namespace, name).full_name
    versions = _described(
        view, dataset, statements.makers_of_versions(view, dataset, page), horizons
    )
    summary = read_summaries(view, datasets=[dataset]).datasets.get(dataset)
    return Listing(versions, summary.life.versions if summary else 0)


def version_of(view: View, namespace: str, name: str, version: str, horizons: Horizons) -> Version:
    found = by_name(view, namespace, name).full_name
    if maker := find_maker(view, found, version):
        return _described(view, found, [maker], horizons)[0]
    dataset = dataset_named(view, found)
    # Today's facets are those of a dataset that no known job has written, and of no other.
    about = Description() if dataset.life.versions else dataset.about
    return Version(found, version_uuid(found, None), dataset.profile.first_time, None, about, None)


def find_maker(view: View, dataset: DatasetName, version: str) -> Statement | None:
    """Return None for the id that stands for the dataset before its first version."""
    with suppress(ValueError):
        wanted = uuid.UUID(version)
        maker = statements.maker_of(view, dataset, wanted)
        if maker or wanted == version_uuid(dataset, None):
            return maker
    raise UnknownName(f"version: {view.ids.rules.key(dataset)} has no version {version!r}.")


def _described(
    view: View, dataset: DatasetName, makers: Sequence[Statement], horizons: Horizons
) -> list[Version]:
    runs = iter(described_runs(view, [said for said in makers if said.state], horizons))
    loader = Loader(view)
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
