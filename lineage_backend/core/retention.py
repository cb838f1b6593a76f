"""The two settings by which an answer depends on the clock."""

from dataclasses import dataclass

from .times import DAY, END_OF_TIME, MINUTE, now


@dataclass(frozen=True)
class RetentionSettings:
    keep_deleted_days: int = 0
    silent_after_minutes: int = 60

    def hidden_until(self, as_of: int | None = None) -> int:
        """With no days to keep, a DROP hides its dataset even if the producer's clock is ahead."""
        days = self.keep_deleted_days
        return (now() if as_of is None else as_of) - days * DAY if days else END_OF_TIME

    def silent_before(self, as_of: int | None = None) -> int:
        return (now() if as_of is None else as_of) - self.silent_after_minutes * MINUTE


DEFAULT_RETENTION = RetentionSettings()
