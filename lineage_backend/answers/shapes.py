"""What the answers share. They go out as they are, so times are text."""

from typing import Self

from msgspec import Struct

from lineage_backend.events.names import DatasetName
from lineage_backend.events.times import format_time
from lineage_backend.queries.lineage import Node
from lineage_backend.rules.statements import Statement


class Named(Struct, frozen=True, order=True):
    """A dataset, or one of its columns."""

    key: str
    namespace: str
    name: str
    column: str | None = None

    @classmethod
    def of(cls, node: Node) -> Self:
        return cls(node.key, node.namespace, node.name, node.column)

    @property
    def dataset(self) -> DatasetName:
        return DatasetName(self.namespace, self.name)

    @property
    def title(self) -> str:
        return self.name if self.column is None else f"{self.name} / {self.column}"


class JobRef(Struct, frozen=True):
    namespace: str
    name: str


class Act(Struct, frozen=True):
    """A statement. A job event has no `run_id`, and a dataset event no `job` either."""

    time: str
    job: JobRef | None
    run_id: str | None
    state: str | None

    @classmethod
    def of(cls, said: Statement) -> Self:
        job = JobRef(*said.job) if said.job else None
        return cls(format_time(said.stamp.time), job, said.stamp.run_id or None, said.state)
