"""Looks at the platform now and then, and posts what the rules say. One server at a time does."""

import logging
import threading
from contextlib import AbstractContextManager
from dataclasses import dataclass

from msgspec.structs import replace

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.core.threads import in_background
from lineage_backend.core.times import DAY, HOUR, SECOND, now
from lineage_backend.intake.waiting import AwaitingSearch, Backlog
from lineage_backend.store.catalog import alerts
from lineage_backend.store.catalog.alerts import RuleState
from lineage_backend.store.connection.generations import Reader, View
from lineage_backend.store.connection.ids import digest
from lineage_backend.store.connection.leases import Lease
from lineage_backend.store.events import backup
from lineage_backend_client.replies.alerts import Alert
from ..forwarding.senders import REFUSALS, Endpoint, TooSoon
from .matching import Look, next_step
from .messages import request_of
from .passing import passed_since
from .rules import WebhookRule

_log = logging.getLogger(__name__)
_MOST_UNSENT = 1000
# Slack says these of a webhook that is revoked, or whose channel has gone.
_REFUSALS = (*REFUSALS, 403, 404, 410)
# An event may come so long after its time.
_EVENTS_LAG = HOUR


@dataclass(frozen=True)
class AlertSettings:
    rules: tuple[WebhookRule, ...] = ()
    every_seconds: int = 60


class Watcher:
    def __init__(
        self, waits: Backlog, settings: AlertSettings, retention: RetentionSettings, public_url: str
    ) -> None:
        self._waits, self._settings, self._public_url = waits, settings, public_url
        self._database, self._reader = waits.database, Reader(waits.database, retention)
        self._lease = Lease(self._database, "alerts")

    def running(self) -> AbstractContextManager[None]:
        return in_background("alerts", self._run)

    def look(self) -> None:
        """A message is stored before it is sent, and forgotten only once it has been taken."""
        with self._lease.held() as is_mine:
            # Half a graph would clear the alerts that the restore has brought.
            if not is_mine or backup.is_restoring(self._database):
                return
            self._waits.await_acknowledged(self._settings.every_seconds)
            rules = self._settings.rules
            for name, state in alerts.of_every_rule(self._database).items():
                if state.fault and all(name != each.name for each in rules):
                    alerts.write(self._database, name, replace(state, fault=None))
            states = {rule.name: alerts.read(self._database, rule.name) for rule in rules}
            started = now()
            sent, still_open, seen = self._reader.read(
                lambda view: self._steps(view, states, started),
                guard=AwaitingSearch(self._waits, self._settings.every_seconds),
            )
            for rule in rules:
                state = states[rule.name]
                state.open = [each for each in still_open if each.rule == rule.name]
                unsent = [*state.unsent, *(each for each in sent if each.rule == rule.name)]
                if (webhook := digest(f"{rule.format} {rule.webhook}".encode())) != state.webhook:
                    unsent, state.refused = [*state.refused, *unsent], []
                    state.webhook, state.fault, state.retry_at = webhook, None, 0
                if (lost := len(unsent) - _MOST_UNSENT) > 0:
                    _log.error("The alert rule %r drops its %d oldest messages", rule.name, lost)
                state.unsent, state.looked_at, state.seen = unsent[-_MOST_UNSENT:], started, seen
                self._save(rule, state)
            for rule in rules:
                self._send(rule, states[rule.name])

    def _steps(
        self, view: View, states: dict[str, RuleState], started: int
    ) -> tuple[list[Alert], list[Alert], list[str]]:
        """Return what to send, what stays open, and the runs that are dealt with."""
        rules, sent = self._settings.rules, list[Alert]()
        still_open = [alert for state in states.values() for alert in state.open]
        last = min(filter(None, (each.looked_at for each in states.values())), default=None)
        seen = {run for each in states.values() for run in each.seen}
        bad, ended = passed_since(view, (last or started) - _EVENTS_LAG, seen)
        times = dict.fromkeys(run.stamp.time for run in bad if last)
        looks = [Look(time, self._public_url, last, bad) for time in times]
        for look in (*looks, Look(None, self._public_url, last)):
            step = next_step(view, rules, still_open, look)
            sent, still_open = sent + step.sent, step.open
        return sent, still_open, ended

    def _run(self, stopped: threading.Event) -> None:
        while not stopped.is_set():
            try:
                self.look()
            except Exception as error:
                trace = None if isinstance(error, Unavailable) else error
                _log.warning("Alerts wait for the next look: %s", error, exc_info=trace)
            stopped.wait(self._settings.every_seconds)

    def _send(self, rule: WebhookRule, state: RuleState) -> None:
        endpoint = Endpoint(rule.webhook, _REFUSALS)
        while state.unsent and state.retry_at <= now():
            try:
                fault = endpoint.post(*request_of(rule, state.unsent[0]))
                taken = state.unsent.pop(0)
                state.refused = [*state.refused, *([taken] if fault else ())][-_MOST_UNSENT:]
                is_down = False
            except Unavailable as error:
                fault, is_down = str(error), True
                if isinstance(error, TooSoon):
                    state.retry_at = now() + min(int(error.seconds * SECOND), DAY)
            if fault:
                _log.warning("The webhook of the alert rule %r failed: %s", rule.name, fault)
            state.fault = (
                (state.fault[0] if state.fault else now(), f"failed: {fault}") if fault else None
            )
            self._save(rule, state)
            if is_down:
                return

    def _save(self, rule: WebhookRule, state: RuleState) -> None:
        self._lease.check(self._database)
        alerts.write(self._database, rule.name, state)
