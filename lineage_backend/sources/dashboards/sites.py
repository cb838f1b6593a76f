"""The dashboards of one installation of a tool, as a snapshot."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend_client.dashboards import (
    Dashboard,
    dashboard_namespace,
    facets_of,
    jobs_of,
    with_names,
)
from lineage_backend_client.replies.usage import SourceState
from ..snapshots import Changes, Gap, Item, Snapshot
from ..source import SourceEvent, numbered

AskForState = Callable[[str, str, list[str]], SourceState]


class Site(NamedTuple):
    """If it `is_whole`, a dashboard that it lacks has gone. Each of `faults` has cost some."""

    tool: str
    name: str
    dashboards: list[Dashboard]
    faults: list[SourceEvent]
    is_whole: bool = False

    @property
    def namespace(self) -> str:
        return dashboard_namespace(self.tool, self.name)

    def snapshot(self, gaps: Iterable[Gap] = ()) -> Snapshot:
        items = [
            Item("dashboards", name, facets_of(each), list(jobs_of(self.namespace, name, each)))
            for name, each in with_names(self.dashboards)
        ]
        is_sure = self.is_whole and not self.faults
        return Snapshot(
            self.namespace,
            items,
            list(gaps),
            surely_gone=lambda absent: absent * is_sure,
            part="dashboards",
        )

    def events(self, state_of: AskForState, time: int) -> Iterator[SourceEvent]:
        """A file is sent whole, and the graph says which dashboards have left it."""
        snapshot = self.snapshot()
        state = state_of(self.namespace, self.namespace, snapshot.dataset_names)
        yield from self.faults
        yield from numbered(
            Changes(snapshot, replace(state, objects=None), forced=False).events(time)
        )
