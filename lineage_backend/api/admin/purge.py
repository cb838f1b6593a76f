"""Removes chosen events, with a line of progress for each step."""

from collections.abc import Iterator
from typing import Any

import msgspec
from flask import Response
from marshmallow import RAISE, Schema

from lineage_backend.core.errors import LineageError
from lineage_backend.core.roles import Role
from lineage_backend.maintenance.purge import Purged, Selection, purge
from lineage_backend.search import indexing
from ..arguments import Instant, filled_text, flag
from ..middleware.access import needs
from ..routes import Routes, streamed_lines
from ..schemas import schema_of
from ..service import service

routes = Routes("Purge", "docs/guides/operations.md")


class PurgeArguments(Schema):
    class Meta:
        # A misspelled condition would widen the purge.
        unknown = RAISE

    run_id = filled_text("The events of this run.")
    job = filled_text("The events of this job; give its `namespace` too.")
    user = filled_text("The logged queries of this user, which are stored again with no name.")
    namespace = filled_text("The events of its jobs, and dataset events about its datasets.")
    after = Instant()
    before = Instant()
    dry_run = flag("Count, and remove nothing.")


@routes.endpoint("/api/v1/purge", methods=["POST"], query=PurgeArguments)
@routes.response(200, schema_of(Purged), content_type="application/x-ndjson")
@needs(Role.ADMIN)
def purge_events(dry_run: bool, **chosen: Any) -> Response:
    """Remove the events that meet every condition, and rebuild the graph without them.

    Each step gives a line. The last has the `phase` `done`, or a `message` on why it stopped.
    """
    service().catch_up()
    own, selection = service(), Selection(**chosen)
    steps = purge(own.backlog, selection, indexing.write_some, own.store, dry_run=dry_run)
    return streamed_lines(msgspec.json.encode(step) + b"\n" for step in _progress(steps))


def _progress(steps: Iterator[Purged]) -> Iterator[Purged]:
    so_far = None
    try:
        for so_far in steps:
            yield so_far
    except LineageError as error:
        if so_far is None:
            raise
        yield msgspec.structs.replace(so_far, message=str(error))
