"""A manifest's nodes as OpenLineage's jobs and datasets.

A model's job has the name that `dbt-ol` gives it, so the two are one job.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from lineage_backend.naming.dashboards import dashboard_name, semantic_namespace
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import DASHBOARD, DBT_SNAPSHOT, SNAPSHOT_COLUMNS, names_in
from lineage_backend.sql.dialects import dialect_of, quoted
from ..sql_events import Json, SqlOrigin, facet, sql_facets
from .manifest import SEMANTIC, CatalogColumn, Described, Manifest, Node, package_of
from .semantic import FOLDERS, SemanticLayer

_PART = r"""(?:"[^"\n]++"|`[^`\n]++`|\[[^\]\n]++\]|[\w$]++)"""
_DOTTED_NAME = re.compile(rf"{_PART}(?:\.{_PART})+")


class Definitions:
    """`names` has the parts of the tables' names, where those are not to be the manifest's own."""

    def __init__(
        self, manifest: Manifest, origin: SqlOrigin, names: Mapping[str, tuple[str, ...]]
    ) -> None:
        self.manifest, self._names = manifest, names
        self.origin = origin._replace(dialect=origin.dialect or manifest.metadata.adapter_type)
        self.quoted = partial(
            quoted, dialect=(dialect := dialect_of(self.origin.dialect, None, []))
        )
        self._semantic = SemanticLayer(manifest, dialect, self.relation)
        spellings = (
            (node.relation_name, self.relation(key))
            for key, node in manifest.tables.items()
            if key in names
        )
        self._respelled = {given: there for given, there in spellings if given and given != there}
        self._exposures = defaultdict(list)
        for key, each in manifest.of_kind("exposure").items():
            for source in manifest.tables_behind(key):
                shown = {"unique_id": key, "name": each.name, "type": each.type, "url": each.url}
                self._exposures[source].append(shown)

    def parts(self, key: str) -> tuple[str, ...]:
        return self._names.get(key) or self.manifest.nodes[key].parts

    def dataset(self, key: str) -> DatasetName:
        node = self.manifest.nodes[key]
        if node.resource_type == "exposure":
            return dashboard_name("dbt", package_of(key), "exposures", node.name)
        if node.resource_type in SEMANTIC:
            name = f"{FOLDERS[node.resource_type]}.{node.name}"
            return DatasetName(semantic_namespace(self.manifest.project), name)
        return DatasetName(self.origin.namespace, ".".join(self.parts(key)))

    def relation(self, key: str) -> str:
        """Spell a table's name with the quotes that dbt gives it."""
        given, parts = self.manifest.nodes[key].relation_name or "", self.parts(key)
        if parts == self.manifest.nodes[key].parts and given:
            return given
        right = {'"': '"', "`": "`", "[": "]"}.get(given[:1], "")
        left = given[: len(right)]
        return ".".join(f"{left}{each}{right}" for each in parts)

    def respelled(self, sql: str) -> str:
        return (
            _DOTTED_NAME.sub(lambda name: self._respelled.get(name[0], name[0]), sql)
            if self._respelled
            else sql
        )

    def job_name(self, key: str) -> Json:
        kind, _, rest = key.partition(".")
        is_table = self.manifest.nodes[key].schema and kind != "test"
        name = (
            ".".join([*self.parts(key)[:-1], key if kind == "source" else rest])
            if is_table
            else key
        )
        return {
            "namespace": self.origin.job_namespace or "dbt",
            "name": name + ".snapshot" * (kind == "snapshot"),
        }

    def job(self, key: str, sql: str | None) -> Json:
        """Return the `job`, the `inputs` and the `outputs` of its event."""
        node, origin, reads = (
            self.manifest.nodes[key],
            self.origin,
            self.manifest.tables_behind(key),
        )
        facets = {"jobType": job_type(node.resource_type), **self._ownership(node)}
        if node.resource_type in SEMANTIC:
            sql, reads = self._semantic.query(key), sorted(self._semantic.reads)
            is_of_tables = node.resource_type == "semantic_model"
            namespace = origin.namespace if is_of_tables else self.dataset(key).namespace
            facets |= sql_facets(sql, SqlOrigin(namespace, origin.dialect))
        elif sql:
            *_, database, schema = None, None, *self.parts(key)[:-1]
            facets |= sql_facets(
                self.respelled(sql), origin._replace(database=database, schema=schema)
            )
        if node.resource_type == "snapshot":
            facets[DBT_SNAPSHOT.name] = facet(columns=_snapshot_columns(node))
        inputs = [self.dataset(each)._asdict() for each in reads]
        return {
            "job": self.job_name(key) | {"facets": facets},
            "inputs": inputs,
            "outputs": [self.dataset(key)._asdict()],
        }

    def described(self, key: str) -> Json:
        """What is empty is sent too, so that it takes the place of what an earlier load said."""
        node = self.manifest.nodes[key]
        documented = {column.name.lower(): column for column in node.columns.values()}
        # Types would make the documented columns pass for all of them.
        columns = self.manifest.catalog_columns(key) or [
            CatalogColumn(e.name) for e in documented.values()
        ]
        fields = [
            {
                "name": each.name,
                "type": each.type,
                "description": (own and own.description) or each.comment,
            }
            for each in columns
            for own in [documented.get(each.name.lower())]
        ]
        tags = [*_tags(node, None), *(t for c in documented.values() for t in _tags(c, c.name))]
        is_virtual = node.resource_type in (*SEMANTIC, "exposure")
        facets = {
            "dbt_model": facet(
                config={"materialized": "view" if is_virtual else node.materialized}
            ),
            "dbt_exposures": facet(exposures=self._exposures[key]),
            "documentation": facet(description=node.description or None),
            "tags": facet(tags=tags),
            **self._ownership(node),
            **({"schema": facet(fields=fields)} if fields else {}),
            **(self._of_exposure(key) if node.resource_type == "exposure" else {}),
        }
        return self.dataset(key)._asdict() | {"facets": facets}

    def _of_exposure(self, key: str) -> Json:
        """It shows all of a metric. Of a table, nothing says which columns."""
        node, nodes = self.manifest.nodes[key], self.manifest.nodes
        metrics = (
            each
            for each in self.manifest.tables_behind(key)
            if nodes[each].resource_type == "metric"
        )
        fields = {
            nodes[e].name: {"inputFields": [self.dataset(e)._asdict() | {"field": nodes[e].name}]}
            for e in metrics
        }
        own = {DASHBOARD.name: facet(title=node.label or node.name, url=node.url)}
        return own | ({"columnLineage": facet(fields=fields)} if fields else {})

    def _ownership(self, node: Node) -> Json:
        person = node.owner or self.manifest.group_owners.get(
            node.group or node.setting("group"), {}
        )
        names = names_in(node.all_meta.get("owner")) or names_in(person.get("email"))
        return {
            "ownership": facet(
                owners=[{"name": n} for n in names or filter(None, [person.get("name")])]
            )
        }


def job_type(kind: str) -> Json:
    return facet(processingType="BATCH", integration="DBT", jobType=kind.upper())


def _snapshot_columns(node: Node) -> list[str]:
    names = node.setting("snapshot_meta_column_names") or {}
    more = ["dbt_is_deleted"] * (node.setting("hard_deletes") == "new_record")
    return [names.get(each) or each for each in (*SNAPSHOT_COLUMNS, *more)]


def _tags(described: Described, column: str | None) -> Iterator[Json]:
    names = names_in(described.tags) + names_in(described.setting("tags"))
    for key, value in (dict.fromkeys(names, "true") | described.all_meta).items():
        text = value if isinstance(value, str) else json.dumps(value)
        yield {"key": key, "value": text, **({"field": column} if column else {})}
