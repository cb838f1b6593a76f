"""The reply of the graph routes. The server fills these, and the commands read them."""

from typing import Annotated

from msgspec import Meta, Struct

from lineage_backend.amundsen.resources import Origin
from lineage_backend.core.times import IsoTime
from lineage_backend.openlineage.events import RunState


class JobReply(Struct, frozen=True, gc=False):
    namespace: str
    name: str
    state: Annotated[RunState | None, Meta(description="Of its latest run, if it has had one.")]


class NodeReply(Struct, frozen=True, gc=False):
    id: Annotated[str, Meta(description="Opaque.")]
    key: Annotated[str, Meta(description="Amundsen's key.")]
    namespace: str
    name: str
    column: str | None
    upstream_level: int | None
    downstream_level: int | None
    deleted: bool


class EdgeReply(Struct, frozen=True, omit_defaults=True, gc=False):
    source: str
    target: str
    jobs: list[JobReply]
    origins: list[Origin]
    via: Annotated[list[str], Meta(description="Keys of the deleted datasets bridged.")]
    last_seen: IsoTime
    indirect: Annotated[bool | None, Meta(description="Only between columns.")] = None
    retired: Annotated[bool | None, Meta(description="Only with `include_retired`.")] = None
    expression: Annotated[str | None, Meta(description="The SQL that gives the target.")] = None


class GraphReply(Struct, frozen=True):
    """The root is the first node."""

    root: str
    nodes: list[NodeReply]
    edges: list[EdgeReply]
    truncated: bool
