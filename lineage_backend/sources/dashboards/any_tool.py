"""The file of dashboards that a script can write for any tool."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from lineage_backend.core.errors import BadInput
from lineage_backend_client.dashboards import Dashboard
from ..source import SourceEvent
from ..sql_events import Json
from .sites import Site


class _File(Struct, forbid_unknown_fields=True):
    tool: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9]*$")]
    site: Annotated[str, Meta(pattern=r"^[^\s/]+$")]
    dashboards: list[Any]
    complete: bool = False


def is_of_dashboards(value: object) -> bool:
    return isinstance(value, dict) and "dashboards" in value


def site_in(found: SourceEvent, value: Json, defaults: Callable[[], Json]) -> Site:
    """`defaults` are for the charts that do not say where their SQL runs."""
    try:
        file = msgspec.convert(value, _File)
    except msgspec.ValidationError as error:
        raise BadInput(f"line {found.line}: {error}") from None
    site, at = Site(file.tool, file.site, [], [], file.complete), 0
    for number, given in enumerate(file.dashboards, start=1):
        title = given.get("title") if isinstance(given, dict) else None
        at = max(at, found.text.find(msgspec.json.encode(title).decode(), at))
        try:
            charts = [
                each if "namespace" in each else defaults() | each
                for each in given.get("charts", [])
            ]
            site.dashboards.append(
                msgspec.convert(given | {"charts": charts}, Dashboard, strict=False)
            )
        except (msgspec.ValidationError, AttributeError, TypeError) as error:
            said = (
                error
                if isinstance(error, msgspec.ValidationError)
                else "it and its charts must be objects"
            )
            line = found.line + found.text.count("\n", 0, at)
            site.faults.append(SourceEvent(number, line, "", f"the dashboard {title!r}: {said}"))
    return site
