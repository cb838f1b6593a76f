"""What a request works with."""

from dataclasses import dataclass
from typing import cast

from flask import current_app

from lineage_backend.ingest.writer import Writer
from lineage_backend.store.database import Database

EXTENSION = "lineage_backend"


@dataclass(frozen=True)
class Service:
    database: Database
    writer: Writer
    max_body_mb: int


def service() -> Service:
    return cast(Service, current_app.extensions[EXTENSION])
