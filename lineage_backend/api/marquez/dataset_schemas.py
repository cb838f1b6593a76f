"""A dataset and a version, in Marquez's shapes."""

from marshmallow import fields

from lineage_backend.api.arguments import Instant
from lineage_backend.api.marquez.run_schemas import CountsSchema, RunSchema
from lineage_backend.api.marquez.shapes import (
    CamelCase,
    NameSchema,
    OwnerSchema,
    always,
    many,
    maybe,
    texts,
)
from lineage_backend.catalog.versions import Version
from lineage_backend.model.datasets import updated_at
from lineage_backend.store.ids import stable_uuid


def _schema_version(version: Version) -> object:
    named = sorted((field.name, str(field.type)) for field in version.fields)
    return stable_uuid(*version.name, *(part for each in named for part in each)) if named else None


class FieldSchema(CamelCase):
    name = always(fields.String())
    type = maybe(fields.Raw())
    tags = always(texts())
    description = maybe(fields.Raw())


class TransformedSchema(CamelCase):
    transformation_description = maybe(fields.Raw(), "transformation.transformation_description")
    transformation_type = maybe(fields.Raw(), "transformation.transformation_type")


class InputFieldSchema(TransformedSchema):
    namespace = always(fields.String(), "dataset.namespace")
    dataset = always(fields.String(), "dataset.name")
    field = always(fields.String(), "name")


class ColumnInputsSchema(TransformedSchema):
    name = always(fields.String())
    input_fields = always(many(InputFieldSchema), "inputs")


class _DescribedSchema(CamelCase):
    id = always(fields.Nested(NameSchema), "name")
    type = always(fields.String(), lambda _: "DB_TABLE")
    namespace = always(fields.String(), "name.namespace")
    name = always(fields.String(), "name.name")
    physical_name = always(fields.String(), "name.name")
    source_name = always(fields.String(), "about.source")
    # `fields` is the schema's own attribute; the name that goes out has no underscore.
    fields_ = always(many(FieldSchema), "fields")
    tags = always(texts(), "about.tags")
    description = maybe(fields.String(), "about.text")
    facets = always(fields.Dict(), "about.facets")


class CatalogDatasetSchema(_DescribedSchema):
    created_at = always(Instant(), "profile.first_time")
    updated_at = always(Instant(), lambda dataset: updated_at(dataset.profile, dataset.life))
    last_modified_at = maybe(Instant(), "life.current.time")
    last_lifecycle_state = maybe(fields.String(), "state")
    current_version = maybe(fields.UUID(), "version")
    column_lineage = maybe(many(ColumnInputsSchema), lambda dataset: dataset.lineage or None)
    deleted = always(fields.Boolean(), "life.deleted")

    key = always(fields.String())
    owners = always(many(OwnerSchema), "about.owners")
    other_names = always(many(NameSchema), lambda dataset: sorted(dataset.profile.other_names))


class VersionSchema(_DescribedSchema, CountsSchema):
    created_at = always(Instant(), "time")
    version = always(fields.UUID(), "id")
    lifecycle_state = maybe(fields.String(), "state")
    current_schema_version = maybe(fields.UUID(), _schema_version)
    created_by_run = maybe(fields.Nested(RunSchema), "run")


class DatasetPageSchema(CamelCase):
    datasets = always(many(CatalogDatasetSchema), "items")
    total_count = always(fields.Integer(), "total")


class VersionPageSchema(CamelCase):
    versions = always(many(VersionSchema), "items")
    total_count = always(fields.Integer(), "total")
