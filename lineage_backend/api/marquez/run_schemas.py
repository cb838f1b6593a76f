"""A run, in Marquez's shape and with what an operator needs beside it."""

from marshmallow import fields, validate

from lineage_backend.api.arguments import Instant
from lineage_backend.api.marquez.shapes import CamelCase, NameSchema, always, many, maybe
from lineage_backend.catalog.runs import Run, job_version_of
from lineage_backend.core.times import format_time
from lineage_backend.model.statements import Statement

STATES = {"RUNNING": "RUNNING", "COMPLETE": "COMPLETED", "ABORT": "ABORTED", "FAIL": "FAILED"}


def state_of(statement: Statement) -> str:
    return STATES[statement.state or ""]


def _arguments(run: Run) -> dict[str, str]:
    nominal = {
        "nominal_start_time": run.about.nominal.start,
        "nominal_end_time": run.about.nominal.end,
    }
    arguments = {name: format_time(time) for name, time in nominal.items() if time is not None}
    if parent := run.parent:
        arguments |= {"run_id": parent.id} | (parent.job._asdict() if parent.job else {})
    return arguments


class RelativeSchema(CamelCase):
    id = always(fields.String())
    job = maybe(fields.Nested(NameSchema))


class DependencySchema(CamelCase):
    job = maybe(fields.Nested(NameSchema))
    run_id = maybe(fields.String())
    dependency_type = maybe(fields.String())
    sequence_trigger_rule = maybe(fields.String())
    status_trigger_rule = maybe(fields.String())


class DependenciesSchema(CamelCase):
    upstream = always(many(DependencySchema), lambda facet: facet.upstream or [])
    downstream = always(many(DependencySchema), lambda facet: facet.downstream or [])
    trigger_rule = maybe(fields.String())


class AssertionSchema(CamelCase):
    assertion = maybe(fields.String())
    column = maybe(fields.String())
    success = maybe(fields.Boolean())
    severity = maybe(fields.Raw())


class CountsSchema(CamelCase):
    # Raw, since a producer may send a count that no integer can hold, such as 1e999.
    row_count = maybe(fields.Raw(metadata={"type": "number"}), "about.statistics.row_count")
    bytes = maybe(fields.Raw(metadata={"type": "number"}), "about.statistics.size")
    file_count = maybe(fields.Raw(metadata={"type": "number"}), "about.statistics.file_count")
    assertions = always(many(AssertionSchema), "about.assertions")


class UseSchema(CountsSchema):
    namespace = always(fields.String(), "dataset.namespace")
    name = always(fields.String(), "dataset.name")
    version = maybe(fields.UUID(), lambda use: use.made_by and use.version)


class VersionIdSchema(CamelCase):
    namespace = always(fields.String(), "dataset.namespace")
    name = always(fields.String(), "dataset.name")
    version = always(fields.UUID())


class VersionUseSchema(CamelCase):
    dataset_version_id = always(fields.Nested(VersionIdSchema), lambda use: use)
    facets = always(fields.Dict(), "about.facets")


class JobVersionSchema(CamelCase):
    """Dumps a statement."""

    namespace = always(fields.String(), "job.namespace")
    name = always(fields.String(), "job.name")
    version = always(fields.UUID(), job_version_of)


class RunSchema(CamelCase):
    id = always(fields.String(), "statement.stamp.run_id")
    created_at = always(Instant(), "summary.details.first_time")
    updated_at = always(Instant(), "summary.latest_time")
    nominal_start_time = maybe(Instant(), "about.nominal.start")
    nominal_end_time = maybe(Instant(), "about.nominal.end")
    state = always(
        fields.String(validate=validate.OneOf(STATES.values())), lambda run: state_of(run.statement)
    )
    started_at = maybe(Instant(), "summary.started")
    ended_at = maybe(Instant(), "summary.ending.time")
    duration_ms = maybe(fields.Integer())
    args = always(fields.Dict(), _arguments)
    job_version = always(fields.Nested(JobVersionSchema), "statement")
    input_dataset_versions = always(many(VersionUseSchema), "inputs")
    output_dataset_versions = always(
        many(VersionUseSchema), lambda run: [use for use in run.outputs if use.made_by]
    )
    facets = always(fields.Dict(), "about.facets")

    parent_run = maybe(fields.Nested(RelativeSchema), "parent")
    root_run = maybe(fields.Nested(RelativeSchema), "root")
    error_message = maybe(fields.String(), "about.error")
    job_dependencies = maybe(fields.Nested(DependenciesSchema), "about.dependencies")
    last_heartbeat_at = maybe(Instant(), "summary.details.heartbeat")
    silent = always(fields.Boolean())
    inputs = always(many(UseSchema))
    outputs = always(many(UseSchema))
