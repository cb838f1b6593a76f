"""The facets of a source's own job: what it covers, and what its last sync has left."""

from typing import Annotated

from msgspec import Meta, Struct

from .reading import Facet, saved_facet

SYNC_JOBS = "sync"


class SyncScope(Struct, frozen=True, order=True, rename="camel"):
    """Its datasets are those of `namespace` whose names start with `prefix`.

    `unread` says what it was refused that may depend on them. With no schedule, it has no seconds.
    """

    namespace: str
    prefix: str = ""
    every_seconds: Annotated[int, Meta(ge=0, le=10**9)] = 0
    unread: tuple[str, ...] = ()


SYNC_SCOPE = Facet("lineageBackend_syncScope", SyncScope, lambda facet, _: facet, on=["job"])
SYNC_OBJECTS = saved_facet("lineageBackend_syncObjects")
SYNC_CURSOR = saved_facet("lineageBackend_syncCursor")
