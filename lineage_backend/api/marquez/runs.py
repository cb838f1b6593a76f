"""Runs by their id, their children, and those that have not ended."""

from typing import Any, Literal
from uuid import UUID

from lineage_backend.catalog import runs
from lineage_backend.catalog.runs import RelatedRun, Run, RunDataset, job_version_of
from lineage_backend.core.pages import Page
from lineage_backend.core.times import format_optional_time, format_time
from lineage_backend.model.statements import Statement
from lineage_backend.openlineage.facets import (
    ASSERTIONS,
    JOB_DEPENDENCIES,
    NOMINAL_TIME,
    Assertion,
    Dependency,
    JobDependencies,
    counts_of,
    error_of,
)
from lineage_backend_client.replies.common import IsoTime
from ..arguments import flag
from ..service import service
from .common import Camel, CamelArguments, Name, PageArguments, VersionId, Word, marquez_routes

routes = marquez_routes("Runs", "/jobs/runs")

State = Literal["RUNNING", "COMPLETED", "ABORTED", "FAILED"]
STATES: dict[str | None, State] = {
    "RUNNING": "RUNNING",
    "COMPLETE": "COMPLETED",
    "ABORT": "ABORTED",
    "FAIL": "FAILED",
}


class RelatedRunReply(Camel):
    id: str
    job: Name | None


class DependencyReply(Camel):
    job: Name | None
    run_id: str | None
    dependency_type: str | None
    sequence_trigger_rule: str | None
    status_trigger_rule: str | None


class DependenciesReply(Camel):
    upstream: list[DependencyReply]
    downstream: list[DependencyReply]
    trigger_rule: str | None


class RunDatasetReply(Camel):
    row_count: float | None
    bytes: float | None
    file_count: float | None
    assertions: list[Assertion]
    namespace: str
    name: str
    version: UUID | None
    paths: list[Name]


class VersionFacets(Camel):
    dataset_version_id: VersionId
    facets: dict[str, Any]


class RunReply(Camel):
    id: str
    created_at: IsoTime
    updated_at: IsoTime
    nominal_start_time: IsoTime | None
    nominal_end_time: IsoTime | None
    state: State
    started_at: IsoTime | None
    ended_at: IsoTime | None
    duration_ms: int | None
    args: dict[str, str]
    job_version: VersionId
    input_dataset_versions: list[VersionFacets]
    output_dataset_versions: list[VersionFacets]
    facets: dict[str, Any]
    parent_run: RelatedRunReply | None
    root_run: RelatedRunReply | None
    error_message: str | None
    job_dependencies: DependenciesReply | None
    last_heartbeat_at: IsoTime | None
    silent: bool
    inputs: list[RunDatasetReply]
    outputs: list[RunDatasetReply]


class FacetsArguments(CamelArguments):
    type = Word("run", "job", required=True)


class UnfinishedArguments(PageArguments):
    silent = flag("Only those that are silent.")


class RunFacets(Camel):
    run_id: str
    facets: dict[str, Any]


@routes.endpoint("/<name:run_id>")
def get_run(run_id: str) -> RunReply:
    """Describe a run."""
    return run_reply(service().ask(runs.run_with_id, run_id))


@routes.endpoint("/<name:run_id>/facets", query=FacetsArguments)
def get_facets(run_id: str, **query: str) -> RunFacets:
    """Return the latest facets that a run's events gave the run, or its job."""
    found = service().ask(runs.facets_of, run_id, of_job=query["type"] == "job")
    return RunFacets(run_id.lower(), found.raw)


@routes.endpoint("/<name:run_id>/children", query=PageArguments, under="runs")
def list_children(run_id: str, **page: int) -> list[RunReply]:
    """List the runs that name this one as their parent, the earliest first."""
    found = service().ask(runs.children_of, run_id, Page(**page))
    return list(map(run_reply, found))


@routes.endpoint("", query=UnfinishedArguments, under="runs")
def list_unfinished(silent: bool, **page: int) -> list[RunReply]:
    """List the runs that have not ended, the last to be heard from first."""
    found = service().ask(runs.unfinished, Page(**page), only_silent=silent)
    return list(map(run_reply, found))


def run_reply(run: Run) -> RunReply:
    summary, (start, end) = run.summary, map(format_optional_time, run.facets[NOMINAL_TIME])
    args = {"nominal_start_time": start, "nominal_end_time": end}
    if parent := run.parent:
        args |= {"run_id": parent.id} | (parent.job._asdict() if parent.job else {})
    return RunReply(
        id=run.statement.stamp.run_id,
        created_at=format_time(summary.details.first_time),
        updated_at=format_time(summary.latest_time),
        nominal_start_time=start,
        nominal_end_time=end,
        state=STATES[run.statement.state],
        started_at=format_optional_time(summary.started),
        ended_at=format_optional_time(summary.ended),
        duration_ms=run.duration_ms,
        args={name: value for name, value in args.items() if value is not None},
        job_version=job_version(run.statement),
        input_dataset_versions=[_version(each) for each in run.inputs],
        output_dataset_versions=[_version(each) for each in run.outputs if each.made_by],
        facets=run.facets.raw,
        parent_run=_related(parent),
        root_run=_related(run.root),
        error_message=error_of(run.facets),
        job_dependencies=_dependencies(run.facets[JOB_DEPENDENCIES]),
        last_heartbeat_at=format_optional_time(summary.details.heartbeat),
        silent=run.silent,
        inputs=list(map(_dataset, run.inputs)),
        outputs=list(map(_dataset, run.outputs)),
    )


def job_version(run: Statement) -> VersionId:
    assert run.job, "a run has a job"
    return VersionId(*run.job, job_version_of(run))


def _version(used: RunDataset) -> VersionFacets:
    return VersionFacets(VersionId(*used.dataset, used.version), used.facets.raw)


def _dataset(used: RunDataset) -> RunDatasetReply:
    version = used.version if used.made_by else None
    results, paths = (
        (*counts_of(used.facets), used.facets[ASSERTIONS]),
        [Name(*p) for p in used.parts],
    )
    return RunDatasetReply(*results, *used.dataset, version, paths)


def _related(run: RelatedRun | None) -> RelatedRunReply | None:
    return RelatedRunReply(run.id, Name(*run.job) if run.job else None) if run else None


def _dependencies(facet: JobDependencies | None) -> DependenciesReply | None:
    def reply(each: Dependency) -> DependencyReply:
        job = Name(each.job.namespace, each.job.name) if each.job else None
        rules = each.sequence_trigger_rule, each.status_trigger_rule
        return DependencyReply(job, each.run_id, each.dependency_type, *rules)

    if facet is None:
        return None
    upstream, downstream = (list(map(reply, s or [])) for s in (facet.upstream, facet.downstream))
    return DependenciesReply(upstream, downstream, facet.trigger_rule)
