"""The jobs, the age and the origins of an edge or a bridge."""

from collections.abc import Sequence

from msgspec import Struct

from lineage_backend.amundsen.resources import Origin
from lineage_backend.store.graph import DATABUILDER, PairEdge, PairStatus
from lineage_backend.store.lookup import JobStatus


class EdgeDetails(Struct, frozen=True, eq=False, gc=False):
    """The edges into one table mostly share it. `via` are keys."""

    jobs: list[JobStatus]
    via: list[str]
    last_seen: int
    indirect: bool
    origins: list[Origin]
    retired: bool


def details_of_edge(edge: PairEdge, status: PairStatus | None) -> EdgeDetails | None:
    if status is None or (seen := status.seen if edge.seen is None else edge.seen) is None:
        return None
    origin: Origin = DATABUILDER if edge.pair == DATABUILDER else "events"
    jobs = [status.job] if status.job else []
    return EdgeDetails(jobs, [], seen, bool(edge.indirect), [origin], edge.retired)


def details_of_path(
    hops: Sequence[list[PairEdge]], via: list[str], statuses: dict[str, PairStatus]
) -> EdgeDetails | None:
    """Join what several jobs state. None if a commit has removed an edge since the walk.

    A bridge is as old as its oldest part, and indirect or retired if any part is.
    """
    jobs: list[JobStatus] = []
    times, indirect, origins = [], False, set[Origin]()
    for edges in hops:
        stated = [e for edge in edges if (e := details_of_edge(edge, statuses.get(edge.pair)))]
        if not stated:
            return None
        times.append(max(each.last_seen for each in stated))
        jobs += sorted({job for each in stated for job in each.jobs})
        indirect = indirect or all(each.indirect for each in stated)
        origins.update(*(each.origins for each in stated))
    events_first = sorted(origins, reverse=True)
    retired = any(edge.retired for edges in hops for edge in edges)
    return EdgeDetails(list(dict.fromkeys(jobs)), via, min(times), indirect, events_first, retired)
