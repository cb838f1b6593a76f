"""How much column lineage there is, and what changed SQL would break."""

from collections.abc import Sequence

from flask import request
from marshmallow import Schema

from lineage_backend.analysis.changes.check import check_sql
from lineage_backend.analysis.impact.sql_coverage import DEFAULT_LIMIT, coverage_of
from lineage_backend.catalog.dbt_projects import dbt_project
from lineage_backend.catalog.sql_files import loaded_jobs
from lineage_backend.core.errors import TooLarge
from lineage_backend.core.limits import set_by
from lineage_backend.core.roles import Role
from lineage_backend.openlineage.documents import array_documents
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.parse import parse_event
from lineage_backend_client.replies.sql import Coverage, DbtProject, LoadedJobs, SqlCheck
from ..arguments import filled_text, filled_texts, limit_field, time_field
from ..body import received_body
from ..middleware.access import needs
from ..routes import Routes
from ..service import service

routes = Routes("SQL", "docs/guides/sql.md", "/api/v1/sql", warns=True)


class CoverageArguments(Schema):
    namespace = filled_text("Only the jobs of this namespace.")
    source = filled_text("With `namespace`: only the jobs of this source's files.")
    limit = limit_field(DEFAULT_LIMIT)


class FilesArguments(Schema):
    namespace = filled_text("The jobs' namespace.", required=True)
    source = filled_text("As in their `lineageBackend_sqlFile` facet.", required=True)


class ProjectArguments(Schema):
    project = filled_text("Its name.", required=True)
    invocation = filled_text("With `ended`: the id of one run of dbt, whose runs are looked for.")
    ended = time_field("When that ended.")


class CheckArguments(Schema):
    tag = filled_texts("Also list the tables that would newly get values with this tag.")


@routes.endpoint("/coverage", query=CoverageArguments)
def get_coverage(limit: int, namespace: str | None = None, source: str | None = None) -> Coverage:
    """Count the jobs with full column lineage, and list what is missing from the others."""
    return service().ask(coverage_of, namespace, source, limit)


@routes.endpoint("/files", query=FilesArguments)
def get_files(namespace: str, source: str) -> LoadedJobs:
    """List the jobs that `load` has made of one repository's `.sql` files."""
    return service().ask(loaded_jobs, namespace, source)


@routes.endpoint("/dbt-project", query=ProjectArguments)
def get_dbt_project(project: str, ended: int | None, invocation: str | None = None) -> DbtProject:
    """List the jobs of a dbt project, and what `load` has saved of its manifest."""
    return service().ask(dbt_project, project, invocation, ended)


@routes.endpoint("/check", methods=["POST"], query=CheckArguments)
@needs(Role.READ)
def check(tag: Sequence[str] = ()) -> SqlCheck:
    """Take an array of events with SQL, and list what it would break and change. Store nothing."""
    limits, events = service().limits, list[Event]()
    with received_body() as body:
        for document in array_documents(body):
            if len(events) == (most := limits.batch_events):
                raise TooLarge(f"body: more than {most:,} events; {set_by('batch_events')}")
            events.append(parse_event(document, limits))
    return service().ask(check_sql, events, tag, service().public_url or request.url_root)
