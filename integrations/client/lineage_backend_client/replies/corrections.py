"""What people correct. A dataset is given by any of its names, or by its `FullName`."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from .common import FullName, IsoTime, NodeReference


class EdgeCorrection(Struct, frozen=True, forbid_unknown_fields=True):
    """Only an added edge can bring a new dataset, and that needs a `FullName`."""

    source: str | FullName
    target: str | FullName
    action: Literal["add", "hide", "undo"] = "add"
    note: str = ""


class DatasetCorrection(Struct, frozen=True, forbid_unknown_fields=True):
    """A list is the whole list. None takes back what people have set."""

    name: str | FullName
    column: str | None = None
    description: str | UnsetType | None = UNSET
    owners: list[str] | UnsetType | None = UNSET
    tags: list[str] | UnsetType | None = UNSET


class Corrections(Struct, frozen=True, forbid_unknown_fields=True):
    """What the last request with the same `file` had, and this one lacks, is undone."""

    edges: list[EdgeCorrection] = []
    datasets: list[DatasetCorrection] = []
    file: str | None = None


class CorrectedEdge(Struct, frozen=True):
    source: NodeReference
    target: NodeReference
    action: Literal["add", "hide"]
    note: str
    time: IsoTime
    by: str | None
