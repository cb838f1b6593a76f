"""Writes a Superset chart as a SELECT that uses the columns which Superset's own would.

Each type of chart keeps its fields under keys of its own, and plugins add more. So every setting is
looked through for the dataset's columns and metrics, but for those that are known to be of looks.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lineage_backend.sql.dialects import quoted
from ..sql_events import Json

_OF_LOOKS = re.compile(
    r"(?:viz_type|datasource|slice_id|dashboards|annotation_layers|column_config|extra_form_data"
    r"|conditional_formatting|url_params|legend\w*|color_scheme\w*|\w*_format|\w*Format|\w*title\w*"
    r"|\w*axis_label|label_type|subheader|time_range|country_fieldtype|sort_series_type\w*|\w*_unit)\Z"
)
_FILTERS = re.compile(r"adhoc_filters(?:_b|_2)?\Z")
_OPERATORS = {"==": "=", "!=": "<>", "TEMPORAL_RANGE": "IS NOT NULL"}


class ChartQuery:
    """`dataset` is as in Superset's export."""

    def __init__(self, dataset: Json, dialect: str) -> None:
        self._dataset, self._dialect = dataset, dialect
        self._columns = {
            each["column_name"]: f"({each['expression']})"
            if each.get("expression")
            else self._named(each["column_name"])
            for each in dataset.get("columns") or ()
        }
        self._metrics = {e["metric_name"]: e["expression"] for e in dataset.get("metrics") or ()}

    def has_column(self, name: str) -> bool:
        return name in self._columns

    def sql(self, settings: Json, filtered_by: list[str]) -> str:
        """`filtered_by` are the columns of the dashboard's filters."""
        fields, metrics = dict[str, str](), dict[str, str]()
        conditions: dict[str, list[str]] = {"WHERE": [], "HAVING": []}
        for key, value in settings.items():
            if _FILTERS.match(key):
                for each in filter(None, value or ()):
                    conditions["HAVING" if each.get("clause") == "HAVING" else "WHERE"] += (
                        self._condition(each)
                    )
            elif key == "granularity_sqla" and isinstance(value, str) and self.has_column(value):
                filtered_by = [*filtered_by, value]
                fields.setdefault(value, self._columns[value])
            elif not _OF_LOOKS.match(key):
                for label, expression, is_metric in self._fields_in(value, "metric" in key.lower()):
                    (metrics if is_metric else fields).setdefault(label, expression)
        main = self._dataset.get("main_dttm_col")
        filtered_by = [
            *filtered_by,
            *([main] if main and self._dataset.get("always_filter_main_dttm") else ()),
        ]
        conditions["WHERE"] += (
            f"{self._column(each)} is not null" for each in dict.fromkeys(filtered_by)
        )
        listed = (f"{value} as {self._named(label)}" for label, value in (fields | metrics).items())
        clauses = {
            "select": ", ".join(listed) or "*",
            "from": self._source(),
            "where": " and ".join(conditions["WHERE"]),
            "group by": ", ".join(fields.values()) if metrics else "",
            "having": " and ".join(conditions["HAVING"]),
        }
        return "\n".join(f"{word} {text}" for word, text in clauses.items() if text)

    def _source(self) -> str:
        if sql := (self._dataset.get("sql") or "").strip().rstrip(";"):
            return f"({sql}\n) as virtual_table"
        return ".".join(
            self._named(each)
            for key in ("schema", "table_name")
            if (each := self._dataset.get(key))
        )

    def _fields_in(self, value: Any, is_of_metrics: bool) -> Iterator[tuple[str, str, bool]]:
        """Yield each one's label and expression, and whether it is a metric."""
        if isinstance(value, str):
            if value in self._metrics and (is_of_metrics or value not in self._columns):
                yield value, self._metrics[value], True
            elif value in self._columns:
                yield value, self._columns[value], False
            elif value.startswith(("[", "{")):
                with suppress(ValueError):
                    yield from self._fields_in(json.loads(value), is_of_metrics)
        elif (
            isinstance(value, dict)
            and value.get("expressionType") == "SIMPLE"
            and value.get("column")
        ):
            name, aggregate = (
                value["column"].get("column_name", ""),
                value.get("aggregate") or "MAX",
            )
            form = "count(distinct {})" if aggregate == "COUNT_DISTINCT" else f"{aggregate}({{}})"
            yield (
                value.get("label") or f"{aggregate}({name})",
                form.format(self._column(name)),
                True,
            )
        elif isinstance(value, dict) and (text := value.get("sqlExpression")):
            is_metric = is_of_metrics or "aggregate" in value or "hasCustomLabel" in value
            yield value.get("label") or text, self._columns.get(text, f"({text}\n)"), is_metric
        elif isinstance(value, dict | list):
            own = (v for k, v in value.items() if k != "type") if isinstance(value, dict) else value
            yield from (found for each in own for found in self._fields_in(each, is_of_metrics))

    def _condition(self, given: Json) -> list[str]:
        if given.get("expressionType") == "SQL":
            return [f"({given['sqlExpression']}\n)"] if given.get("sqlExpression") else []
        subject, operator = given.get("subject"), str(given.get("operator") or "IS NOT NULL")
        left = (
            self._column(subject)
            if isinstance(subject, str)
            else next((e[1] for e in self._fields_in(subject, False)), None)
        )
        operator, compared = _OPERATORS.get(operator, operator), given.get("comparator")
        values = ", ".join(map(_literal, compared if isinstance(compared, list) else [compared]))
        if operator in ("IN", "NOT IN") and values:
            return [f"{left} {operator} ({values})"] if left else []
        is_plain = operator in ("=", "<>", "<", ">", "<=", ">=", "LIKE", "ILIKE", "NOT LIKE")
        right = (
            f"{operator} {values}"
            if is_plain and not isinstance(compared, list)
            else operator
            if operator.startswith("IS ")
            else "IS NOT NULL"
        )
        return [f"{left} {right}"] if left else []

    def _column(self, name: str) -> str:
        return self._columns.get(name) or self._metrics.get(name) or self._named(name)

    def _named(self, name: str) -> str:
        return quoted(name, self._dialect)


def _literal(value: object) -> str:
    if isinstance(value, str):
        return "'" + value.replace("\\", " ").replace("'", "''") + "'"
    return "null" if value is None else str(value)
