"""Takes the events of a request, from HTTP or Kafka: the good are stored, and the bad reported."""

import logging
from typing import NamedTuple

from lineage_backend.core.errors import LineageError
from lineage_backend.core.limits import Limits
from lineage_backend.openlineage.parse import too_many_edges
from lineage_backend.store.events.backlog import FROM_THE_FUTURE
from .arrivals import Arrival, Arrivals, is_too_far_ahead, wrong_clock
from .writer import Writer

_log = logging.getLogger(__name__)


class Report(NamedTuple):
    """`failed` and `warnings` go by index, from 0."""

    received: int
    failed: dict[int, LineageError]
    warnings: list[tuple[int, str]]


class Restored(NamedTuple):
    """For the events of a backup. `sent_to` are the forwarding targets that have had them."""

    sent_to: list[str]


def _checked(arrival: Arrival, limits: Limits, restored: Restored | None) -> Arrival | LineageError:
    """A restore loses nothing, so it sets aside what would otherwise be refused."""
    is_ahead = is_too_far_ahead(arrival.id, limits)
    if restored is None:
        return wrong_clock(arrival.id, limits) if is_ahead else arrival
    fault = FROM_THE_FUTURE if is_ahead else None
    properties = arrival.stored.properties | {"sent_to": restored.sent_to or None, "fault": fault}
    return arrival._replace(
        stored=arrival.stored._replace(properties=properties),
        warnings=(f"event: stored, but set aside: {fault}",) if fault else arrival.warnings,
    )


class Intake:
    """The events are durable once this is made. It keeps none of them in memory."""

    def __init__(self, arrivals: Arrivals, writer: Writer, restored: Restored | None = None):
        arrivals = [
            _checked(each, writer.limits, restored) if isinstance(each, Arrival) else each
            for each in arrivals
        ]
        good = {index: each for index, each in enumerate(arrivals) if isinstance(each, Arrival)}
        for each in good.values():
            if each.warnings:
                # As a repr, so that names from the event cannot forge a line of the log.
                job = each.stored.job
                _log.warning("Event of job %r: %r", job and job.name, each.warnings)
        awaited = writer.append(list(good.values()))
        self._writer = writer
        self._awaited = {index: each.id for index, each in good.items() if each.id in awaited}
        self._report = Report(
            len(arrivals),
            {index: each for index, each in enumerate(arrivals) if not isinstance(each, Arrival)},
            [(index, text) for index, each in good.items() for text in each.warnings],
        )

    def report(self) -> Report:
        """Wait for the events that are acknowledged only once they are applied."""
        if not self._awaited:
            return self._report
        received, failed, warnings = self._report
        limits, ids = self._writer.limits, set(self._awaited.values())
        faults = self._writer.backlog.await_outcomes(ids, limits.wait_seconds)
        for index, event_id in self._awaited.items():
            if event_id not in faults:
                failed[index] = too_many_edges(limits.run_edges)
            elif fault := faults[event_id]:
                warnings.append((index, f"event: stored, but set aside: {fault}"))
        return Report(received, dict(sorted(failed.items())), warnings)
