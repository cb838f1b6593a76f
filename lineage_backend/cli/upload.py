"""Posts the events of files in batches, and says which the server refused."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path
from typing import NamedTuple

from more_itertools import constrained_batches
from rich.console import Console
from rich.progress import Progress

from lineage_backend.core.errors import BadInput, LineageError
from lineage_backend.sources.files.event_files import STANDARD_INPUT
from lineage_backend.sources.source import SourceEvent
from lineage_backend_client import Client
from lineage_backend_client.connection import BATCH_ROUTE, OUTAGE_PATIENCE_S, BatchOutcome
from .terminal import counted, printable, progress_bar

_BATCH_EVENTS = 500
_BATCH_CHARACTERS = 4 << 20
# The server parses the next batches while it writes one.
_BATCHES_AT_ONCE = 3


# Reads a file, and tells the function that it is given of the bytes read.
Reader = Callable[[Path, Callable[[int], None]], Iterator[SourceEvent]]


def upload(
    client: Client, files: list[Path], read: Reader, console: Console, route: str = BATCH_ROUTE
) -> tuple[int, int]:
    """Return how many events got through, and how many did not."""
    # Unlike an executor's, these threads do not hold up Ctrl-C.
    with progress_bar(console) as progress, ThreadPool(_BATCHES_AT_ONCE) as senders:
        work = _Upload(partial(client.post_events, route=route), progress, senders)
        try:
            work.send_files(files, read)
        except LineageError as error:
            done = counted(work.loaded, "event")
            raise LineageError(f"{error}\n{done} got through. Loading again is safe.") from None
    return work.loaded, work.faults


def upload_events(
    client: Client, name: str, events: Iterator[SourceEvent], console: Console
) -> int:
    """Post events that are from no file. Return how many did not get through."""
    with progress_bar(console) as progress, ThreadPool(_BATCHES_AT_ONCE) as senders:
        work = _Upload(client.post_events, progress, senders)
        work.send(_FileEvent(name, each) for each in events)
    return work.faults


class _FileEvent(NamedTuple):
    file: Path | str
    found: SourceEvent

    def __str__(self) -> str:
        return f"{self.file}:{self.found.line}: event {self.found.number}"


class _Upload:
    def __init__(
        self,
        post: Callable[..., BatchOutcome],
        progress: Progress,
        senders: ThreadPool,
    ) -> None:
        self._post, self._progress, self._senders = post, progress, senders
        self._task = progress.add_task("Loading", total=None)
        self.loaded = self.faults = 0

    def send_files(self, files: list[Path], read: Reader) -> None:
        if STANDARD_INPUT not in files:
            self._progress.update(self._task, total=sum(file.stat().st_size for file in files))
        self.send(event for file in files for event in self._events(file, read))

    def send(self, events: Iterator[_FileEvent]) -> None:
        limits = _BATCH_CHARACTERS, _BATCH_EVENTS, lambda event: len(event.found.text)
        under_way: deque[tuple[Sequence[_FileEvent], AsyncResult[BatchOutcome]]] = deque()
        for batch in constrained_batches(events, *limits, strict=False):
            if len(under_way) == _BATCHES_AT_ONCE:
                self._await_reply(*under_way.popleft())
            given = [event.found.text for event in batch], OUTAGE_PATIENCE_S
            under_way.append((batch, self._senders.apply_async(self._post, given)))
        for sent in under_way:
            self._await_reply(*sent)

    def _events(self, file: Path, read: Reader) -> Iterator[_FileEvent]:
        is_empty = True
        try:
            for found in read(file, lambda size: self._progress.advance(self._task, size)):
                is_empty = False
                if found.fault:
                    self._fault(f"{_FileEvent(file, found)}: {found.fault}")
                else:
                    yield _FileEvent(file, found)
        except BadInput as error:
            self._fault(f"{file}: {error}")
        else:
            if is_empty:
                self._say(f"{file}: warning: holds no events")

    def _await_reply(self, batch: Sequence[_FileEvent], sent: AsyncResult[BatchOutcome]) -> None:
        failed, warnings = sent.get()
        for index, warning in warnings:
            self._say(f"{batch[index]}: warning: {warning}")
        for index, reason in failed.items():
            self._fault(f"{batch[index]}: {reason}")
        self.loaded += len(batch) - len(failed)
        self._progress.update(self._task, description=counted(self.loaded, "event"))

    def _fault(self, message: str) -> None:
        self.faults += 1
        self._say(message)

    def _say(self, message: str) -> None:
        self._progress.console.out(printable(message), highlight=False)
