"""Pages of runs, and the statements behind versions."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from lineage_backend.core.pages import Page
from lineage_backend.model.order import Stamp
from lineage_backend.model.statements import Statement, statement_of
from lineage_backend.naming.names import DatasetName, JobName
from ..connection import packing
from ..connection.generations import View
from ..events.event_log import event_order
from ..graph.hidden_edges import hidden_edges
from ..graph.summaries import read_packed_runs


def with_ids(view: View, ids: Iterable[str]) -> dict[str, Statement]:
    packed = read_packed_runs(view, wanted)[0] if (wanted := set(ids)) else {}
    stored = {statement: each for statement, each in packed.items() if each}
    return dict(zip(stored, _unpacked(view, stored.values()), strict=True))


def runs_of(view: View, jobs: Sequence[JobName], page: Page) -> list[list[Statement]]:
    rows = view.collected("catalog/list_runs", jobs=list(map(view.ids.job, jobs)), **page._asdict())
    return [_unpacked(view, summaries) for (summaries,) in rows]


def children_of(view: View, run_ids: Iterable[str], page: Page) -> dict[str, list[Statement]]:
    parents = {view.ids.run(each): each for each in run_ids}
    wanted = {"parents": list(parents), **page._asdict()}
    rows = view.collected("catalog/list_children", **wanted) if parents else []
    return {parents[parent]: _unpacked(view, summaries) for parent, summaries in rows}


def unfinished(view: View, heard_before: int, page: Page) -> list[Statement]:
    wanted = {"prefix": view.ids.prefix, "before": heard_before}
    return _listed(view, "list_running", **wanted, **page._asdict())


def latest_settled(view: View, jobs: Iterable[JobName]) -> list[Statement]:
    rows = view.collected("catalog/get_latest_settled", jobs=list(map(view.ids.job, jobs)))
    return _unpacked(view, (summary for (summary,) in rows))


def creators_of_versions(view: View, dataset: DatasetName, page: Page) -> list[Statement]:
    return _listed(view, "list_versions", dataset=view.ids.dataset(dataset), **page._asdict())


def creator_of(view: View, dataset: DatasetName, version: uuid.UUID) -> Statement | None:
    wanted = {"dataset": view.ids.dataset(dataset), "id": view.ids.version(version)}
    return next(iter(_listed(view, "get_version", **wanted)), None)


def versions_read(
    view: View, readers: Sequence[Statement]
) -> list[dict[DatasetName, Stamp | None]]:
    """Return the version of each dataset that each statement found when it began."""
    reads = []
    for reader in readers:
        began, own = reader.run.summary.details.first_time, view.ids.statement(reader.stamp)
        reads += [[view.ids.dataset(name), began, own] for name in sorted(reader.reads)]
    rows = view.collected("catalog/get_versions_read", reads=reads) if reads else []
    stamps = (Stamp(*stamp) if stamp else None for (stamp,) in rows)
    return [{name: next(stamps) for name in sorted(reader.reads)} for reader in readers]


def _listed(view: View, name: str, **parameters: object) -> list[Statement]:
    return _unpacked(view, (summary for (summary,) in view.run(f"catalog/{name}", **parameters)))


def _unpacked(view: View, summaries: Iterable[Any]) -> list[Statement]:
    """A run is often the latest of its job and of its output too, so each is worked out once."""
    # What a commit is adding or removing right now can read as null.
    listed, known = list(filter(None, summaries)), view.statements
    if new := set(listed).difference(known):
        order, hidden = event_order(view.runner), hidden_edges(view)
        for packed in view.guard.watching(new):
            known[packed] = hidden.without(statement_of(packing.RUN.unpack(packed), order))
    return [known[each] for each in listed]
