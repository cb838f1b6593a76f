"""A run, as an operator needs it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from lineage_backend.catalog.facets import Description, FacetLoader
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.model.facet_locations import FacetLocations
from lineage_backend.model.order import Stamp
from lineage_backend.model.runs import RunSummary
from lineage_backend.model.statements import RUNNING, Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.descriptive_facets import ASSERTIONS, COUNTS, RunLink
from lineage_backend.store import statements
from lineage_backend.store.catalog import Page
from lineage_backend.store.generations import View
from lineage_backend.store.ids import stable_uuid, version_uuid

# Parents can form a loop, or a chain as long as a job that starts its own next run.
_MOST_ANCESTORS = 20


class RunDataset(NamedTuple):
    """A dataset that a run read or wrote. `made_by` is None where there is no version."""

    dataset: DatasetName
    made_by: Stamp | None
    about: Description

    @property
    def version(self) -> uuid.UUID:
        return version_uuid(self.dataset, self.made_by)


class RelatedRun(NamedTuple):
    id: str
    job: JobName | None


@dataclass
class Run:
    statement: Statement
    about: Description
    inputs: list[RunDataset]
    outputs: list[RunDataset]
    silent: bool
    root: RelatedRun | None = None

    @property
    def parent(self) -> RelatedRun | None:
        return _related(self.about.parent)

    @property
    def summary(self) -> RunSummary:
        return self.statement.run.summary

    @property
    def duration_ms(self) -> int | None:
        started, ending = self.summary.started, self.summary.ending
        return (ending.time - started) // 1000 if ending and started is not None else None


def job_version_of(statement: Statement) -> uuid.UUID:
    """A job has a version for each set of inputs and outputs."""
    names = chain(statement.job or (), *sorted(statement.reads), *sorted(statement.writes))
    return stable_uuid(len(statement.reads), *names)


def find_run(view: View, run_id: str) -> Statement:
    wanted = view.ids.run(run_id.lower())
    if not (found := statements.with_ids(view, [wanted])):
        raise UnknownName(f"runId: there is no run {run_id!r}.")
    return found[wanted]


def run_with_id(view: View, run_id: str, retention: RetentionSettings) -> Run:
    return described_runs(view, [find_run(view, run_id)], retention)[0]


def children_of(view: View, run_id: str, page: Page, retention: RetentionSettings) -> list[Run]:
    """A parent that has sent no event of its own still has its children."""
    if not (children := statements.children_of(view, run_id.lower(), page)) and not page.offset:
        find_run(view, run_id)
    return described_runs(view, children, retention)


def unfinished(
    view: View, page: Page, retention: RetentionSettings, *, only_silent: bool
) -> list[Run]:
    heard_before = retention.silent_before() if only_silent else END_OF_TIME
    return described_runs(view, statements.unfinished(view, heard_before, page), retention)


def described_runs(
    view: View, listed: Sequence[Statement], retention: RetentionSettings
) -> list[Run]:
    loader, silent_before = FacetLoader(view), retention.silent_before()

    def use(
        dataset: DatasetName, made_by: Stamp | None, facets: dict[DatasetName, FacetLocations]
    ) -> RunDataset:
        return RunDataset(
            dataset, made_by, loader.describe(_about_the_run(facets.get(dataset, {})))
        )

    runs = []
    for said, read in zip(listed, statements.versions_read(view, listed), strict=True):
        as_input, as_output = said.run.input_facets(), said.run.output_facets()
        written = sorted(said.writes | said.versions.keys())
        runs.append(
            Run(
                statement=said,
                about=loader.describe(said.run.summary.details.run_facets),
                inputs=[use(name, made_by, as_input) for name, made_by in read.items()],
                outputs=[
                    use(n, said.stamp if n in said.versions else None, as_output) for n in written
                ],
                silent=said.state == RUNNING and said.stamp.time < silent_before,
            )
        )
    loader.load()
    _find_roots(view, runs)
    return runs


def facets_of(view: View, run_id: str, *, of_job: bool) -> Description:
    details, loader = find_run(view, run_id).run.summary.details, FacetLoader(view)
    description = loader.describe(details.job_facets if of_job else details.run_facets)
    loader.load()
    return description


def _about_the_run(facets: FacetLocations) -> FacetLocations:
    """Some producers put counts and checks among the facets that describe the dataset itself."""
    return {
        name: place
        for name, place in facets.items()
        if place.section != "facets" or name in (*COUNTS, ASSERTIONS)
    }


def _find_roots(view: View, runs: list[Run]) -> None:
    """Climb on from what the `parent` facet says: a job knows only what its launcher told it."""
    for run in runs:
        run.root = _related(run.about.parent and run.about.parent.root) or run.parent
    climbing = [(run, run.root) for run in runs if run.root]
    for _ in range(_MOST_ANCESTORS):
        stored = statements.with_ids(view, (view.ids.run(root.id) for _, root in climbing))
        higher = []
        for run, root in climbing:
            if ancestor := stored.get(view.ids.run(root.id)):
                run.root = RelatedRun(root.id, ancestor.job)
                if parent := ancestor.run.summary.details.parent:
                    run.root = RelatedRun(parent[1], None)
                    higher.append((run, run.root))
        climbing = higher


def _related(link: RunLink | None) -> RelatedRun | None:
    if link is None or link.run_id is None:
        return None
    job = JobName(link.job.namespace.strip(), link.job.name.strip()) if link.job else None
    return RelatedRun(link.run_id, job)
