"""Describes an event in the OpenAPI document. `openlineage/parse.py` does the reading."""

from marshmallow import INCLUDE, Schema, fields

_EXAMPLE = {
    "eventType": "COMPLETE",
    "eventTime": "2026-03-01T02:00:30Z",
    "run": {"runId": "0195a3c2-7d10-7000-8000-3f2b6c1d9e55"},
    "job": {"namespace": "airflow", "name": "nightly.revenue"},
    "inputs": [{"namespace": "postgres://db:5432", "name": "shop.raw.orders"}],
    "outputs": [{"namespace": "postgres://db:5432", "name": "shop.mart.revenue"}],
}


class _WithFacets(Schema):
    class Meta:
        unknown = INCLUDE

    facets = fields.Dict(allow_none=True)


class EventRunSchema(_WithFacets):
    run_id = fields.String(required=True, data_key="runId")


class EventNameSchema(_WithFacets):
    namespace = fields.String(required=True)
    name = fields.String(required=True)


class EventSchema(Schema):
    """A run event has `run` and `job`, a job event only `job`, a dataset event `dataset`."""

    class Meta:
        unknown = INCLUDE

    event_time = fields.DateTime(required=True, data_key="eventTime")
    event_type = fields.String(allow_none=True, data_key="eventType")
    run = fields.Nested(EventRunSchema)
    job = fields.Nested(EventNameSchema)
    dataset = fields.Nested(EventNameSchema)
    inputs = fields.List(fields.Nested(EventNameSchema), allow_none=True)
    outputs = fields.List(fields.Nested(EventNameSchema), allow_none=True)


def request_body(schema: EventSchema) -> dict[str, object]:
    content = {"schema": schema, "example": [_EXAMPLE] if schema.many else _EXAMPLE}
    return {"required": True, "content": {"application/json": content}}
