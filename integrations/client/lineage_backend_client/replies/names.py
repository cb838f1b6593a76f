"""What the naming rules make of a name, and what other rules would change."""

from typing import Literal

from msgspec import Struct


class NameStep(Struct, frozen=True):
    """A rule, and the name after it."""

    rule: str
    namespace: str
    name: str


class NameMeaning(Struct, frozen=True):
    """`in_graph` is None where no graph was asked."""

    steps: list[NameStep]
    namespace: str
    name: str
    key: str
    ignored_by: str | None
    passed_through_by: str | None
    in_graph: bool | None = None


class ShownName(Struct, frozen=True):
    namespace: str
    name: str


class NameChange(Struct, frozen=True):
    """`before` and `after` have up to ten names each, and `count` is that of the longer side."""

    kind: Literal["dataset", "job"]
    change: Literal["merge", "split", "rename", "hide", "show"]
    before: list[ShownName]
    after: list[ShownName]
    count: int


class DryRun(Struct, frozen=True):
    """So far. Once it is `done`, it has up to 1,000 of the `total` changes, the largest first."""

    read: int
    done: bool = False
    total: int = 0
    changes: list[NameChange] = []
