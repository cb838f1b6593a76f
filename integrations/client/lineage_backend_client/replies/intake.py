"""What the server says of events and of databuilder's rows."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class BatchSummary(Struct):
    received: int
    successful: int
    failed: int
    retriable: int
    non_retriable: int


class FailedEvent(Struct):
    index: int
    reason: str
    retriable: bool


class EventWarning(Struct):
    index: int
    message: str


class BatchReport(Struct):
    status: Literal["success", "partial_success"]
    summary: BatchSummary
    failed_events: list[FailedEvent]
    warnings: list[EventWarning]


class LoadResult(Struct):
    changed: Annotated[int, Meta(description="Rows that changed anything but their tag.")]
    warnings: list[str]


class Staleness(Struct):
    kind: Literal["nodes", "links"]
    name: str
    total: int
    stale: int
