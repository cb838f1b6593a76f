"""Whether a dataset is dropped, and when it was last written, however many versions it has."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import DROP
from .order import Order, Stamp
from .statements import Revision, Statement

RECENT_VERSIONS = 10
# (is a DROP, before) -> the latest such version of the statements that are not being revised.
LatestOther = Callable[[bool, Stamp | None], Stamp | None]


class LifecycleState(Struct, frozen=True, array_like=True):
    versions: int = 0
    written: Stamp | None = None
    dropped: Stamp | None = None
    # The latest DROP that the dataset came back from.
    retired: Stamp | None = None
    # The times of its last versions, the latest last.
    recent: tuple[int, ...] = ()

    @property
    def deleted(self) -> bool:
        return self.dropped != self.retired

    @property
    def deleted_at(self) -> int | None:
        return self.dropped.time if self.dropped and self.deleted else None

    @property
    def current(self) -> Stamp | None:
        return self.dropped if self.deleted else self.written

    @property
    def last_time(self) -> int | None:
        """That of its latest version, which may be a DROP."""
        return current.time if (current := self.current) else None


def revised_lifecycle(
    dataset: DatasetName,
    known: LifecycleState,
    revisions: Sequence[Revision],
    order: Order,
    latest_other: LatestOther,
    stored_times: Callable[[int], Sequence[int]],
) -> LifecycleState:
    """The last two are asked only if a version is taken back, or a dropped dataset changes.

    `stored_times` gives those of so many of the last versions, as they were before the revisions.
    """
    olds = [old for old, _ in revisions if old and dataset in old.versions]
    news = [new for _, new in revisions if dataset in new.versions]

    def stamps(statements: list[Statement], is_drop: bool) -> list[Stamp]:
        return [s.stamp for s in statements if (s.versions[dataset] == DROP) == is_drop]

    def latest(so_far: Stamp | None, is_drop: bool) -> Stamp | None:
        newest = order.last(stamps(news, is_drop))
        overtaken = so_far and newest and not order.before(newest, so_far)
        if so_far in stamps(olds, is_drop) and not overtaken:
            so_far = latest_other(is_drop, None)
        return order.last([so_far, newest])

    written, dropped = latest(known.written, False), latest(known.dropped, True)
    retired = dropped if written else None
    if written and dropped and order.before(written, dropped):
        earlier = [stamp for stamp in stamps(news, True) if order.before(stamp, written)]
        retired = order.last([*earlier, latest_other(True, written) if known.dropped else None])

    steps_back = any(
        old
        and dataset in old.versions
        and (dataset not in new.versions or new.stamp.time < old.stamp.time)
        for old, new in revisions
    )
    before: Sequence[int] = known.recent
    if steps_back or len(before) < min(known.versions, RECENT_VERSIONS):
        before = stored_times(RECENT_VERSIONS + len(olds))
    kept = (Counter(before) - Counter(s.stamp.time for s in olds)).elements() if olds else before
    recent = sorted([*kept, *(each.stamp.time for each in news)])[-RECENT_VERSIONS:]
    versions = known.versions + len(news) - len(olds)
    return LifecycleState(versions, written, dropped, retired, tuple(recent))


def lifecycle_before(end: Stamp, order: Order, latest: LatestOther) -> LifecycleState:
    """Return it as it was then, but for the count and the times of its versions."""
    written, dropped = latest(False, end), latest(True, end)
    is_dropped = written and dropped and order.before(written, dropped)
    return LifecycleState(
        0, written, dropped, latest(True, written) if is_dropped else written and dropped
    )
