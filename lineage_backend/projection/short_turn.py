"""Applies a batch in one transaction, with all that follows from it, or raises TooWide."""

from collections.abc import Callable, Mapping
from functools import partial

from lineage_backend.store.changes import saved_work
from lineage_backend.store.changes.saved_work import FollowUp
from lineage_backend.store.connection.generations import View
from .apply import changes_for
from .batch import Batch
from .follow_ups import Derivation, follow_up


def apply_at_once(
    batch: Batch,
    view: View,
    most_edges: Mapping[str, int] | None = None,
    before_writing: Callable[[], object] = lambda: None,
) -> None:
    """The caller holds the write lock, and the view's guard decides what is too wide."""
    if batch.rules.text != view.ids.rules.text:
        # No text is parsed under the lock.
        batch = Batch(batch.events.values(), view.ids.rules, batch.order, seconds_to_parse=0)
    changes = changes_for(batch, view, most_edges)
    changes.add_applied(batch.events)
    before_writing()
    changes.write(view.runner)
    turn = _OneTurn(view)
    follow_up(turn, turn.left_to_us(changes.follow_ups))


class _OneTurn:
    def __init__(self, view: View) -> None:
        self.view = view

    def write(self, derivation: Derivation) -> set[FollowUp]:
        changes = derivation(self.view)
        changes.write(self.view.runner)
        return self.left_to_us(changes.follow_ups)

    def left_to_us(self, needed: set[FollowUp]) -> set[FollowUp]:
        """Wide work that is under way will rebuild the metadata that it has on its own list."""
        is_saved = partial(saved_work.is_saved, self.view)
        return {each for each in needed if each.kind != "metadata" or not is_saved(each)}
