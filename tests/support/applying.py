"""Applies events inside a transaction of the test's own, as the projector would."""

from lineage_backend.intake.arrivals import arrival_of
from lineage_backend.projection.batch import Batch
from lineage_backend.projection.short_turn import apply_at_once
from lineage_backend.store.connection.generations import View, lock_store
from lineage_backend.store.events import backlog
from lineage_backend.store.events.appending import append
from lineage_backend.store.events.event_log import event_order


def apply_event(event, transaction):
    view = View(transaction, lock_store(transaction).answering())
    append(view, [arrival_of(event).stored])
    apply_at_once(Batch([event], view.ids.rules, event_order(transaction)), view)
    backlog.mark_applied(transaction, [event.id])
