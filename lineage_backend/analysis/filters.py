"""The conditions by which each job on a column's way picks its rows."""

from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.lineage.graph import Graph
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.naming.tables import folded_parts
from lineage_backend.openlineage.facets import JOB_TYPE, SQL, SQL_DEFAULTS, query_of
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
    every = {step for each in steps for step in each}
    jobs = brief_jobs(view, {job for job, _ in every}, only=[SQL, SQL_DEFAULTS, JOB_TYPE])
    asked: dict[tuple[JobName, DatasetName], MeaningQuestion] = {}
    for job, table in sorted(each for each in every if each[0] in jobs):
        if query := query_of(jobs[job].facets, None, [table.namespace]):
            asked[job, table] = MeaningQuestion(query.text, query.dialect, folded_parts(table), {})
    found = dict(zip(asked, meanings(view.guard.watching(asked.values())), strict=True))
    texts = {step: each.filters if each else _NOT_KNOWN for step, each in found.items()}
    return [sorted({text for step in each for text in texts.get(step, ())}) for each in steps]
