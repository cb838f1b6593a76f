"""What the answers share. They go out as they are, so times are text."""

from typing import Self

from msgspec import Struct

from lineage_backend.core.times import format_time
from lineage_backend.lineage.graph import GraphNode
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName


class NodeReference(Struct, frozen=True, order=True):
    """A dataset, or one of its columns."""

    key: str
    namespace: str
    name: str
    column: str | None = None

    @classmethod
    def of(cls, node: GraphNode) -> Self:
        return cls(node.key, node.namespace, node.name, node.column)

    @property
    def dataset(self) -> DatasetName:
        return DatasetName(self.namespace, self.name)

    @property
    def title(self) -> str:
        return self.name if self.column is None else f"{self.name} / {self.column}"


class JobReference(Struct, frozen=True):
    namespace: str
    name: str


class RunReference(Struct, frozen=True):
    """A statement. A job event has no `run_id`, and a dataset event no `job` either."""

    time: str
    job: JobReference | None
    run_id: str | None
    state: str | None

    @classmethod
    def of(cls, said: Statement) -> Self:
        job = JobReference(*said.job) if said.job else None
        return cls(format_time(said.stamp.time), job, said.stamp.run_id or None, said.state)
