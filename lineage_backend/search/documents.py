"""Each kind of resource as search sees it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import asdict

from lineage_backend.amundsen.resources import Resource
from lineage_backend.catalog import loaded_resources, shapes
from lineage_backend.catalog.annotations import Annotations
from lineage_backend.catalog.dashboards import dashboards_with_keys
from lineage_backend.catalog.features import feature_summary
from lineage_backend.catalog.tables import Table, tables_with_keys
from lineage_backend.catalog.users import known_users
from lineage_backend.naming.keys import unescaped
from lineage_backend.store import loaded
from lineage_backend.store.generations import View
from lineage_backend.store.ids import resource_id


class Searchable(NamedTuple):
    """`names` has its own name first. `parts` are the texts that can be highlighted."""

    key: str
    names: list[str]
    place: list[str]
    parts: dict[str, list[str]]
    facets: dict[str, list[str]]
    notes: Annotations
    result: dict[str, object]
    part_badges: frozenset[tuple[str, str]] = frozenset()
    hidden_since: int | None = None


def searchables(view: View, label: str, keys: Iterable[str]) -> list[Searchable]:
    """Return those that exist, in the order asked."""
    wanted = list(keys)
    return _MAKERS[label](view, wanted) if wanted else []


def _tables(view: View, keys: list[str]) -> list[Searchable]:
    tables = tables_with_keys(view, keys)
    schemas = {
        t.id: Resource("Description", f"{t.key.rpartition('/')[0]}/_description") for t in tables
    }
    nodes = loaded.nodes(view.runner, map(resource_id, schemas.values()))
    texts = {i: node.properties.text("description") for i, node in nodes.items()}
    return [_table(table, texts.get(resource_id(schemas[table.id]))) for table in tables]


def _table(table: Table, schema_description: str | None) -> Searchable:
    plain = {part: unescaped(text) for part, text in table.parts._asdict().items()}
    columns = [column.name for column in table.columns]
    others = sorted(table.events.profile.other_names) if table.events else []
    return Searchable(
        key=table.key,
        names=[plain["table"], f"{plain['schema']}.{plain['table']}", table.name.name, table.key],
        place=[*plain.values(), *table.name, table.key, *(other.name for other in others)],
        parts={
            "columns": columns,
            "column_descriptions": [text for c in table.columns if (text := c.notes.description)],
        },
        facets={part: [text, getattr(table.parts, part)] for part, text in plain.items()}
        | {"column": columns},
        notes=table.notes,
        result=asdict(table.summary)
        | {
            "table": table.parts.table,
            "column": columns,
            "schema_description": schema_description,
            "last_updated_timestamp": table.last_updated,
            "badges": shapes.badges_of(table.notes.badges),
        },
        part_badges=frozenset(badge for c in table.columns for badge in c.notes.badges.items()),
        hidden_since=table.hidden_since,
    )


def _dashboards(view: View, keys: list[str]) -> list[Searchable]:
    return [
        Searchable(
            key=summary.uri,
            names=[summary.name, summary.uri],
            place=[summary.group_name, summary.uri],
            parts=parts,
            facets={f: [getattr(summary, f)] for f in ("name", "group_name", "product")} | parts,
            notes=each.notes,
            result=asdict(summary) | parts,
        )
        for each in dashboards_with_keys(view, keys)
        for summary in [each.summary]
        for parts in [{"chart_names": summary.chart_names, "query_names": each.query_names}]
    ]


def _users(view: View, keys: list[str]) -> list[Searchable]:
    """As in Amundsen's own index, a user who has left is not found."""
    return [
        Searchable(
            key=key,
            names=[user.display_name or key, key, user.email or key],
            place=[
                key,
                *filter(None, (user.email, user.full_name, user.team_name, user.role_name)),
            ],
            parts={},
            facets={field: [getattr(user, field) or ""] for field in FILTERS["User"]},
            notes=Annotations(),
            result=asdict(user),
        )
        for key, user in known_users(view, keys).items()
        if user.is_active
    ]


def _features(view: View, keys: list[str]) -> list[Searchable]:
    def document(feature: loaded_resources.LoadedResource) -> Searchable:
        summary = feature_summary(feature)
        summary["feature_name"] = summary["name"]
        facets = {f: [str(summary[f] or "")] for f in FILTERS["Feature"] if f not in _OF_NOTES}
        place = [text for texts in facets.values() for text in texts]
        names = [str(summary["name"]), feature.node.key]
        return Searchable(feature.node.key, names, place, {}, facets, feature.notes, summary)

    return [
        document(feature) for feature in loaded_resources.resources_with_keys(view, "Feature", keys)
    ]


_OF_NOTES = ("key", "tag", "badges")
# The fields that each kind can be filtered by.
FILTERS = {
    "Table": (*_OF_NOTES, "database", "cluster", "schema", "table", "column"),
    "Dashboard": (*_OF_NOTES, "name", "group_name", "product", "chart_names", "query_names"),
    "User": ("email", "full_name", "first_name", "last_name", "team_name"),
    "Feature": (*_OF_NOTES, "name", "feature_group", "entity", "status", "version"),
}
_MAKERS: dict[str, Callable[[View, list[str]], list[Searchable]]] = {
    "Table": _tables,
    "Dashboard": _dashboards,
    "User": _users,
    "Feature": _features,
}
