"""The dashboards of a LookML project, each element as the SQL that Looker would run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lineage_backend.sql.dialects import dialect_of
from lineage_backend_client.dashboards import Chart, Dashboard
from ..source import SourceEvent
from ..sql_events import Json, SqlOrigin
from .lookml_files import Project
from .lookml_queries import Query
from .sites import Site

_FIELD = re.compile(r"\$\{(\w+\.\w+)\}")


def site_of(folder: Path, name: str, origin: SqlOrigin) -> Site:
    project = Project(folder)
    site = Site("looker", name, [], project.faults, is_whole=True)
    for key in dict.fromkeys(each["dashboard"] for each in project.dashboards):
        try:
            own = project.dashboard(key) or {}
            if own.get("extension") != "required":
                charts = list(_charts(project, own, origin))
                title = str(own.get("title") or key)
                site.dashboards.append(
                    Dashboard(title, charts, description=own.get("description") or None)
                )
        except (AttributeError, LookupError, TypeError, RecursionError) as error:
            said = f"the dashboard {key} is not as Looker writes one: {error!r}"
            site.faults.append(SourceEvent(len(site.faults) + 1, 1, "", said))
    return site


def _charts(project: Project, dashboard: Json, origin: SqlOrigin) -> Iterator[Chart]:
    dialect = dialect_of(origin.dialect, None, [origin.namespace])
    elements = [
        (str(e.get("title") or e.get("name")), q)
        for e in dashboard.get("elements") or ()
        for q in _queries(e)
    ]
    filters = (each for each in dashboard.get("filters") or () if each.get("field"))
    elements += (
        (f"Filter {each.get('title') or each['name']}", each | {"fields": [each["field"]]})
        for each in filters
    )
    for title, element in (each for each in elements if each[1].get("explore")):
        query = Query(project, str(element.get("model") or ""), element["explore"], dialect)
        sql = query.sql(
            {name.replace(".", " "): name for name in _shown(element)}, _filters(element)
        )
        place = origin.namespace, origin.database, origin.schema
        yield Chart(title, sql, *place, dialect or None, next(iter(query.doubts), ""))


def _queries(element: Json) -> list[Json]:
    """Each query of a merged result listens to filters of its own."""
    merged, listens = element.get("merged_queries"), element.get("listen") or []
    if not merged:
        return [element]
    return [each | {"listen": listens[n] if listens[n:] else None} for n, each in enumerate(merged)]


def _shown(element: Json) -> list[str]:
    """A custom field has no view in its name, and stands for the fields that it is made of."""
    listed = (
        e
        for key in ("fields", "dimensions", "measures", "pivots", "sorts")
        for e in _list(element.get(key))
    )
    # Looker sorts a tier by a hidden field with this ending.
    names = [str(each).split()[0].removesuffix("__sort_") for each in listed if str(each).strip()]
    for custom in _list(element.get("dynamic_fields")):
        if "table_calculation" not in custom and {
            custom.get("measure"),
            custom.get("dimension"),
        } & set(names):
            names += [
                custom.get("based_on") or "",
                *_FIELD.findall(json.dumps(custom)),
                *(custom.get("filters") or ()),
            ]
    return [name for name in dict.fromkeys(names) if "." in name]


def _filters(element: Json) -> dict[str, Any]:
    listened = dict.fromkeys((element.get("listen") or {}).values())
    in_expression = dict.fromkeys(_FIELD.findall(element.get("filter_expression") or ""))
    every = listened | in_expression | dict(element.get("filters") or {})
    return {name: value for name, value in every.items() if name and "." in name}


def _list(value: Any) -> list[Any]:
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, list) else [value] if value else []
