"""A thread for each target reads on in the stored events, so that none holds up another."""

import logging
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial

from tenacity import RetryCallState, Retrying, sleep_using_event, wait_exponential

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.threads import in_background
from lineage_backend.openlineage.parse import shown_text
from lineage_backend.store.connection.database import Database
from lineage_backend.store.events import deliveries, event_log
from .senders import sender_to
from .targets import Target

_log = logging.getLogger(__name__)
_EVENTS_AT_ONCE = 100
_IDLE_S = 0.5
_LONGEST_WAIT_S = 30
# Of several servers, one sends. Should it overrun its claim, a few events go out twice.
_CLAIM_S = 10
_SENDING_S = 5


class Forwarder:
    def __init__(self, target: Target) -> None:
        self.name, self._send, self._holder = target.known_as, sender_to(target), uuid.uuid4().hex

    def run(self, database: Database, stopped: threading.Event) -> None:
        retrying = Retrying(
            wait=wait_exponential(_IDLE_S, max=_LONGEST_WAIT_S),
            sleep=sleep_using_event(stopped),
            before_sleep=self._log_fault,
        )
        while not stopped.is_set():
            if not retrying(self._step, database, stopped):
                stopped.wait(_IDLE_S)

    def _log_fault(self, state: RetryCallState) -> None:
        error = state.outcome.exception() if state.outcome else None
        _log.warning(
            "Forwarding to %s goes on in %g s: %s",
            *(self.name, state.upcoming_sleep, error),
            exc_info=None if isinstance(error, Unavailable) else error,
        )

    def _step(self, database: Database, stopped: threading.Event) -> bool:
        if stopped.is_set():
            return False
        numbers = deliveries.claim(database, self.name, self._holder, _CLAIM_S, _EVENTS_AT_ONCE)
        if not numbers:
            return False
        texts = next(event_log.texts_in_parts(database, numbers), {})
        shown = list(map(shown_text, texts.values()))
        sent, refused, fault, deadline = 0, 0, None, time.monotonic() + _SENDING_S
        try:
            for event_id, refusal in zip(texts, self._send(shown), strict=True):
                if refusal:
                    _log.error("%s refused the event %s: %s", self.name, event_id, refusal)
                sent, refused = numbers[event_id], refused + bool(refusal)
                if stopped.is_set() or time.monotonic() > deadline:
                    break
        except Unavailable as error:
            fault = str(error)
            raise
        finally:
            deliveries.settle(database, self.name, sent, refused, fault)
        return True


def forwarding(database: Database, forwarders: Sequence[Forwarder]) -> AbstractContextManager[None]:
    for forwarder in forwarders:
        deliveries.add_target(database, forwarder.name)
    for name in {t.name for t in deliveries.targets(database)} - {f.name for f in forwarders}:
        _log.warning("Events wait for %s, which this server's settings do not name", name)
    return in_background("forwarding", *(partial(each.run, database) for each in forwarders))
