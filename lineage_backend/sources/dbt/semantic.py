"""Writes dbt's semantic models, metrics and saved queries as the SELECTs that they stand for."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from lineage_backend.naming.dashboards import METRICS
from lineage_backend.sql.dialects import quoted
from ..sql_events import Json
from .manifest import Manifest, Node

FOLDERS = {"semantic_model": "semantic_models", "metric": METRICS, "saved_query": "saved_queries"}
_REFERENCE = re.compile(
    r"""(?:\{\{\s*)?\b(Dimension|TimeDimension|Entity|Metric)\(\s*(?:name\s*=\s*)?['"](\w+)['"][^{}]*(?:\}\})?"""
)
_AGGREGATES = {
    "average": "avg({})",
    "count_distinct": "count(distinct {})",
    "sum_boolean": "count_if({})",
}


class SemanticLayer:
    """`relation_of` spells a model's table. `reads` has the ids that the last query has named."""

    def __init__(self, manifest: Manifest, dialect: str, relation_of: Callable[[str], str]) -> None:
        self._manifest, self._relation_of = manifest, relation_of
        self._named = partial(quoted, dialect=dialect)
        self._models = manifest.of_kind("semantic_model")
        self._metrics = {node.name: key for key, node in manifest.of_kind("metric").items()}
        self._fields = {key: _fields(node) for key, node in self._models.items()}
        self.reads: set[str] = set()

    def query(self, key: str) -> str:
        node, self.reads = self._manifest.nodes[key], set()
        if node.resource_type == "semantic_model":
            self.reads.update(tables := self._manifest.tables_behind(key))
            listed = (
                f"{each.get('expr') or name} as {self._named(name)}"
                for name, each in self._fields[key].items()
            )
            return (
                f"select {', '.join(listed) or 1} from {', '.join(map(self._relation_of, tables))}"
            )
        if node.resource_type == "metric":
            return self._metric(node)
        asked = node.query_params or {}
        listed = (
            f"{self._value(name, None)} as {self._named(name)}"
            for name in asked.get("metrics") or ()
        )
        groups = [f"{self._filled(each, None)} is not null" for each in asked.get("group_by") or ()]
        return (
            f"select {', '.join(listed) or 1}{self._where(None, asked.get('where'), more=groups)}"
        )

    def _metric(self, node: Node) -> str:
        given, name = node.type_params or {}, self._named(node.name)
        inputs = [
            *(given.get("metrics") or ()),
            *filter(None, map(given.get, ("numerator", "denominator"))),
        ]
        if inputs:
            names = [self._named(each.get("alias") or each["name"]) for each in inputs]
            values = (
                f"(select {self._value(e['name'], None)}{self._where(None, e.get('filter'))})"
                for e in inputs
            )
            listed = ", ".join(
                f"{value} as {own}" for value, own in zip(values, names, strict=True)
            )
            expression = given.get("expr") or " / ".join(names)
            return (
                f"select {expression} as {name} from (select {listed}) as "
                f"inputs{self._where(None, node.filter)}"
            )
        parts = list(self._measured(node))
        if len(parts) == 1:
            return f"select {parts[0][0]} as {name} {parts[0][1]}"
        return f"select {' / '.join(f'(select {a} {b})' for a, b in parts) or 'null'} as {name}"

    def _measured(self, node: Node) -> Iterator[tuple[str, str]]:
        """Yield each measure's aggregate, and the rest of its SELECT."""
        given = node.type_params or {}
        for measure in given.get("input_measures") or filter(None, [given.get("measure")]):
            if key := self._model_with(measure["name"], None):
                kind = str(self._fields[key][measure["name"]].get("agg") or "sum")
                value = _AGGREGATES.get(kind, f"{kind}({{}})").format(self._named(measure["name"]))
                where = self._where(key, node.filter, measure.get("filter"))
                yield value, f"from {self._table(key)}{where}"

    def _where(self, model: str | None, *filters: Any, more: Any = ()) -> str:
        texts = (
            each["where_sql_template"]
            for own in filters
            if own
            for each in own.get("where_filters", ())
        )
        conditions = [*(f"({self._filled(each, model)})" for each in texts), *more]
        return f" where {' and '.join(conditions)}" if conditions else ""

    def _filled(self, template: str, model: str | None) -> str:
        return _REFERENCE.sub(
            lambda found: self._value(found[2], model, is_metric=found[1] == "Metric"), template
        )

    def _value(self, name: str, model: str | None, *, is_metric: bool = True) -> str:
        """A dimension is named `entity__dimension`, and may have a grain after that."""
        if is_metric and name in self._metrics:
            return f"(select {self._named(name)} from {self._table(self._metrics[name])})"
        if name.startswith("metric_time"):
            name = (
                (self._models[model].defaults or {}).get("agg_time_dimension") or ""
                if model
                else ""
            )
        parts = name.split("__")
        for place in reversed(range(len(parts))):
            if key := self._model_with(parts[place], model, parts[place - 1] if place else None):
                own = self._named(parts[place])
                return own if key == model else f"(select max({own}) from {self._table(key)})"
        return "null"

    def _model_with(self, field: str, near: str | None, entity: str | None = None) -> str | None:
        def rank(key: str) -> tuple[bool, bool]:
            kind = self._fields[key].get(entity or "", {}).get("type")
            return kind in ("primary", "unique", "natural"), key == near

        return max(
            (key for key, own in self._fields.items() if field in own), key=rank, default=None
        )

    def _table(self, key: str) -> str:
        self.reads.add(key)
        node = self._manifest.nodes[key]
        return f"{FOLDERS[node.resource_type]}.{self._named(node.name)}"


def _fields(model: Node) -> dict[str, Json]:
    listed = (
        each for some in (model.measures, model.dimensions, model.entities) for each in some or ()
    )
    return {each["name"]: each for each in listed}
