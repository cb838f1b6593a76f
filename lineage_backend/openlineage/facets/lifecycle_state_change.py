"""`lifecycleStateChange`: a dataset was created, altered, renamed or dropped."""

from typing import NamedTuple

from msgspec import Struct

from lineage_backend.naming.names import DatasetName
from .reading import Facet, Identifier, Malformed, Warn

DROP = "DROP"


class LifecycleChange(NamedTuple):
    """Only a RENAME has `previous`."""

    state: str
    previous: DatasetName | None


class _Shape(Struct, rename="camel"):
    lifecycle_state_change: str
    previous_identifier: Identifier | None = None


def _change(facet: _Shape, warn: Warn) -> LifecycleChange | None:
    state, previous = facet.lifecycle_state_change.strip().upper(), facet.previous_identifier
    if not state:
        raise Malformed("`lifecycleStateChange` is empty")
    if state == "RENAME" and previous and (previous.namespace or previous.name):
        return LifecycleChange(state, previous.to_dataset(warn))
    return LifecycleChange(state, None)


LIFECYCLE_CHANGE = Facet("lifecycleStateChange", _Shape, _change, on=["dataset"])
