"""All that is kept of one dataset."""

from collections.abc import Sequence

from msgspec import Struct

from lineage_backend.events.names import DatasetName
from lineage_backend.rules.lifecycle import Life
from lineage_backend.rules.profiles import Profile, merged_if_any
from lineage_backend.rules.statements import Revision


class DatasetSummary(Struct, frozen=True, array_like=True):
    """`named` only grows. `implied` is what statements imply, and they can take that back."""

    name: DatasetName
    named: Profile | None = None
    implied: Profile | None = None
    life: Life = Life()

    @property
    def profile(self) -> Profile | None:
        """None if nothing names the dataset any more: a location that a table has claimed."""
        return merged_if_any(self.named, self.implied)


def updated_at(profile: Profile, life: Life) -> int:
    """The event that ends a write need not name the dataset."""
    return max(profile.latest_time, life.current.time) if life.current else profile.latest_time


def takes_back_profile(dataset: DatasetName, revisions: Sequence[Revision]) -> bool:
    profiles = (
        (old.implied.get(dataset), new.implied.get(dataset)) for old, new in revisions if old
    )
    return any(merged_if_any(before, after) != after for before, after in profiles)
