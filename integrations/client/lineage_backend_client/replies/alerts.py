"""Alert rules, and the messages that they send."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from .common import IsoTime, NodeReference
from .health import FindingKind, Trouble


class AlertRule(Struct, frozen=True, forbid_unknown_fields=True):
    """It watches the datasets that match any of `names`, `owners` and `tags`; with none, all."""

    name: Annotated[str, Meta(pattern=r"\S", max_length=100)]
    names: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    kinds: tuple[FindingKind, ...] = ()
    upstream: bool = True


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


class AlertStep(Struct, frozen=True):
    """What one look at the platform sends, and the alerts that are open after it."""

    sent: list[Alert]
    open: list[Alert]
