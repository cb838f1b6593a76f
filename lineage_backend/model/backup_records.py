"""The lines of a backup (docs/guides/operations.md): all that cannot be derived again."""

from typing import Annotated

from msgspec import Meta, Struct

from lineage_backend.amundsen.load_rows import Value
from lineage_backend.amundsen.resources import EditField
from lineage_backend_client.replies.alerts import Alert

VERSION = 2
# An event stands between these as its own text, which need not be strict JSON.
EVENT_START, EVENT_END = b'{"event":', b"}\n"

_Count = Annotated[int, Meta(ge=0, le=2**62)]


class Header(Struct, frozen=True, tag="lineage-backend backup"):
    version: int
    key_rules: str | None


class NodeRecord(Struct, frozen=True, tag="node"):
    label: str
    key: str
    properties: dict[str, Value]


class LinkRecord(Struct, frozen=True, tag="link"):
    """Each end is a label and a key."""

    start: tuple[str, str]
    end: tuple[str, str]
    forward: str
    reverse: str
    properties: dict[str, Value]


class EditRecord(Struct, frozen=True, tag="edit"):
    label: str
    key: str
    field: EditField
    name: str
    value: str | None
    column: str | None
    turn: _Count
    time: _Count
    by: str | None = None


class TargetRecord(Struct, frozen=True, tag="target"):
    name: str
    refused: _Count


class AlertsRecord(Struct, frozen=True, tag="alerts"):
    rule: str
    open: list[Alert]
    unsent: list[Alert]


class SentTo(Struct, frozen=True, tag="sent"):
    """These targets have had the events from this line on, up to the next such line."""

    targets: tuple[str, ...]


class Footer(Struct, frozen=True, tag="end"):
    """Counts the lines between the header and itself."""

    lines: int


Record = NodeRecord | LinkRecord | EditRecord | TargetRecord | AlertsRecord
