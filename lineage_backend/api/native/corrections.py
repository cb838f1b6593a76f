"""What people correct."""

from functools import partial

from more_itertools import chunked

from lineage_backend.catalog import corrections, editing
from lineage_backend_client.replies.corrections import CorrectedEdge, Corrections
from ..body import read_request
from ..routes import Routes
from ..service import service

routes = Routes("Corrections", "docs/guides/corrections.md", "/api/v1/corrections", warns=True)

# Each transaction holds the write lock.
_EDGES_AT_ONCE = 50


@routes.endpoint("", under="edges")
def list_corrections() -> list[CorrectedEdge]:
    """List the edges that people have added or hidden."""
    return service().ask(corrections.corrected_edges)


@routes.endpoint("", methods=["POST"], under="edges")
def correct() -> list[CorrectedEdge]:
    """Take `edges` to add, hide or undo, and `datasets` to describe. It is safe to send again."""
    plan = service().ask(corrections.plan, read_request(Corrections))
    service().store(*plan.events)
    for removed in chunked(plan.removed, _EDGES_AT_ONCE):
        service().edit(partial(corrections.write_edges, removed, []))
    for written in chunked(plan.written, _EDGES_AT_ONCE):
        service().edit(partial(corrections.write_edges, [], written))
    for target, fields in plan.datasets:
        service().edit(partial(editing.replace, target, fields))
    if plan.given.file:
        service().edit(partial(corrections.remember_file, plan.given))
    return service().ask(corrections.corrected_edges)
