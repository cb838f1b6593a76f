"""The contract of Marquez's three graphs."""

from marshmallow import fields, validate

from lineage_backend.api.arguments import Instant, about, filled_text
from lineage_backend.api.marquez.dataset_schemas import InputFieldSchema
from lineage_backend.api.marquez.run_schemas import JobVersionSchema, VersionIdSchema, state_of
from lineage_backend.api.marquez.shapes import CamelCase, always, count, many, maybe


class NodeArguments(CamelCase):
    node_id = filled_text("Such as `dataset:<namespace>:<name>`, or `job:`.", required=True)
    depth = count(20)


class ColumnArguments(NodeArguments):
    with_downstream = fields.Boolean(load_default=False)
    include_indirect = fields.Boolean(load_default=False, metadata=about("Filters, joins, sorts."))


class RunArguments(CamelCase):
    run_id = filled_text("The run to start from.", required=True)
    depth = count(20)


class CatalogEdgeSchema(CamelCase):
    origin = always(fields.String())
    destination = always(fields.String())


class CatalogNodeSchema(CamelCase):
    id = always(fields.String())
    type = always(fields.String(validate=validate.OneOf(["DATASET", "JOB", "DATASET_FIELD"])))
    data = always(fields.Dict())
    in_edges = always(many(CatalogEdgeSchema))
    out_edges = always(many(CatalogEdgeSchema))


class CatalogGraphSchema(CamelCase):
    graph = always(many(CatalogNodeSchema))
    truncated = always(fields.Boolean())


class VersionedFieldSchema(InputFieldSchema):
    dataset_version = maybe(fields.UUID(), "version")


class ColumnDataSchema(VersionedFieldSchema):
    type = always(fields.String(), lambda _: "DATASET_FIELD")
    field_type = maybe(fields.Raw(), "type")
    input_fields = always(many(VersionedFieldSchema), "inputs")


class RunOutlineSchema(CamelCase):
    id = always(fields.String(), "stamp.run_id")
    start = maybe(Instant(), "run.summary.started")
    end = maybe(Instant(), "run.summary.ending.time")
    status = always(fields.String(), state_of)


class VersionReadSchema(VersionIdSchema):
    produced_by_run_id = maybe(
        fields.String(), lambda use: (use.made_by and use.made_by.run_id) or None
    )


class UpstreamRunSchema(CamelCase):
    job = always(fields.Nested(JobVersionSchema), "statement")
    run = always(fields.Nested(RunOutlineSchema), "statement")
    inputs = always(many(VersionReadSchema))


class UpstreamRunsSchema(CamelCase):
    runs = always(many(UpstreamRunSchema))
    truncated = always(fields.Boolean())
