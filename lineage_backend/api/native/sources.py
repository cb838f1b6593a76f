"""What `sync` asks before it sends a source's changes."""

from lineage_backend.catalog.source_state import source_state
from lineage_backend_client.replies.usage import SourceQuestion, SourceState
from ..body import read_request
from ..routes import Routes
from ..service import service

routes = Routes("Sources", "docs/guides/sync.md", "/api/v1/sources", warns=True)


@routes.endpoint("/state", methods=["POST"])
def get_source_state() -> SourceState:
    """Take a `source`, its `namespace` and its tables' `names`, and say how the graph differs."""
    return service().ask(source_state, read_request(SourceQuestion))
