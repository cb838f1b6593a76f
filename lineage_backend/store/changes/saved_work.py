"""Unfinished work on one generation, kept in the store so that any server can finish it.

Saved steps are rows that were worked out off the write lock, and are too many for one transaction.
Follow-ups name the datasets that still need work. The reservation lists the summaries that the
saved steps will change.
"""

import uuid
from collections.abc import Iterable, Sequence, Set
from typing import Any, Literal, NamedTuple

from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName, JobName
from ..connection.generations import Generations, View, set_generations
from ..connection.ids import Ids
from ..connection.packing import Packing


class Step(NamedTuple):
    """Rows for one of the statements in cypher/ingest/."""

    name: str
    rows: list[Any]


_STEP = Packing(Step)
_IDS = Packing(frozenset[str])
_AT_ONCE = 200
_FROM_LOAD = "load "


class FollowUp(NamedTuple):
    """A location whose followers must `move`, or a dataset whose implied `metadata` is stale.

    SQL must be bound again after a change to a dataset's `schema`, or to the `queries` of the
    `job` that writes it. A `mark` keeps a load's from being taken for one that is under way.
    """

    kind: Literal["move", "metadata", "schema", "queries"]
    dataset: DatasetName
    job: JobName | None = None
    mark: str = ""

    def id(self, ids: Ids) -> str:
        node = ids.pair(Pair(self.job, self.dataset)) if self.job else ids.dataset(self.dataset)
        return f"{ids.prefix}follow {self.mark}{self.kind} {node}"

    def properties(self, ids: Ids) -> dict[str, object]:
        return {
            "id": self.id(ids),
            "kind": self.kind,
            **self.dataset._asdict(),
            "job": self.job and list(self.job),
            "mark": self.mark,
        }


def follow_ups(view: View) -> list[FollowUp]:
    return [
        FollowUp(
            each["kind"],
            DatasetName(each["namespace"], each["name"]),
            JobName(*each["job"]) if "job" in each else None,
            each.get("mark", ""),
        )
        for each in _listed(view, f"{view.ids.prefix}follow", 2**31)
    ]


def add_from_load(view: View, datasets: Iterable[DatasetName]) -> None:
    """Databuilder has changed their columns."""
    mark = f"{_FROM_LOAD}{uuid.uuid4().hex} "
    if rows := [FollowUp("schema", each, None, mark).properties(view.ids) for each in datasets]:
        view.run("work/merge", given={"rows": rows})


def has_any_from_load(view: View) -> bool:
    return bool(_listed(view, f"{view.ids.prefix}follow {_FROM_LOAD}", 1))


def is_saved(view: View, follow_up: FollowUp) -> bool:
    return bool(_listed(view, follow_up.id(view.ids), 1))


def save_steps(view: View, first: int, steps: Sequence[Step]) -> None:
    """Save the later steps first. Step 0 is due at once, and so starts the others."""
    rows = [
        {"id": _step_id(view, n), "number": n, "is_due": n == 0, "step": _STEP.pack(step)}
        for n, step in enumerate(steps, start=first)
    ]
    view.run("work/merge", given={"rows": rows})


def take_step(view: View) -> Step | None:
    """Remove and return the step that is due. Steps that were only half saved are dropped."""
    prefix = f"{view.ids.prefix}step"
    while found := _listed(view, prefix, 1):
        if (step := found[0])["is_due"]:
            view.run("work/finish_step", id=step["id"], next=_step_id(view, step["number"] + 1))
            return _STEP.unpack(step["step"])
        view.run("work/delete", prefix=prefix, limit=_AT_ONCE)
    return None


def reserve(view: View, state: Generations, ids: Set[str]) -> None:
    """Replace the reservation; with no ids, end it. The caller holds the write lock."""
    own_id = f"{view.ids.prefix}reservation"
    if ids:
        view.run("work/merge", given={"rows": [{"id": own_id, "ids": _IDS.pack(frozenset(ids))}]})
    else:
        view.run("work/delete", prefix=own_id, limit=1)
    set_generations(view.runner, state._replace(reservation=uuid.uuid4().hex if ids else None))


def drop_all(view: View) -> None:
    view.run("work/delete", prefix=view.ids.prefix, limit=2**31)


def reserved_ids(view: View) -> frozenset[str]:
    found = _listed(view, f"{view.ids.prefix}reservation", 1)
    return _IDS.unpack(found[0]["ids"]) if found else frozenset()


def _step_id(view: View, number: int) -> str:
    return f"{view.ids.prefix}step {number:09}"


def _listed(view: View, prefix: str, limit: int) -> list[dict[str, Any]]:
    return [properties for (properties,) in view.run("work/list", prefix=prefix, limit=limit)]
