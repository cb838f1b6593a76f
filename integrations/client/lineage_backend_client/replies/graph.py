"""Lineage between datasets or columns."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from .common import IsoTime, JobReference, RunState
from .verdicts import Judged

# Who stated an edge.
Origin = Literal["events", "sql", "databuilder", "manual"]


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
    filters: Annotated[list[str] | None, Meta(description="With `include_filters`.")] = None


class EndJob(JobReply, frozen=True):
    """A job that only reads or only writes, and so is on no edge. `keys` are of its nodes."""

    reads: bool
    keys: list[str]


class JobParent(JobReference, frozen=True):
    """`root` is the job at the top of its latest run's parents, such as a DAG."""

    root: JobReference


class Neighbours(Struct, frozen=True):
    upstream: int
    downstream: int


class GraphReply(Struct, frozen=True, omit_defaults=True):
    """The root is the first node."""

    root: str
    nodes: list[NodeReply]
    edges: list[EdgeReply]
    truncated: bool
    end_jobs: Annotated[list[EndJob] | None, Meta(description="With `include_jobs`.")] = None
    parents: Annotated[list[JobParent] | None, Meta(description="With `include_parents`.")] = None
    neighbours: Annotated[
        dict[str, Neighbours] | None, Meta(description="With `count_neighbours`, by key.")
    ] = None


class PathReply(Judged, frozen=True):
    """The nodes are in order, from the root. With no path there is the root alone."""

    root: str
    nodes: list[NodeReply]
    edges: list[EdgeReply]
    truncated: bool


class TimedJob(JobReply, frozen=True):
    time: IsoTime | None


class DatasetReply(Struct):
    key: str
    namespace: str
    name: str
    columns: list[str]
    readers: list[TimedJob]
    writers: list[TimedJob]
