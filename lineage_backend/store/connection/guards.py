"""What ends work that is too long for the write lock or for a question, or that is reserved."""

from collections.abc import Collection, Iterable, Iterator, Set
from typing import TypeVar

_Item = TypeVar("_Item")


class TooWide(Exception):
    """The work would hold the write lock for too long. It must be done in steps."""


class Reserved(Exception):
    """The work needs a summary that wide work is changing. It must wait for that."""


class Guard:
    """Is told what a derivation or a question reads and writes. This one allows everything."""

    # How many statements the derivation may still list.
    room = 2**31

    def touch(self, ids: Collection[str]) -> None:
        """Called with the ids of summaries, before they are relied on."""

    def spend(self, rows: int) -> None:
        """Called with the size of work, in rows of Cypher, before it is done."""

    def await_search(self) -> None:
        """Called before search documents are read, since those follow the graph with a delay."""

    def watching(self, items: Iterable[_Item]) -> Iterator[_Item]:
        """For a long loop that runs no Cypher, so that it can be ended between two items."""
        for item in items:
            self.spend(0)
            yield item


class ShortTurn(Guard):
    def __init__(self, reserved: Set[str], rows: int) -> None:
        self._reserved, self.room = reserved, rows

    def touch(self, ids: Collection[str]) -> None:
        if not self._reserved.isdisjoint(ids):
            raise Reserved

    def spend(self, rows: int) -> None:
        self.room -= rows
        if self.room < 0:
            raise TooWide


UNGUARDED = Guard()
