"""Alert rules, and the messages that they send."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from .common import DashboardReference, IsoTime, NodeReference
from .health import FindingKind, Trouble

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)


class AlertRule(Struct, frozen=True, forbid_unknown_fields=True):
    """It watches what matches any of `names`, `owners`, `tags` and `dashboards`; else all."""

    name: Annotated[str, Meta(pattern=r"\S", max_length=100)]
    names: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    kinds: tuple[FindingKind, ...] = ()
    upstream: bool = True
    dashboards: tuple[str, ...] = ()
    # With this, it tells only of its deadline. A write counts from `within_hours` before that.
    written_by: Annotated[str, Meta(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]\Z")] | None = None
    days: Annotated[tuple[Day, ...], Meta(min_length=1)] = DAYS
    time_zone: str = "UTC"
    within_hours: Annotated[int, Meta(ge=1, le=24 * 7)] = 12


class Alert(Struct, frozen=True):
    """Both messages of a cause have one `id`. `affected` has the first few watched datasets."""

    id: str
    rule: str
    event: Literal["opened", "cleared"]
    time: IsoTime
    cause: Trouble
    affected: list[NodeReference]
    affected_count: int
    owners: list[str]
    link: str | None
    dashboards: list[DashboardReference] = []


class AlertStep(Struct, frozen=True):
    """What one look at the platform sends, and the alerts that are open after it."""

    sent: list[Alert]
    open: list[Alert]
