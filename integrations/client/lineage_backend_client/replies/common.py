"""How replies name a time, a dataset, a job and a run."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

# A time in a reply.
IsoTime = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
RunState = Literal["RUNNING", "COMPLETE", "ABORT", "FAIL"]


class NodeReference(Struct, frozen=True, order=True):
    """A dataset, or one of its columns."""

    key: str
    namespace: str
    name: str
    column: str | None


class JobReference(Struct, frozen=True):
    namespace: str
    name: str


class RunReference(Struct, frozen=True):
    """A run. A job event has no `run_id`, and a dataset event no `job` either."""

    time: IsoTime
    job: JobReference | None
    run_id: str | None
    state: str | None


class FullName(Struct, frozen=True, forbid_unknown_fields=True):
    """OpenLineage's name of a dataset."""

    namespace: Annotated[str, Meta(pattern=r"\S")]
    name: Annotated[str, Meta(pattern=r"\S")]


class DashboardReference(Struct, frozen=True):
    key: str
    title: str
    url: str | None
    owners: list[str]
