"""How the replies of the analyses name a dataset, a column, a job and a run."""

from typing import Self

from msgspec import Struct

from lineage_backend.core.times import IsoTime, format_time
from lineage_backend.lineage.graph import GraphNode
from lineage_backend.model.statements import Statement
from lineage_backend.naming.keys import column_key
from lineage_backend.naming.names import DatasetName


class NodeReference(Struct, frozen=True, order=True):
    """A dataset, or one of its columns."""

    key: str
    namespace: str
    name: str
    column: str | None

    @classmethod
    def of(cls, node: GraphNode) -> Self:
        return cls(node.key, node.namespace, node.name, node.column)

    @classmethod
    def to(cls, table_key: str, dataset: DatasetName, column: str | None = None) -> Self:
        return cls(table_key if column is None else column_key(table_key, column), *dataset, column)


class JobReference(Struct, frozen=True):
    namespace: str
    name: str


class RunReference(Struct, frozen=True):
    """A statement. A job event has no `run_id`, and a dataset event no `job` either."""

    time: IsoTime
    job: JobReference | None
    run_id: str | None
    state: str | None

    @classmethod
    def of(cls, statement: Statement) -> Self:
        job = JobReference(*statement.job) if statement.job else None
        return cls(
            format_time(statement.stamp.time), job, statement.stamp.run_id or None, statement.state
        )
