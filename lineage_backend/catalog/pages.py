"""A page of a list."""

from typing import Generic, NamedTuple, TypeVar

_Item = TypeVar("_Item")


class Listing(NamedTuple, Generic[_Item]):
    """`total` counts the whole list."""

    items: list[_Item]
    total: int
