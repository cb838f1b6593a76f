"""Rules that say by when their tables must be written."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta

from msgspec.structs import replace

from lineage_backend.analysis.health.status import Platform, troubles
from lineage_backend.analysis.references import dataset_reference, page_link
from lineage_backend.analysis.why.symptoms import some
from lineage_backend.catalog.dataset import Dataset
from lineage_backend.core.times import HOUR, SECOND, format_time
from lineage_backend.openlineage.facets import DROP
from lineage_backend.store.connection.generations import View
from lineage_backend.store.connection.ids import digest
from lineage_backend.store.history.past import Past, Period
from lineage_backend_client.replies.alerts import DAYS, Alert, AlertRule
from lineage_backend_client.replies.common import RunReference
from lineage_backend_client.replies.health import FindingKind, Trouble
from .rules import zone_of
from .watching import AFFECTED_SHOWN, watched_tables

_WRITES_READ = 20


def deadlines_around(rule: AlertRule, at: int) -> tuple[int, int]:
    """Return the last one that has come, and the next."""
    today = datetime.fromtimestamp(at // SECOND, zone := zone_of(rule)).date()
    days = (today + timedelta(days=each) for each in range(-8, 9))
    times = [
        int(datetime.combine(day, time.fromisoformat(rule.written_by or ""), zone).timestamp())
        * SECOND
        for day in days
        if DAYS[day.weekday()] in rule.days
    ]
    return max(each for each in times if each <= at), min(each for each in times if each > at)


class Deadline:
    def __init__(self, view: View, rule: AlertRule, at: int, public_url: str | None) -> None:
        self._view, self._rule, self._at, self._public_url = view, rule, at, public_url
        self._tables, self._past = watched_tables(view, rule), Past(view)
        self.last, self._next = deadlines_around(rule, at)

    def standing(self, platform: Platform, looked_at: int) -> Iterator[Alert]:
        """One that was missed and made up for since the last look stands for this look."""
        until = self.last if looked_at < self.last else self._at
        if late := self._unwritten(self.last, until):
            message = (
                f"Not written by {self._spelled(self.last)}: {some([e.name.name for e in late])}."
            )
            by = RunReference(since := format_time(self.last), None, None, None)
            yield self._alert(
                "missed_deadline",
                self.last,
                late,
                Trouble("missed_deadline", "broken", since, message, by, [], None),
            )
        waiting = (
            self._unwritten(self._next, self._at) if self._at >= self._start(self._next) else []
        )
        for cause in (each for each in platform.causes if each.symptom.state == "broken"):
            # Lateness is what the deadline itself judges.
            is_failure = cause.symptom.kind not in ("late", "stale")
            if is_failure and (at_risk := [e for e in waiting if e.key in cause.affected]):
                own = troubles(self._view, [cause])[id(cause)]
                message = f"Due by {self._spelled(self._next)}, and at risk: {own.message}"
                yield self._alert(
                    "deadline_at_risk", self._next, at_risk, replace(own, message=message)
                )
                return

    def _start(self, deadline: int) -> int:
        return deadline - self._rule.within_hours * HOUR

    def _unwritten(self, deadline: int, until: int) -> list[Dataset]:
        period = Period(until, since=self._start(deadline))
        seen = self._past.of_datasets([each.name for each in self._tables], period, _WRITES_READ)
        known = (each for each in self._tables if each.metadata.first_time <= deadline)
        written = {n for n in seen if any(run.versions.get(n, DROP) != DROP for run in seen[n])}
        return [each for each in known if each.name not in written]

    def _spelled(self, deadline: int) -> str:
        local = datetime.fromtimestamp(deadline // SECOND, zone_of(self._rule))
        return f"{local:%H:%M %Z on %Y-%m-%d}"

    def _alert(
        self, kind: FindingKind, deadline: int, tables: list[Dataset], cause: Trouble
    ) -> Alert:
        return Alert(
            id=digest(repr((self._rule.name, kind, deadline)).encode()),
            rule=self._rule.name,
            event="opened",
            time=format_time(self._at),
            cause=replace(cause, kind=kind),
            affected=[dataset_reference(e.key, e.name) for e in tables[:AFFECTED_SHOWN]],
            affected_count=len(tables),
            owners=sorted({*cause.owners, *(o for e in tables for o in e.annotations.owners)}),
            link=page_link(self._public_url, {"key": tables[0].key, "view": "why"}),
        )
