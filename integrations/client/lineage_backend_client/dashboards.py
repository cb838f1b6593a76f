"""A dashboard of any tool, as events. It is a dataset, and each chart is a job that fills it."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from msgspec import Meta, Struct

Json = dict[str, Any]
_Text = Annotated[str, Meta(pattern=r"\S")]
_PRODUCER = "urn:lineage-backend:dashboards"
_SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs"
# A dot or a slash parts a name. The signs that take their places look the same.
_LOOK_ALIKES = str.maketrans("./", "\u2024\u2215")
OF_DASHBOARDS = "_dashboard://"


class Chart(Struct, frozen=True, forbid_unknown_fields=True):
    """Its `sql` runs in the `namespace`. With a `doubt`, that may not be all that it reads."""

    title: _Text
    sql: _Text
    namespace: _Text
    database: str | None = None
    schema: str | None = None
    dialect: str | None = None
    doubt: str = ""


class Dashboard(Struct, frozen=True, forbid_unknown_fields=True):
    """`group` is its folder. `views` are those of the last 30 days, if the tool tells."""

    title: _Text
    charts: list[Chart] = []
    url: str | None = None
    owners: list[str] = []
    description: str | None = None
    group: _Text = "dashboards"
    views: Annotated[int, Meta(ge=0)] | None = None


def dashboard_namespace(tool: str, site: str) -> str:
    return f"{tool}{OF_DASHBOARDS}{site}".lower()


def as_part(title: str) -> str:
    return " ".join(title.translate(_LOOK_ALIKES).split())


def as_title(part: str) -> str:
    return part.translate({sign: own for own, sign in _LOOK_ALIKES.items()})


def distinct(names: Iterable[str]) -> Iterator[str]:
    """Number those that come again."""
    seen: dict[str, int] = {}
    for name in names:
        count = seen[name.lower()] = seen.get(name.lower(), 0) + 1
        yield name if count == 1 else f"{name} ({count})"


def with_names(dashboards: Iterable[Dashboard]) -> list[tuple[str, Dashboard]]:
    listed = list(dashboards)
    names = distinct(f"{as_part(each.group)}.{as_part(each.title)}" for each in listed)
    return list(zip(names, listed, strict=True))


def facets_of(dashboard: Dashboard) -> Json:
    own = _facet(title=dashboard.title, url=dashboard.url, views=dashboard.views)
    return {
        "lineageBackend_dashboard": own,
        "datasetType": _facet(datasetType="VIEW"),
        "documentation": _facet(description=dashboard.description),
        "ownership": _facet(owners=[{"name": name} for name in dashboard.owners]),
    }


def jobs_of(namespace: str, name: str, dashboard: Dashboard) -> Iterator[Json]:
    """Sent with one time, they take the place of all its earlier charts."""
    charts = dashboard.charts or [Chart("no charts", "select 1 as nothing", namespace)]
    for title, chart in zip(distinct(as_part(each.title) for each in charts), charts, strict=True):
        place = _facet(namespace=chart.namespace, database=chart.database, schema=chart.schema)
        facets = {
            "sql": _facet(query=chart.sql, dialect=chart.dialect),
            "lineageBackend_sqlDefaults": place,
            "lineageBackend_chart": _facet(title=title, doubt=chart.doubt),
        }
        job = {"namespace": namespace, "name": f"{name}.{title}", "facets": facets}
        yield {"job": job, "outputs": [{"namespace": namespace, "name": name}]}


def events_of(tool: str, site: str, dashboards: Iterable[Dashboard], time: str) -> Iterator[Json]:
    namespace, header = dashboard_namespace(tool, site), {"eventTime": time, "producer": _PRODUCER}
    for name, each in with_names(dashboards):
        dataset = {"namespace": namespace, "name": name, "facets": facets_of(each)}
        yield header | {"schemaURL": f"{_SPEC}/DatasetEvent", "dataset": dataset}
        for job in jobs_of(namespace, name, each):
            yield header | {"schemaURL": f"{_SPEC}/JobEvent", **job}


def _facet(**fields: object) -> Json:
    given = {name: value for name, value in fields.items() if value is not None}
    return {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}/BaseFacet", **given}
