"""A typed client for lineage-backend (docs/guides/client.md)."""

from .client import Client
from .errors import BadInput, Conflict, LineageError, TooLarge, Unavailable, UnknownName

__all__ = [
    "BadInput",
    "Client",
    "Conflict",
    "LineageError",
    "TooLarge",
    "Unavailable",
    "UnknownName",
]
