"""Measures an event before it is read: a small one can stand for very many edges."""

import re
from itertools import accumulate
from typing import Any

_ALL_BUT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"|[^"\[\]{}]++)++')
_DEPTH_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}


def is_deeper(text: str, levels: int) -> bool:
    if text.count("{") + text.count("[") <= levels:
        return False
    steps = map(_DEPTH_STEPS.__getitem__, _ALL_BUT_BRACKETS.sub("", text))
    return max(accumulate(steps), default=0) > levels


def shared_column_edges(event: object) -> int:
    """Count the edges of dataset-level entries, each of which feeds every column listed."""
    datasets = [*_list(event, "inputs"), *_list(event, "outputs"), _part(event, "dataset")]
    facets = [_part(d, "facets", name) for d in datasets for name in ("columnLineage", "lineage")]
    facets += _list(event, "job", "facets", "lineage", "entries")
    return sum(
        len(_list(facet, "dataset")) * len(columns)
        for facet in facets
        if facet and isinstance(columns := _part(facet, "fields"), dict)
    )


def _part(value: Any, *path: str) -> Any:
    for name in path:
        if not isinstance(value, dict):
            return None
        value = value.get(name)
    return value


def _list(value: object, *path: str) -> list[Any]:
    return found if isinstance(found := _part(value, *path), list) else []
