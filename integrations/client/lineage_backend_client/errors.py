"""Failures that a user can act on. Each message names the cause."""

from collections.abc import Sequence


class LineageError(Exception):
    """Shown as its message alone, with no traceback."""


class BadInput(LineageError):
    """An event or a question that cannot be understood."""


class TooLarge(LineageError):
    """A request past a limit."""


class Conflict(LineageError):
    """A request that is understood, and that a guard refuses."""


class UnknownName(LineageError):
    """No such dataset, column, job or the like. `near_names` spell `near_matches` for people."""

    def __init__(
        self, message: str, near_matches: Sequence[str] = (), near_names: Sequence[str] = ()
    ) -> None:
        self.near_matches, self.near_names = list(near_matches), list(near_names or near_matches)
        hint = f" Near matches: {', '.join(self.near_names)}" if near_matches else ""
        super().__init__(message + hint)


class Unavailable(LineageError):
    """An outage or an overload. The same request may succeed later."""
