"""All that the frontend shows of one table."""

import re
from urllib.parse import urlsplit

from lineage_backend.amundsen.resources import linked
from lineage_backend.api.amundsen.table_columns import shown_columns
from lineage_backend.catalog import shapes
from lineage_backend.catalog.annotations import programmatic_descriptions
from lineage_backend.catalog.datasets import Dataset
from lineage_backend.catalog.facets import Description, FacetLoader
from lineage_backend.catalog.shapes import Application, ProgrammaticDescription
from lineage_backend.catalog.sql_usage import common_filters, common_joins
from lineage_backend.catalog.tables import Table, table_called
from lineage_backend.catalog.users import users_called
from lineage_backend.core.times import format_time
from lineage_backend.naming.names import JobName
from lineage_backend.openlineage.descriptive_facets import Statistics
from lineage_backend.store import lookup, summaries
from lineage_backend.store.generations import View
from lineage_backend.store.lookup import JobStatus

_JOBS_OF_A_KIND = 50
_WEB_ADDRESS = re.compile(r"https?://[\w.-]+(:\d+)?(/|$)")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&~|!#]")


def table_page(view: View, key: str) -> dict[str, object]:
    table = table_called(view, key)
    notes, jobs = table.notes, _jobs(view, table)
    readers = notes.top_readers
    users = users_called(view, [*notes.owners, *readers])
    apps = sorted([*jobs, *_loaded_apps(table)], key=lambda app: app.kind != "Producing")
    stated = [_from_events(view, table.events)] if table.events else []
    is_view = table.node.properties.flag("is_view") if table.node else None
    return {
        "key": table.key,
        **dict(zip(("database", "cluster", "schema", "name"), table.parts, strict=True)),
        "description": notes.description,
        "tags": shapes.tags_of(notes.shown_tags),
        "badges": shapes.badges_of(notes.badges),
        "owners": [users[owner] for owner in sorted(notes.owners)],
        "table_readers": [{"user": users[r], "read_count": notes.reads[r]} for r in readers],
        "columns": shown_columns(view, table),
        "watermarks": _watermarks(table),
        "table_writer": next((app for app in apps if app.kind == "Producing"), None),
        "table_apps": apps,
        "resource_reports": _reports(table),
        "last_updated_timestamp": table.last_updated,
        "source": _source(table, jobs),
        "is_view": bool(table.events and table.events.about.is_view)
        if is_view is None
        else is_view,
        "programmatic_descriptions": programmatic_descriptions(table.links) + stated,
        "common_joins": common_joins(view, table),
        "common_filters": common_filters(view, table),
    }


def _jobs(view: View, table: Table) -> list[Application]:
    """List the jobs that write the table, then those that only read it; the latest to run first."""

    def latest(jobs: list[JobStatus]) -> list[JobStatus]:
        return sorted(jobs, key=lambda job: -(job.time or 0))[:_JOBS_OF_A_KIND]

    readers, writers = lookup.readers_and_writers(view, table.id)
    kinds = dict.fromkeys(latest(writers), "Producing")
    kinds |= dict.fromkeys(latest(sorted(set(readers) - set(writers))), "Consuming")
    loader = FacetLoader(view)
    known = summaries.read_summaries(view, jobs=[JobName(*job[:2]) for job in kinds]).jobs
    code = {
        name: loader.describe(job.facets, only=["sourceCodeLocation"])
        for name, job in known.items()
    }
    loader.load()
    return [
        _application(job, kind, code.get(JobName(*job[:2]), Description()).location)
        for job, kind in kinds.items()
    ]


def _application(job: JobStatus, kind: str, url: str | None) -> Application:
    ran = f"Last run: {job.state} at {format_time(job.time)}" if job.time is not None else None
    # The frontend makes a link of it, and `javascript:` would run.
    link = url if url and _WEB_ADDRESS.match(url) else None
    return Application(f"{job.namespace}/{job.name}", job.name, kind, ran, link)


def _loaded_apps(table: Table) -> list[Application]:
    apps: dict[str, Application] = {}
    for link_type, kind in (("DERIVED_FROM", "Producing"), ("CONSUMED_BY", "Consuming")):
        for node in linked(table.links, link_type, "Application"):
            app_id, name, text, url = map(
                node.properties.text, ("id", "name", "description", "application_url")
            )
            apps.setdefault(node.id, Application(app_id or node.key, name or "", kind, text, url))
    return list(apps.values())


def _source(table: Table, jobs: list[Application]) -> dict[str, str] | None:
    for node in linked(table.links, "SOURCE"):
        if source := node.properties.text("source"):
            return {"source_type": node.properties.text("source_type") or "", "source": source}
    for job in jobs:
        if job.kind == "Producing" and (url := job.application_url):
            host = urlsplit(url).hostname or ""
            return {"source_type": "github" if "github" in host else host, "source": url}
    return None


def _watermarks(table: Table) -> list[dict[str, str | None]]:
    fields = ("partition_key", "partition_value", "create_time")
    marks = [
        {"watermark_type": node.key.rstrip("/").rpartition("/")[2]}
        | {field: node.properties.text(field) for field in fields}
        for node in linked(table.links, "WATERMARK")
    ]
    # The frontend fails the whole page on watermarks that lack the high one.
    return marks if any(mark["watermark_type"] == "high_watermark" for mark in marks) else []


def _reports(table: Table) -> list[dict[str, str]]:
    said = (node.properties for node in linked(table.links, "HAS_REPORT"))
    reports = sorted((name, each.text("url") or "") for each in said if (name := each.text("name")))
    return [{"name": name, "url": url} for name, url in reports]


def _from_events(view: View, dataset: Dataset) -> ProgrammaticDescription:
    """Amundsen has no field for a table's own name, counts or checks."""
    counts = _latest_counts(view, dataset)
    checks = dataset.about.assertions
    failed = [f"{c.assertion} {c.column or ''}".strip() for c in checks if c.success is False]
    facts = {
        "Name": dataset.name.name,
        "Namespace": dataset.name.namespace,
        "Also known as": ", ".join(" ".join(o) for o in sorted(dataset.profile.other_names)),
        "Rows": "" if counts.row_count is None else f"{counts.row_count:,}",
        "Bytes": "" if counts.size is None else f"{counts.size:,}",
        "Checks passed": f"{sum(bool(c.success) for c in checks)} of {len(checks)}"
        if checks
        else "",
        "Checks failed": ", ".join(failed),
    }
    lines = (f"- {label}: {_as_text(value)}" for label, value in facts.items() if value)
    return ProgrammaticDescription("OpenLineage", "\n".join(lines))


def _latest_counts(view: View, dataset: Dataset) -> Statistics:
    """Take those of the latest write, or else those that a reader reported."""
    loader = FacetLoader(view)
    written = loader.describe(dataset.latest_write)
    loader.load()
    return dataset.about.statistics if written.statistics == Statistics() else written.statistics


def _as_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
