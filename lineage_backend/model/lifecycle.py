"""Whether a dataset is dropped. Three stamps tell that, however many versions it has."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import DROP
from .order import Order, Stamp
from .statements import Revision, Statement

# (is a DROP, before) -> the latest such version of the statements that are not being revised.
LatestOther = Callable[[bool, Stamp | None], Stamp | None]


class LifecycleState(Struct, frozen=True, array_like=True):
    versions: int = 0
    written: Stamp | None = None
    dropped: Stamp | None = None
    # The latest DROP that the dataset came back from.
    retired: Stamp | None = None

    @property
    def deleted(self) -> bool:
        return self.dropped != self.retired

    @property
    def deleted_at(self) -> int | None:
        return self.dropped.time if self.dropped and self.deleted else None

    @property
    def current(self) -> Stamp | None:
        return self.dropped if self.deleted else self.written


def revised_lifecycle(
    dataset: DatasetName,
    known: LifecycleState,
    revisions: Sequence[Revision],
    order: Order,
    latest_other: LatestOther,
) -> LifecycleState:
    """`latest_other` is asked only if a version is taken back, or a dropped dataset changes."""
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
    return LifecycleState(known.versions + len(news) - len(olds), written, dropped, retired)


def lifecycle_before(end: Stamp, order: Order, latest: LatestOther) -> LifecycleState:
    """Return it as it was then, but for the count of versions."""
    written, dropped = latest(False, end), latest(True, end)
    is_dropped = written and dropped and order.before(written, dropped)
    return LifecycleState(
        0, written, dropped, latest(True, written) if is_dropped else written and dropped
    )
