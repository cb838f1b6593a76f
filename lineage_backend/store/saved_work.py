"""Unfinished work on one generation, kept in the store so that any server can finish it.

Saved steps are rows that were worked out off the write lock, and are too many for one transaction.
Follow-ups name the datasets that still need work. The reservation lists the summaries that the
saved steps will change.
"""

import uuid
from collections.abc import Sequence, Set
from typing import Any, Literal, NamedTuple

from lineage_backend.naming.names import DatasetName
from .database import Bulk
from .generations import Generations, View, set_generations
from .ids import Ids
from .packing import Packing


class Step(NamedTuple):
    """Rows for one of the statements in cypher/ingest/."""

    name: str
    rows: list[Any]


_STEP = Packing(Step)
_IDS = Packing(frozenset[str])
_AT_ONCE = 200


class FollowUp(NamedTuple):
    """A location whose followers must `move`, or a dataset whose implied `metadata` is stale."""

    kind: Literal["move", "metadata"]
    dataset: DatasetName

    def id(self, ids: Ids) -> str:
        return f"{ids.prefix}follow {self.kind} {ids.dataset(self.dataset)}"


def follow_ups(view: View) -> list[FollowUp]:
    found = _listed(view, f"{view.ids.prefix}follow", 2**31)
    return [FollowUp(w["kind"], DatasetName(w["namespace"], w["name"])) for w in found]


def is_saved(view: View, follow_up: FollowUp) -> bool:
    return bool(_listed(view, follow_up.id(view.ids), 1))


def save_steps(view: View, first: int, steps: Sequence[Step]) -> None:
    """Save the later steps first. Step 0 is due at once, and so starts the others."""
    rows = [
        {"id": _step_id(view, n), "number": n, "is_due": n == 0, "step": _STEP.pack(step)}
        for n, step in enumerate(steps, start=first)
    ]
    view.run("work/merge", given=Bulk(rows=rows))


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
        view.run("work/merge", given=Bulk(rows=[{"id": own_id, "ids": _IDS.pack(frozenset(ids))}]))
    else:
        view.run("work/delete", prefix=own_id, limit=1)
    set_generations(view.runner, state._replace(reservation=uuid.uuid4().hex if ids else None))


def reserved_ids(view: View) -> frozenset[str]:
    found = _listed(view, f"{view.ids.prefix}reservation", 1)
    return _IDS.unpack(found[0]["ids"]) if found else frozenset()


def _step_id(view: View, number: int) -> str:
    return f"{view.ids.prefix}step {number:09}"


def _listed(view: View, prefix: str, limit: int) -> list[dict[str, Any]]:
    return [properties for (properties,) in view.run("work/list", prefix=prefix, limit=limit)]
