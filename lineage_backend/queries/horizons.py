"""The two settings by which an answer depends on the clock."""

from dataclasses import dataclass

from lineage_backend.events.times import DAY, END_OF_TIME, MINUTE, now


@dataclass(frozen=True)
class Horizons:
    keep_deleted_days: int = 0
    silent_after_minutes: int = 60

    def hidden_until(self) -> int:
        """With no days to keep, a DROP hides its dataset even if the producer's clock is ahead."""
        return now() - self.keep_deleted_days * DAY if self.keep_deleted_days else END_OF_TIME

    def silent_before(self) -> int:
        return now() - self.silent_after_minutes * MINUTE
