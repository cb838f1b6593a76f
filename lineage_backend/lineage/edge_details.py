"""What stands behind an edge or a bridge: its jobs, its age and its origins."""

from collections.abc import Sequence

from msgspec import Struct

from lineage_backend.lineage.walk import PairEdge
from lineage_backend.store.graph import DATABUILDER, PairStatus
from lineage_backend.store.lookup import JobStatus


class EdgeDetails(Struct, frozen=True, eq=False, gc=False):
    """The edges into one table mostly share it. `via` are keys."""

    jobs: list[JobStatus]
    via: list[str]
    last_seen: int
    indirect: bool
    origins: list[str]
    retired: bool


def details_of_edge(step: PairEdge, status: PairStatus | None) -> EdgeDetails | None:
    if status is None or (seen := status.seen if step.seen is None else step.seen) is None:
        return None
    origin = DATABUILDER if step.pair == DATABUILDER else "events"
    jobs = [status.job] if status.job else []
    return EdgeDetails(jobs, [], seen, bool(step.indirect), [origin], step.retired)


def details_of_path(
    edges: Sequence[list[PairEdge]], via: list[str], statuses: dict[str, PairStatus]
) -> EdgeDetails | None:
    """Join what several jobs state. None if a commit has removed an edge since the walk.

    A bridge is as old as its oldest part, and indirect or retired if any part is.
    """
    jobs: list[JobStatus] = []
    times, indirect, origins = [], False, set[str]()
    for steps in edges:
        stated = [e for step in steps if (e := details_of_edge(step, statuses.get(step.pair)))]
        if not stated:
            return None
        times.append(max(each.last_seen for each in stated))
        jobs += sorted({job for each in stated for job in each.jobs})
        indirect = indirect or all(each.indirect for each in stated)
        origins.update(*(each.origins for each in stated))
    events_first = sorted(origins, reverse=True)
    retired = any(step.retired for steps in edges for step in steps)
    return EdgeDetails(list(dict.fromkeys(jobs)), via, min(times), indirect, events_first, retired)
