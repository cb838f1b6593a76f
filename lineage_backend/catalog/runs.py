"""The one view of a run, with its datasets, its parent and its root."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from lineage_backend.core.errors import UnknownName
from lineage_backend.core.pages import Page
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.model.facet_locations import FacetLocations
from lineage_backend.model.order import Stamp
from lineage_backend.model.run_details import FacetsByDataset, PartsByDataset
from lineage_backend.model.runs import RunSummary
from lineage_backend.model.statements import RUNNING, Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.facets import (
    ASSERTIONS,
    COUNTS,
    Facets,
    RunLink,
    SomeFacets,
    parent_of,
)
from lineage_backend.store.connection.generations import View
from lineage_backend.store.connection.ids import stable_uuid, version_uuid
from lineage_backend.store.history import statements
from .facets import FacetLoader, load_facets

# Parents can form a loop, or a chain as long as a job that starts its own next run.
_MOST_ANCESTORS = 20
_RUN_RESULTS = {facet.name for facet in COUNTS} | {ASSERTIONS.name}


class RunDataset(NamedTuple):
    """A dataset that a run read or wrote. `made_by` is None where there is no version."""

    dataset: DatasetName
    made_by: Stamp | None
    facets: Facets
    # The partitions, files or shards by which the run named it.
    parts: tuple[DatasetName, ...]

    @property
    def version(self) -> uuid.UUID:
        return version_uuid(self.dataset, self.made_by)


class RelatedRun(NamedTuple):
    id: str
    job: JobName | None


@dataclass
class Run:
    """`brief_runs` fills the first two fields, and `detailed_runs` all of them."""

    statement: Statement
    facets: Facets
    inputs: Sequence[RunDataset] = ()
    outputs: Sequence[RunDataset] = ()
    silent: bool = False
    root: RelatedRun | None = None

    @property
    def parent(self) -> RelatedRun | None:
        return _related(parent_of(self.facets))

    @property
    def summary(self) -> RunSummary:
        return self.statement.run.summary

    @property
    def duration_ms(self) -> int | None:
        started, ended = self.summary.started, self.summary.ended
        return None if started is None or ended is None else (ended - started) // 1000


def job_version_of(statement: Statement) -> uuid.UUID:
    """A job has a version for each set of inputs and outputs."""
    names = chain(statement.job or (), *sorted(statement.reads), *sorted(statement.writes))
    return stable_uuid(len(statement.reads), *names)


def find_run(view: View, run_id: str) -> Statement:
    wanted = view.ids.run(run_id.lower())
    if not (found := statements.with_ids(view, [wanted])):
        raise UnknownName(f"runId: there is no run {run_id!r}.")
    return found[wanted]


def run_with_id(view: View, run_id: str) -> Run:
    return detailed_runs(view, [find_run(view, run_id)])[0]


def children_of(view: View, run_id: str, page: Page) -> list[Run]:
    """A parent that has sent no event of its own still has its children."""
    [children] = statements.children_of(view, [run_id.lower()], page).values()
    if not (children or page.offset):
        find_run(view, run_id)
    return detailed_runs(view, children)


def unfinished(view: View, page: Page, *, only_silent: bool) -> list[Run]:
    heard_before = view.retention.silent_before() if only_silent else END_OF_TIME
    return detailed_runs(view, statements.unfinished(view, heard_before, page))


def brief_runs(
    view: View, listed: Sequence[Statement], only: SomeFacets, *, with_job_facets: bool = False
) -> list[Run]:
    details = (statement.run.summary.details for statement in listed)
    locations = (d.run_facets | d.job_facets if with_job_facets else d.run_facets for d in details)
    return list(map(Run, listed, load_facets(view, locations, only)))


def detailed_runs(
    view: View, listed: Sequence[Statement], shared: FacetLoader | None = None
) -> list[Run]:
    """What a `shared` loader has been asked for is loaded too."""
    loader, silent_before = shared or FacetLoader(view), view.retention.silent_before()

    def used(
        dataset: DatasetName, made_by: Stamp | None, facets: FacetsByDataset, parts: PartsByDataset
    ) -> RunDataset:
        own = loader.add(_of_this_run(facets.get(dataset, {})))
        return RunDataset(dataset, made_by, own, parts.get(dataset, ()))

    runs = []
    for statement, read in zip(listed, statements.versions_read(view, listed), strict=True):
        as_input = statement.run.input_facets(), statement.run.parts_read()
        as_output = statement.run.output_facets(), statement.run.parts_written()
        written = sorted(statement.writes | statement.versions.keys())
        runs.append(
            Run(
                statement=statement,
                facets=loader.add(statement.run.summary.details.run_facets),
                inputs=[used(name, made_by, *as_input) for name, made_by in read.items()],
                outputs=[
                    used(n, statement.stamp if n in statement.versions else None, *as_output)
                    for n in written
                ],
                silent=statement.state == RUNNING and statement.stamp.time < silent_before,
            )
        )
    loader.load()
    find_roots(view, runs)
    return runs


def facets_of(view: View, run_id: str, *, of_job: bool) -> Facets:
    details = find_run(view, run_id).run.summary.details
    return load_facets(view, [details.job_facets if of_job else details.run_facets])[0]


def _of_this_run(facets: FacetLocations) -> FacetLocations:
    """Some producers put counts and checks among the facets that describe the dataset itself."""
    return {n: at for n, at in facets.items() if at.section != "facets" or n in _RUN_RESULTS}


def find_roots(view: View, runs: list[Run]) -> None:
    """Climb on from what the `parent` facet says: a job knows only what its launcher told it."""
    for run in runs:
        run.root = _related(parent_of(run.facets).root) or run.parent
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
    return RelatedRun(link.run_id, link.job_name)
