"""A typed client for lineage-backend (docs/guides/client.md)."""

from .client import Client
from .dashboards import Chart, Dashboard
from .errors import BadInput, Conflict, LineageError, TooLarge, Unavailable, UnknownName

__all__ = [
    "BadInput",
    "Chart",
    "Client",
    "Conflict",
    "Dashboard",
    "LineageError",
    "TooLarge",
    "Unavailable",
    "UnknownName",
]
