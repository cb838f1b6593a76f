"""Copies a Marquez's events through its API, the oldest first."""

import json
from collections.abc import Iterator
from typing import Any

from lineage_backend.core.errors import LineageError
from lineage_backend.core.times import format_time, parse_time
from lineage_backend_client.connection import OUTAGE_PATIENCE_S, Connection
from .tally import Tally

_PAGE = 500
# Marquez's own defaults end in 2030.
_FIRST, _LAST = "1970-01-01T00:00:00Z", "9999-01-01T00:00:00Z"


def copy_marquez(marquez: Connection, ours: Connection, tally: Tally) -> Iterator[None]:
    """Yield after each step.

    Marquez gives events of one instant in no fixed order, so an offset could skip some. A page's
    last instant is therefore left to the next page, which starts there.
    """
    limit = _PAGE
    while True:
        events, total = _page(marquez, tally.place or _FIRST, limit)
        tally.total = tally.total or total
        times = [parse_time(event["eventTime"]) for event in events]
        is_last = len(events) < limit
        whole = [e for e, time in zip(events, times, strict=True) if is_last or time < times[-1]]
        if not (whole or is_last):
            limit *= 2
            continue
        failed = (
            ours.post_events(list(map(json.dumps, whole)), OUTAGE_PATIENCE_S)[0] if whole else {}
        )
        tally.count("event", len(whole) - len(failed))
        tally.leave(f"the event of {whole[n]['eventTime']}: {why}" for n, why in failed.items())
        if is_last:
            return
        tally.place, tally.done, limit = format_time(times[-1]), tally.done + len(whole), _PAGE
        yield


def _page(marquez: Connection, after: str, limit: int) -> tuple[list[Any], int | None]:
    asked = {"after": after, "before": _LAST, "sortDirection": "asc", "limit": limit}
    try:
        reply = marquez.call(
            "GET", "/api/v1/events/lineage", params=asked, patience_s=OUTAGE_PATIENCE_S
        )
        page = marquez.json(reply, "events")
    except LineageError as error:
        cause = (
            str(error)
            .partition(" Start `")[0]
            .replace("as lineage-backend does", "as Marquez does")
        )
        raise LineageError(f"Marquez's events could not be read: {cause}") from None
    return page["events"], page.get("totalCount")
