"""What `doctor` reports of the events themselves: those waiting, set aside, or from the future."""

from msgspec import Struct

from lineage_backend.core.times import CLOCK_TOLERANCE, format_time, now
from lineage_backend.openlineage.events import first_id_at
from lineage_backend.openlineage.parse import parse_stored
from lineage_backend.store.catalog import alerts
from lineage_backend.store.connection.database import Runner
from lineage_backend.store.events import backlog, backup, event_log, replaying
from lineage_backend.store.events.backlog import BacklogState, SetAsideEvent
from lineage_backend.store.events.event_log import Span
from lineage_backend_client.replies.common import IsoTime

_EXAMPLES = 3
_MOST_COUNTED = 10_000


class FutureEvents(Struct, frozen=True):
    """At most 10,000 are counted. The last two are of the event that is furthest ahead."""

    events: int
    after: IsoTime
    latest: IsoTime
    job: str | None


class WritePathReport(Struct, frozen=True):
    backlog: BacklogState
    set_aside: list[SetAsideEvent]
    future: FutureEvents | None
    purging: bool
    restoring: bool
    failing_webhooks: list[str]


def write_path_report(runner: Runner) -> WritePathReport:
    return WritePathReport(
        backlog=backlog.backlog_state(runner),
        set_aside=backlog.list_set_aside(runner, _EXAMPLES),
        future=_future_events(runner),
        purging=bool(replaying.purged_events(runner, 1)),
        restoring=backup.is_restoring(runner),
        failing_webhooks=[words for *_, words in alerts.failing(runner)],
    )


def _future_events(runner: Runner) -> FutureEvents | None:
    after = now() + CLOCK_TOLERANCE
    ids = event_log.event_ids(runner, Span(first_id_at(after)), _MOST_COUNTED, newest_first=True)
    for _, text in event_log.texts_of(runner, ids[:1]):
        event = parse_stored(text)
        job = event.job.name.name if event.job else None
        return FutureEvents(len(ids), format_time(after), format_time(event.time), job)
    return None
