"""Jobs and runs."""

from typing import Literal

from msgspec import Struct

from .common import IsoTime, JobReference, NodeReference, RunReference, RunState

JobSort = Literal["name", "namespace", "state", "time"]


class JobRow(JobReference, frozen=True):
    """`state` and `time` are of its latest run, if it has had one."""

    state: RunState | None
    time: IsoTime | None
    silent: bool


class JobList(Struct, frozen=True):
    jobs: list[JobRow]
    total: int


class RunRow(RunReference, frozen=True):
    """It is `silent` if it has not ended, and has sent nothing for too long."""

    started: IsoTime | None
    seconds: float | None
    silent: bool
    error: str | None
    # The line of the error that says what went wrong.
    cause: str | None


class ChildRun(RunRow, frozen=True):
    """`level` is 1 for a child, and 2 for a child of the last run before it with level 1."""

    level: int


class ParentRun(Struct, frozen=True):
    run_id: str
    job: JobReference | None


class UsedVersion(NodeReference, frozen=True):
    """`version` is the run that made what was read or written. `paths` are partitions or files."""

    version: RunReference | None
    rows: float | None
    paths: list[str]
    # As its own store numbers it, such as a Delta table's.
    version_id: str | None


class RunDetails(Struct, frozen=True):
    """`parents` has the topmost run, and then the direct parent if that is another."""

    run: RunRow
    sql: str | None
    inputs: list[UsedVersion]
    outputs: list[UsedVersion]
    parents: list[ParentRun]
    children: list[ChildRun]
    truncated: bool
    stack_trace: str | None
    source_code: str | None
    # Such as its engine, each by its label.
    facts: dict[str, str]


class JobDetails(Struct, frozen=True):
    """`runs` is a page of `total`, the latest first. `latest` has its parents and children."""

    job: JobReference
    description: str | None
    owners: list[str]
    tags: list[str]
    sql: str | None
    inputs: list[NodeReference]
    outputs: list[NodeReference]
    runs: list[RunRow]
    total: int
    latest: RunDetails | None
