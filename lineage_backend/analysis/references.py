"""How the replies of the analyses name a dataset, a column, a job and a run."""

from urllib.parse import urlencode

from lineage_backend.core.times import format_time
from lineage_backend.lineage.graph import GraphNode
from lineage_backend.model.statements import Statement
from lineage_backend.naming.keys import column_key
from lineage_backend.naming.names import DatasetName
from lineage_backend_client.replies.common import JobReference, NodeReference, RunReference


def node_reference(node: GraphNode) -> NodeReference:
    return NodeReference(node.key, node.namespace, node.name, node.column)


def dataset_reference(key: str, dataset: DatasetName, column: str | None = None) -> NodeReference:
    return NodeReference(key if column is None else column_key(key, column), *dataset, column)


def run_reference(statement: Statement) -> RunReference:
    job, stamp = JobReference(*statement.job) if statement.job else None, statement.stamp
    return RunReference(format_time(stamp.time), job, stamp.run_id or None, statement.state)


def page_link(public_url: str | None, place: dict[str, str]) -> str | None:
    return public_url and f"{public_url.rstrip('/')}/?{urlencode(place)}"
