"""Which part of a long list is asked for, and the answer."""

from typing import Generic, NamedTuple, TypeVar

_Item = TypeVar("_Item")


class Listing(NamedTuple, Generic[_Item]):
    """`total` counts the whole list."""

    items: list[_Item]
    total: int


class Page(NamedTuple):
    limit: int
    offset: int = 0


class Sorting(NamedTuple):
    """With no `by`, a list has its own order."""

    by: str | None = None
    descending: bool = False


UNSORTED = Sorting()
