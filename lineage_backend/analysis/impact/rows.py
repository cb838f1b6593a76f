"""What a walk has reached, and the row that each of those makes."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.core.times import format_optional_time
from lineage_backend.lineage.paths import NodePath, titles
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend_client.replies.changes import Affected, AffectedKind


class Hit(NamedTuple):
    """With a `doubt` it is not certain."""

    path: NodePath
    doubt: str | None = None

    @property
    def certain(self) -> bool:
        return self.doubt is None

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.certain, self.path.distance


class Reach(NamedTuple):
    """`tables` has the root's too. A job's hit is that of what it reads."""

    tables: dict[str, Hit]
    columns: dict[str, NodePath]
    jobs: list[tuple[JobName, Hit]]
    truncated: bool
    # Why any column of a table may be affected.
    doubts: Mapping[str, str] = {}
    # If a whole table changes, these are the identities of the affected columns, with no paths.
    reached: Mapping[str, set[str]] = {}
    # The columns in question of each table. One that is missing or has None is so as a whole.
    used: Mapping[str, set[str] | None] = {}

    @property
    def alive(self) -> dict[str, Hit]:
        """The root, and the tables that are not dropped."""
        return {
            k: h for k, h in self.tables.items() if not (h.path.previous and h.path.node.deleted)
        }

    @property
    def dropped(self) -> set[DatasetName]:
        return {hit.path.node.dataset for hit in self.tables.values() if hit.path.node.deleted}


def row_of(
    kind: AffectedKind,
    key: str | None,
    name: tuple[str, str],
    hit: Hit,
    owners: list[str],
    used: int | None,
) -> Affected:
    distance, path, last = hit.path.distance, titles(hit.path), format_optional_time(used)
    return Affected(
        kind, key, *name, None, hit.certain, distance, owners, last, path, [], hit.doubt
    )


def past_the_table(row: Affected) -> Affected:
    """What is no dataset lies one hop past the one that it reads."""
    return replace(row, distance=row.distance + 1, path=[*row.path, row.name])
