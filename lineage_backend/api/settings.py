"""What the application is told when it starts."""

from dataclasses import dataclass, field

from lineage_backend.limits import DEFAULT_LIMITS, Limits
from lineage_backend.queries.horizons import Horizons
from lineage_backend.roles import Keys


@dataclass(frozen=True)
class AppSettings:
    """`hosts` are the public names that a server with no keys answers to; None is any."""

    limits: Limits = DEFAULT_LIMITS
    horizons: Horizons = field(default_factory=Horizons)
    amundsen_metadata_url: str | None = None
    keys: Keys = field(default_factory=Keys)
    hosts: tuple[str, ...] | None = ()
