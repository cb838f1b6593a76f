"""Failures that a user can act on. The server raises the same classes as its client."""

from lineage_backend_client.errors import (
    BadInput,
    Conflict,
    LineageError,
    TooLarge,
    Unavailable,
    UnknownName,
)

__all__ = [
    "BadInput",
    "Conflict",
    "LineageError",
    "TooLarge",
    "Unavailable",
    "UnknownDataset",
    "UnknownName",
]


class UnknownDataset(UnknownName):
    """The API searches for near matches of `asked`, once no transaction is waiting on that."""

    def __init__(self, message: str, asked: str, *, is_key: bool = False) -> None:
        super().__init__(message)
        self.asked, self.is_key = asked, is_key
