"""Writes a query on a LookML explore as SQL, with only the joins that it needs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lineage_backend.sql.dialects import quoted
from ..sql_events import Json
from .lookml_files import FIELD_KINDS, Project

_REFERENCE = re.compile(r"\$\{\s*([\w.]+)\s*\}")
_CONDITION = re.compile(r"\{%-?\s*(?:end|increment|endincrement)?condition\b[^%]*%\}")
_DATE_OF_A_FILTER = re.compile(r"\{%-?\s*date_(?:start|end)\b[^%]*%\}")
_AGGREGATES = {"average": "avg", "count_distinct": "count", "list": "max", "percentile": "max"}
_NO_AGGREGATES = (
    "number",
    "string",
    "yesno",
    "date",
    "running_total",
    "percent_of_total",
    "percent_of_previous",
)
_DEEPEST = 30


class Query:
    """`doubts` say what it could not find. `aliases` are the joins that it has used."""

    def __init__(
        self, project: Project, model: str, explore: str, dialect: str, depth: int = 0
    ) -> None:
        self._project, self._model, self._dialect, self._depth = project, model, dialect, depth
        self._explore = project.explore(model, explore) or {}
        self.doubts, self._aliases = list[str](), set[str]()
        own = self._explore
        self._base = (
            own.get("view_name") or (explore if "from" in own else own.get("first_name")) or explore
        )
        self._joins: dict[str, Json] = {each["name"]: each for each in own.get("joins", ())}
        self._views = {self._base: own.get("from") or self._base}
        self._views |= {name: each.get("from") or name for name, each in self._joins.items()}
        if not own or "lacks" in own:
            self.doubts.append(f"the explore {own.get('lacks', explore)} is not in the project")

    def sql(self, shown: Mapping[str, str], filters: Mapping[str, Any]) -> str:
        """`shown` has each field by its label. A filter's value is in Looker's own syntax."""
        if not self._explore:
            return "select * from {{ explore }}"
        own = self._explore
        always = (
            pair
            for key in ("always_filter", "conditionally_filter")
            for pair in _filters(own.get(key) or {})
        )
        restricted = (
            (each["field"], None) for each in own.get("access_filters", ()) if "field" in each
        )
        listed = [
            f"{self.field(name, self._base)} as {quoted(label, self._dialect)}"
            for label, name in shown.items()
        ]
        conditions = [
            self._condition(n, v, self._base) for n, v in (*filters.items(), *always, *restricted)
        ]
        conditions += (
            f"({self._filled(own[key], self._base)})"
            for key in ("sql_always_where", "sql_always_having")
            if key in own
        )
        self._aliases.update(own.get("always_join", ()))
        groups = [
            self.field(name, self._base) for name in shown.values() if not self._is_measure(name)
        ]
        joins = self._needed_joins()
        if joins and len(groups) < len(shown):
            # Across a join Looker may add up each row once, by its view's primary key.
            measured = {
                name.rpartition(".")[0] or self._base
                for name in shown.values()
                if self._is_measure(name)
            }
            conditions += (
                f"{key} is not null"
                for alias in sorted(measured)
                if self._may_repeat(alias)
                for key in self._keys(alias)
            )
        clauses = {
            "select": ", ".join(listed) or "1",
            "from": "\n".join(
                [f"{self._table(self._views[self._base])} as {self._alias(self._base)}", *joins]
            ),
            "where": " and ".join(conditions),
            "group by": ", ".join(e for e in groups if "null" not in (e, e[1:-1]))
            if len(groups) < len(shown)
            else "",
        }
        return "\n".join(f"{word} {text}" for word, text in clauses.items() if text)

    def field(self, name: str, alias: str, above: tuple[str, ...] = ()) -> str:
        given, _, own = name.rpartition(".")
        alias = given or alias
        if (whole := f"{alias}.{own}") in above or not (found := self._find(alias, own)):
            self.doubts.append(f"the field {whole} is not in the project")
            return "null"
        kind, block = found
        self._aliases.add(alias)
        above = (*above, whole)
        if kind in ("filters", "parameters") and "sql" not in block:
            return "null"
        texts = [*_sql_in(block)] or ([] if kind == "measures" else [f"${{TABLE}}.{block['name']}"])
        values = [self._filled(each, alias, above) for each in texts]
        values += (
            self.field(block[key], alias, above)
            for key in ("list_field", "based_on", "start_location_field", "end_location_field")
            if key in block
        )
        value = (
            values[0] if len(values) == 1 else f"coalesce({', '.join(values)})" if values else "1"
        )
        function = block.get("type", "string").removesuffix("_distinct")
        if kind != "measures" or function in _NO_AGGREGATES or function.startswith("date"):
            return f"({value}\n)"
        if conditions := [self._condition(n, v, alias, above) for n, v in _filters(block)]:
            value = f"case when {' and '.join(conditions)} then {value} end"
        distinct = "distinct " * (block["type"] == "count_distinct")
        return f"{_AGGREGATES.get(function, function)}({distinct}{value}\n)"

    def _find(self, alias: str, name: str) -> tuple[str, Json] | None:
        """A group's fields have a time frame after its name, or an interval before it."""
        view = self._project.view(self._views.get(alias, "")) or {}
        every = [
            (kind, each) for kind in FIELD_KINDS for each in view.get(kind, ()) if "name" in each
        ]
        exact = (
            each for each in every if each[1]["name"] == name and each[0] != "dimension_groups"
        )
        groups = [
            (kind, each)
            for kind, each in every
            if (kind == "dimension_groups" or each.get("type") == "time")
            and (
                f"{name}_".startswith(f"{each['name']}_")
                or (each.get("type") == "duration" and name.endswith(f"_{each['name']}"))
            )
        ]
        return next(exact, None) or max(groups, key=lambda each: len(each[1]["name"]), default=None)

    def _is_measure(self, name: str) -> bool:
        alias, _, own = name.rpartition(".")
        return (self._find(alias or self._base, own) or [""])[0] == "measures"

    def _may_repeat(self, alias: str) -> bool:
        used = (self._joins[each] for each in self._aliases & self._joins.keys())
        return alias != self._base or any(
            each.get("relationship", "").endswith("_to_many") for each in used
        )

    def _keys(self, alias: str) -> list[str]:
        fields = (self._project.view(self._views.get(alias, "")) or {}).get("dimensions", ())
        return [
            self.field(each["name"], alias) for each in fields if each.get("primary_key") == "yes"
        ]

    def _condition(self, name: str, value: Any, alias: str, above: tuple[str, ...] = ()) -> str:
        field = self.field(name, alias, above)
        if value is None or not str(value).strip():
            return f"{field} is not null"
        return f"{field} = '" + re.sub(r"['\\{}]", " ", str(value)) + "'"

    def _needed_joins(self) -> list[str]:
        written: dict[str, str] = {}
        while left := (self._aliases & self._joins.keys()) - written.keys():
            name = min(left)
            written[name] = self._join(name, self._joins[name])
        return [written[name] for name in self._joins if written.get(name)]

    def _join(self, name: str, join: Json) -> str:
        self._aliases.update(join.get("required_joins", ()))
        if "sql" in join:
            return self._filled(join["sql"], name).strip()
        conditions = [
            self._filled(join[key], name) for key in ("sql_on", "sql_where") if key in join
        ]
        if "foreign_key" in join:
            conditions += (
                f"{self.field(join['foreign_key'], self._base)} = {key}" for key in self._keys(name)
            )
        table = (
            self._filled(join["sql_table_name"], name)
            if "sql_table_name" in join
            else self._table(self._views[name])
        )
        return (
            f"left join {table} as {self._alias(name)} on "
            f"{' and '.join(f'({e}{chr(10)})' for e in conditions) or 'true'}"
        )

    def _table(self, name: str, above: tuple[str, ...] = ()) -> str:
        view = self._project.view(name)
        if not view or "lacks" in view or name in above or self._depth > _DEEPEST:
            self.doubts.append(f"the view {(view or {}).get('lacks', name)} is not in the project")
            return "{{ view }}"
        derived = view.get("derived_table") or {}
        if "explore_source" in derived:
            return f"({self._of_explore(derived['explore_source'])})"
        if derived and "sql" not in derived:
            self.doubts.append(f"the view {name} is built by steps of its own")
            return "{{ view }}"
        text = f"({derived['sql']}\n)" if derived else view.get("sql_table_name", name)
        return self._filled(text, name, (*above, name))

    def _of_explore(self, source: Json) -> str:
        inner = Query(self._project, self._model, source["name"], self._dialect, self._depth + 1)
        shown = {
            each["name"]: each.get("field", each["name"]) for each in source.get("columns", ())
        }
        bound = {
            each["to_field"]: None for each in source.get("bind_filters", ()) if "to_field" in each
        }
        sql = inner.sql(shown, dict(_filters(source)) | bound)
        self.doubts += inner.doubts
        more = "".join(
            f", {each['sql']} as {each['name']}"
            for each in source.get("derived_columns", ())
            if "sql" in each
        )
        return f"select *{more} from ({sql}) as explored" if more else sql

    def _filled(self, text: str, alias: str, above: tuple[str, ...] = ()) -> str:
        """Liquid that chooses between texts is left, and the SQL is then not understood."""

        def meant_by(found: re.Match[str]) -> str:
            view, _, name = found[1].rpartition(".")
            if name == "SQL_TABLE_NAME":
                return self._table(
                    self._views.get(view, view) if not self._project.view(view) else view, above
                )
            if name == "TABLE" or (
                not view and name in self._views and not self._find(alias, name)
            ):
                return self._alias(alias if name == "TABLE" else name)
            return self.field(found[1], alias, above)

        plain = _CONDITION.sub(
            lambda found: ")" if "end" in found[0].split("condition")[0] else "(", text
        )
        return _REFERENCE.sub(meant_by, _DATE_OF_A_FILTER.sub("null", plain))

    def _alias(self, name: str) -> str:
        return quoted(name, self._dialect)


def _sql_in(block: Json) -> Iterator[str]:
    """Yield all that a field's value is made from, as a `case` and a location have several."""
    yield from (
        text for key, text in block.items() if key.startswith("sql") and isinstance(text, str)
    )
    yield from (each["sql"] for each in (block.get("case") or {}).get("whens", ()) if "sql" in each)


def _filters(block: Json) -> Iterable[tuple[str, Any]]:
    """They come as `[a: "x"]`, or in the older form `{field: a value: "x"}`."""
    listed = (
        each
        for some in block.get("filters__all", ())
        for each in (some if isinstance(some, list) else [some])
    )
    for each in (*listed, *(e for e in block.get("filters", ()) if isinstance(e, dict))):
        yield from [(each["field"], each.get("value"))] if "field" in each else each.items()
