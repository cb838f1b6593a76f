"""The parts of the events that are made of SQL. The server parses it."""

import json
from typing import Any, NamedTuple

from lineage_backend.core.times import format_time
from lineage_backend.openlineage.facets import SQL_DEFAULTS
from lineage_backend.openlineage.own_events import JOB_DELETED

Json = dict[str, Any]

_PRODUCER = "urn:lineage-backend:load"
_SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs"


class SqlOrigin(NamedTuple):
    """Where SQL runs, and the namespace of the jobs that are made of it."""

    namespace: str
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None
    job_namespace: str | None = None


def facet(**fields: object) -> Json:
    given = {name: value for name, value in fields.items() if value is not None}
    return {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}/BaseFacet", **given}


def event_text(kind: str, time: int, **parts: object) -> str:
    header = {"eventTime": format_time(time), "producer": _PRODUCER, "schemaURL": f"{_SPEC}/{kind}"}
    return json.dumps(header | parts)


def sql_facets(query: str, origin: SqlOrigin, **more: object) -> Json:
    place = {"namespace": origin.namespace, "database": origin.database, "schema": origin.schema}
    defaults = facet(**place, **more)
    return {"sql": facet(query=query, dialect=origin.dialect), SQL_DEFAULTS.name: defaults}


def job_deletion_text(namespace: str, name: str, time: int, **facets: Json) -> str:
    job = {"namespace": namespace, "name": name, "facets": {JOB_DELETED: facet(), **facets}}
    return event_text("JobEvent", time, job=job)


def lifecycle_facets(state: str, **more: object) -> Json:
    return {"lifecycleStateChange": facet(lifecycleStateChange=state, **more)}
