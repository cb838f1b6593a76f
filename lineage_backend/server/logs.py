"""The server's log: text for a person, JSON for a collector. It holds no password and no key."""

import json
import logging
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from lineage_backend.core.passwords import HIDDEN, without_passwords
from lineage_backend.core.request_id import REQUEST_ID

# gunicorn quotes a header that it cannot read.
_KEY = re.compile(r"(?i)(bearer\s+)\S+")


@dataclass(frozen=True)
class LogSettings:
    as_json: bool = False
    level: str = "INFO"


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = _KEY.sub(rf"\1{HIDDEN}", without_passwords(super().format(record)))
        request = REQUEST_ID.get()
        if not self._as_json:
            whose = f" [{request}]" if request else ""
            return f"{self.formatTime(record)} {record.levelname}{whose} {message}"
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "message": message,
            "process": record.process,
            **getattr(record, "facts", {}),
        }
        return json.dumps(entry | {"request_id": request} if request else entry)


def log_to_stderr(settings: LogSettings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings.as_json))
    logging.basicConfig(level=settings.level, handlers=[handler], force=True)
    # The driver logs each broken connection; the reply to the request says it once.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
