"""Posts the events of files in batches, and says which the server refused."""

from collections import deque
from collections.abc import Callable, Iterator
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import Progress

from lineage_backend.cli.progress import progress_bar
from lineage_backend.cli.terminal import counted, printable
from lineage_backend.client.connection import OUTAGE_PATIENCE_S, Client
from lineage_backend.client.event_files import STANDARD_INPUT
from lineage_backend.client.scanner import ScannedEvent
from lineage_backend.core.errors import BadInput, LineageError, TooLarge

_BATCH_EVENTS = 500
_BATCH_CHARACTERS = 4 << 20
# The server parses the next batches while it writes one.
_BATCHES_AT_ONCE = 3


# Reads a file, and tells the function that it is given of the bytes read.
Reader = Callable[[Path, Callable[[int], None]], Iterator[ScannedEvent]]


def upload(client: Client, files: list[Path], read: Reader, console: Console) -> tuple[int, int]:
    """Return how many events got through, and how many did not."""
    # Unlike an executor's, these threads do not hold up Ctrl-C.
    with progress_bar(console) as progress, ThreadPool(_BATCHES_AT_ONCE) as senders:
        work = _Upload(client, read, progress, senders)
        try:
            work.send_all(files)
        except LineageError as error:
            done = counted(work.loaded, "event")
            raise LineageError(f"{error}\n{done} got through. Loading again is safe.") from None
    return work.loaded, work.faults


class _Placed(NamedTuple):
    file: Path
    found: ScannedEvent

    def __str__(self) -> str:
        return f"{self.file}:{self.found.line}: event {self.found.number}"


class _Sent(NamedTuple):
    batch: list[_Placed]
    report: AsyncResult[dict[str, Any]]


class _Upload:
    def __init__(
        self, client: Client, read: Reader, progress: Progress, senders: ThreadPool
    ) -> None:
        self._read = read
        self._client, self._progress, self._senders = client, progress, senders
        self._task = progress.add_task("Loading", total=None)
        self.loaded = self.faults = 0

    def send_all(self, files: list[Path]) -> None:
        if STANDARD_INPUT not in files:
            self._progress.update(self._task, total=sum(file.stat().st_size for file in files))
        under_way: deque[_Sent] = deque()
        for batch in self._batches(files):
            if len(under_way) == _BATCHES_AT_ONCE:
                self._settle(under_way.popleft())
            under_way.append(self._send(batch))
        for sent in under_way:
            self._settle(sent)

    def _batches(self, files: list[Path]) -> Iterator[list[_Placed]]:
        batch: list[_Placed] = []
        characters = 0
        for event in (event for file in files for event in self._events(file)):
            batch.append(event)
            characters += len(event.found.text)
            if len(batch) >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
        if batch:
            yield batch

    def _events(self, file: Path) -> Iterator[_Placed]:
        is_empty = True
        try:
            for found in self._read(file, lambda size: self._progress.advance(self._task, size)):
                is_empty = False
                if found.fault:
                    self._fault(f"{_Placed(file, found)}: {found.fault}")
                else:
                    yield _Placed(file, found)
        except BadInput as error:
            self._fault(f"{file}: {error}")
        else:
            if is_empty:
                self._say(f"{file}: warning: holds no events")

    def _send(self, batch: list[_Placed]) -> _Sent:
        given = [event.found.text for event in batch], OUTAGE_PATIENCE_S
        return _Sent(batch, self._senders.apply_async(self._client.post_batch, given))

    def _settle(self, sent: _Sent) -> None:
        batch = sent.batch
        try:
            report = sent.report.get()
        except TooLarge as error:
            if len(batch) == 1:
                self._fault(f"{batch[0]}: {error}")
            else:
                self._settle(self._send(batch[: len(batch) // 2]))
                self._settle(self._send(batch[len(batch) // 2 :]))
            return
        for warning in report.get("warnings", []):
            self._say(f"{batch[warning['index']]}: warning: {warning['message']}")
        failed = report.get("failed_events", [])
        for failure in failed:
            self._fault(f"{batch[failure['index']]}: {failure['reason']}")
        self.loaded += len(batch) - len(failed)
        self._progress.update(self._task, description=counted(self.loaded, "event"))

    def _fault(self, message: str) -> None:
        self.faults += 1
        self._say(message)

    def _say(self, message: str) -> None:
        self._progress.console.out(printable(message), highlight=False)
