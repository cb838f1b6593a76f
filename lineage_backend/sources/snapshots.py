"""A sync says all that a source has. This compares that with what the last sync said."""

import json
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from lineage_backend.openlineage.facets import DROP
from lineage_backend_client.replies.usage import SourceState
from .sql_events import Json, event_text, job_deletion_text, lifecycle_facets

# A sync stops if more than this share of its scope has gone, and at least so many items.
_MOST_GONE, _FEW = 0.2, 5


class Item(NamedTuple):
    """A table, a routine or the like. It is a dataset, some jobs, or both.

    `part` is its kind, in the plural. `identity` stays the same when it is renamed. `dataset` has
    facets, and each of `jobs` the fields of a job event.
    """

    part: str
    name: str
    dataset: Json | None = None
    jobs: Sequence[Json] = ()
    identity: str = ""

    @property
    def digest(self) -> str:
        said = json.dumps([self.dataset, self.jobs], sort_keys=True)
        return blake2b(said.encode(), digest_size=8).hexdigest()

    @property
    def job_names(self) -> list[tuple[str, str]]:
        return [(each["job"]["namespace"], each["job"]["name"]) for each in self.jobs]


class Known(NamedTuple):
    """An item as the last sync saw it. With no `digest`, only other producers have named it."""

    part: str
    name: str
    digest: str
    identity: str
    is_dataset: bool
    jobs: Sequence[Sequence[str]]


class Gap(NamedTuple):
    """What could not be read. If it `hides_readers`, answers about the source are in doubt."""

    part: str
    reason: str
    remedy: str
    hides_readers: bool = True


class Snapshot(NamedTuple):
    """`surely_gone` picks, of the items that it lacks, those that no longer exist.

    The items called `unread` exist, and stay as the last sync saw them.
    """

    namespace: str
    items: list[Item]
    gaps: list[Gap]
    is_in_scope: Callable[[str], bool] = lambda _: True
    surely_gone: Callable[[list[Known]], list[Known]] = list
    unread: frozenset[str] = frozenset()
    # What the datasets count as that only other producers have named.
    part: str = "tables"

    @property
    def dataset_names(self) -> list[str]:
        return [*(each.name for each in self.items if each.dataset is not None), *self.unread]


class Changes:
    """`unsure` are missing from the snapshot, and may only be hidden from the role."""

    def __init__(self, snapshot: Snapshot, state: SourceState, *, forced: bool) -> None:
        self._namespace, self._dropped = snapshot.namespace, set(state.dropped)
        self._known = {(k.part, k.name): k for k in map(Known._make, state.objects or ())}
        items = (
            e for e in snapshot.items if e.name not in snapshot.unread or e[:2] not in self._known
        )
        self._items = {(each.part, each.name): each for each in items}
        lost = self._dropped.union(state.missing)
        self.new = [each for key, each in self._items.items() if key not in self._known]
        self.changed = [
            each
            for key, each in self._items.items()
            if key in self._known and (self._known[key].digest != each.digest or each.name in lost)
        ]
        names, unread = {name for _, name in self._known}, {each.part for each in snapshot.gaps}
        others = (Known(snapshot.part, n, "", "", True, ()) for n in state.others if n not in names)
        absent = [
            each
            for each in [*(k for key, k in self._known.items() if key not in self._items), *others]
            if snapshot.is_in_scope(each.name)
            and not (each.part in unread or each.name in snapshot.unread)
        ]
        by_identity = {(each.part, each.identity): each for each in absent if each.identity}
        moved = {e.name: k for e in self.new if (k := by_identity.get((e.part, e.identity)))}
        self.renamed = {name: each.name for name, each in moved.items()}
        absent = [each for each in absent if each not in moved.values()]
        self.gone = absent if forced else snapshot.surely_gone(absent)
        self.unsure = sorted({e.name for e in absent} - {e.name for e in self.gone})
        self._ended = [*self.gone, *moved.values()]

    def __bool__(self) -> bool:
        return bool(self.new or self.changed or self.gone)

    @property
    def deletes_much(self) -> bool:
        """Other producers' short-lived tables count only the first time."""
        gone = sum(bool(each.digest) or not self._known for each in self.gone)
        is_much = gone >= max(_FEW, _MOST_GONE * (gone + len(self._items)))
        return is_much or bool(gone and not self._items)

    def events(self, time: int) -> Iterator[str]:
        """A view may have taken a table's name, and then nothing is dropped."""
        staying = {each.name for each in self._items.values() if each.dataset is not None}
        staying.update(self.renamed.values())
        jobs = {name for each in self._items.values() for name in each.job_names}
        for each in [*self._ended, *(self._known[i.part, i.name] for i in self.changed)]:
            yield from (
                job_deletion_text(j[0], j[1], time) for j in each.jobs if tuple(j) not in jobs
            )
            if each.is_dataset and each.name not in staying:
                yield self._dataset_event(each.name, time, lifecycle_facets(DROP))
        for item in [*self.new, *self.changed]:
            if item.dataset is not None:
                yield self._dataset_event(item.name, time, item.dataset | self._arrival(item.name))
            yield from (event_text("JobEvent", time, **each) for each in item.jobs)

    def known_after(self) -> list[Known]:
        ended = {(each.part, each.name) for each in self._ended}
        kept = {key: each for key, each in self._known.items() if key not in ended}
        for key, i in self._items.items():
            kept[key] = Known(*key, i.digest, i.identity, i.dataset is not None, i.job_names)
        return [kept[key] for key in sorted(kept)]

    def _arrival(self, name: str) -> Json:
        """A version says when a table was written, so one is made only where it is needed."""
        if name in self.renamed:
            previous = {"namespace": self._namespace, "name": self.renamed[name]}
            return lifecycle_facets("RENAME", previousIdentifier=previous)
        return lifecycle_facets("CREATE") if name in self._dropped else {}

    def _dataset_event(self, name: str, time: int, facets: Json) -> str:
        dataset = {"namespace": self._namespace, "name": name, "facets": facets}
        return event_text("DatasetEvent", time, dataset=dataset)
