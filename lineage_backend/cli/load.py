"""`load`."""

from collections import deque
from collections.abc import Iterator
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

import click
from rich.console import Console
from rich.progress import Progress

from lineage_backend.cli.client import OUTAGE_PATIENCE_S, Client, client_option
from lineage_backend.cli.event_files import STANDARD_INPUT, SUFFIXES, files_in, read_events
from lineage_backend.cli.progress import progress_bar
from lineage_backend.cli.settings import config_option
from lineage_backend.cli.terminal import counted, printable
from lineage_backend.errors import BadInput, LineageError, TooLarge
from lineage_backend.events.scanner import Found

_BATCH_EVENTS = 500
_BATCH_CHARACTERS = 4 << 20
# The server parses the next batches while it writes one.
_BATCHES_AT_ONCE = 3


@click.command()
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True, path_type=Path),
)
@client_option
@config_option
def load(files: tuple[Path, ...], client: Client) -> None:
    """Post events from NDJSON, a JSON array, one event, a folder, .gz, or - for standard input.

    Good events are kept and bad ones listed. Loading a file again changes nothing.
    """
    console = Console(stderr=True)
    # Unlike an executor's, these threads do not hold up Ctrl-C.
    with progress_bar(console) as progress, ThreadPool(_BATCHES_AT_ONCE) as senders:
        upload = _Upload(client, progress, senders)
        try:
            upload.send_all([file for path in files for file in _files(path, console)])
        except LineageError as error:
            done = counted(upload.loaded, "event")
            raise LineageError(f"{error}\n{done} got through. Loading again is safe.") from None
    faults = f"; {upload.faults:,} could not be loaded" if upload.faults else ""
    click.echo(f"Loaded {counted(upload.loaded, 'event')}{faults}.")
    if upload.faults:
        raise SystemExit(1)


def _files(path: Path, console: Console) -> list[Path]:
    if not path.is_dir():
        return [path]
    files, others = files_in(path)
    kinds = f"{', '.join(SUFFIXES)}, or one of those with .gz"
    if not files:
        raise click.ClickException(printable(f"{path} holds no event files ({kinds})."))
    if others:
        skipped = f"{counted(len(others), 'file')} such as {others[0].name}"
        console.out(printable(f"{path}: skipping {skipped}; only {kinds}"), highlight=False)
    return files


class _Placed(NamedTuple):
    file: Path
    found: Found

    def __str__(self) -> str:
        return f"{self.file}:{self.found.line}: event {self.found.number}"


class _Sent(NamedTuple):
    batch: list[_Placed]
    report: AsyncResult[dict[str, Any]]


class _Upload:
    def __init__(self, client: Client, progress: Progress, senders: ThreadPool) -> None:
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
            for found in read_events(file, lambda size: self._progress.advance(self._task, size)):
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
        body = f"[{','.join(event.found.text for event in batch)}]".encode()
        return _Sent(batch, self._senders.apply_async(self._post, [body]))

    def _post(self, body: bytes) -> dict[str, Any]:
        reply = self._client.call(
            "POST",
            "/api/v1/lineage/batch",
            patience_s=OUTAGE_PATIENCE_S,
            data=body,
            headers={"Content-Type": "application/json"},
        )
        return {} if reply.status_code == 204 else self._client.json(reply, "summary")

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
