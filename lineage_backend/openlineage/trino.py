"""Trino names a job after each query's id. Such an event is read as a row of a query log."""

import re
from typing import Any

from msgspec.structs import replace

from lineage_backend.sql.shapes import name_of_query
from .events import Event, EventType
from .facets import Use, Uses

QUERY_CONTEXT = "trino_query_context"
_QUERY_ID = re.compile(r"[0-9]{8}_[0-9]{6}_[0-9]{5}_[a-z0-9]{5}")


def as_logged_query(event: Event, given: dict[str, Any]) -> Event:
    """`given` is the event's JSON."""
    job = event.job
    if not (job and job.query and event.run and _QUERY_ID.fullmatch(job.name.name)):
        return event
    has_context = QUERY_CONTEXT in event.run.facets
    context = given["run"]["facets"][QUERY_CONTEXT] if has_context else {}
    user, *place = (str(context.get(each) or "") for each in ("user", "catalog", "schema"))
    name = name_of_query(job.query.text, job.query.dialect, place)
    use = Use(event.time, event.time, user, 1)
    uses = Uses(
        (use,) if event.type is EventType.COMPLETE and event.time >= 0 else (),
        only_reads=not event.outputs and name.split()[0] in ("select", "with"),
    )
    return replace(event, job=replace(job, name=job.name._replace(name=name), uses=uses))
