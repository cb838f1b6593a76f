"""The tags and owners that dbt and Airflow put on a run, in `tags` and in Airflow's own facets."""

import re
from typing import Any, NamedTuple

from msgspec import Struct

from .reading import Facet, Facets, Warn
from .tags import RUN_TAGS


class Labels(NamedTuple):
    tags: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()

    def plus(self, tags: list[str], owners: list[str]) -> "Labels":
        return Labels(tuple(sorted({*self.tags, *tags})), tuple(sorted({*self.owners, *owners})))


class _Owned(Struct):
    owner: Any = None
    tags: Any = None


class _Airflow(Struct):
    dag: _Owned | None = None
    task: _Owned | None = None


# Airflow's default, and what its log filter makes of that.
_NOBODY = ("", "airflow", "***")
_QUOTED = re.compile(r"'([^']*+)'|\"([^\"]*+)\"")


def names_in(value: object) -> list[str]:
    """Read a list of names, as JSON or Python writes it, or with commas between them."""
    if isinstance(value, str):
        is_list = value.startswith(("[", "{"))
        value = [a or b for a, b in _QUOTED.findall(value)] if is_list else value.split(",")
    listed = value if isinstance(value, list) else []
    return [name for each in listed if isinstance(each, str) and (name := each.strip())]


def _of_airflow(facet: _Airflow, _: Warn) -> Labels:
    dag = facet.dag or _Owned()
    owners = [name for name in names_in((facet.task or dag).owner) if name not in _NOBODY]
    return Labels().plus(names_in(dag.tags), owners)


_AIRFLOW = [Facet(name, _Airflow, _of_airflow) for name in ("airflow", "airflowDagRun")]


def labels_of_run(facets: Facets) -> Labels | None:
    """None if the run has no facet that could hold any. dbt's `meta` comes as tags."""
    labels, tags = next(filter(None, (facets[each] for each in _AIRFLOW)), None), facets[RUN_TAGS]
    if not tags:
        return labels
    owners = (names_in(tag.removeprefix("owner=")) for tag in tags if tag.startswith("owner="))
    return (labels or Labels()).plus(tags, [name for names in owners for name in names])
