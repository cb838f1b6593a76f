"""The conditions by which each job on a column's way picks its rows."""

from lineage_backend.catalog.jobs import latest_queries
from lineage_backend.lineage.graph import Graph
from lineage_backend.naming.names import JobName
from lineage_backend.naming.tables import folded_parts
from lineage_backend.projection.sql_parser import meanings
from lineage_backend.sql.meaning import MeaningQuestion
from lineage_backend.store.connection.generations import View

_NOT_KNOWN = ["its filters are not known"]


def filters_in(view: View, graph: Graph) -> list[list[str]]:
    """Return those of each edge, from the latest SQL of its jobs."""
    tables, rules = {node.key: node.dataset for node in graph.nodes}, view.ids.rules
    steps = [
        [
            (JobName(job.namespace, job.name), table)
            for job in edge.details.jobs
            for table in filter(
                None, [*map(rules.dataset_of_key, edge.details.via), tables[edge.target]]
            )
        ]
        for edge in graph.edges
    ]
    queries = latest_queries(view, {step for each in steps for step in each})
    asked = {
        step: MeaningQuestion(query.text, query.dialect, folded_parts(step[1]), {})
        for step, query in queries.items()
    }
    found = dict(zip(asked, meanings(view.guard.watching(asked.values())), strict=True))
    texts = {step: each.filters if each else _NOT_KNOWN for step, each in found.items()}
    return [sorted({text for step in each for text in texts.get(step, ())}) for each in steps]
