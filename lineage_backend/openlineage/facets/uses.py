"""`lineageBackend_uses`: a job is a query from a log, and these people have run it."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from lineage_backend.core.times import LAST_TIME
from .reading import Facet, Warn

_Time = Annotated[int, Meta(ge=0, le=LAST_TIME)]


class Use(NamedTuple):
    """`user` ran it so many times from `first` to `last`. The name may be empty."""

    last: _Time
    first: _Time
    user: str
    times: Annotated[int, Meta(ge=1, le=2**50)]


class Uses(Struct, frozen=True, rename="camel"):
    """A query that `only_reads` is a use of its tables, and is not shown as a job."""

    uses: tuple[Use, ...] = ()
    only_reads: bool = False


def _as_given(facet: Uses, _: Warn) -> Uses:
    return facet


USES = Facet("lineageBackend_uses", Uses, _as_given, on=["job"])
