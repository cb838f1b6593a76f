"""The publisher."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from databuilder.publisher.base_publisher import Publisher
from pyhocon import ConfigTree

from lineage_backend_databuilder.connection import Connection, LineageBackendError, required_text
from lineage_backend_databuilder.files import NODE_FIELDS, RELATION_FIELDS, Row, files_in, rows_of

_log = logging.getLogger(__name__)

# Events wait while the server writes a chunk, so it is kept small.
_ROWS_PER_CHUNK = 1000
_CHARACTERS_PER_CHUNK = 2_000_000
_ROW_AT_FAULT = re.compile(r"`\$\.(?:nodes|relations)\[(\d+)\]")


class LineageBackendPublisher(Publisher):  # type: ignore[misc]
    """Sends the files of `FsNeo4jCSVLoader` to lineage-backend."""

    def init(self, conf: ConfigTree) -> None:
        self._tag = required_text(conf, self.get_scope(), "job_publish_tag")
        self._rows_per_chunk = conf.get_int("chunk_size", _ROWS_PER_CHUNK)
        nodes = conf.get_string("node_files_directory", None)
        relations = conf.get_string("relation_files_directory", None)
        if nodes is None and relations is None:
            raise LineageBackendError(f"{self.get_scope()}.node_files_directory: missing")
        self._files = [(file, "nodes", NODE_FIELDS) for file in files_in(nodes)]
        self._files += [(file, "relations", RELATION_FIELDS) for file in files_in(relations)]
        self._connection = Connection(conf, self.get_scope())

    def publish_impl(self) -> None:
        sent = changed = 0
        try:
            for file, kind, fields in self._files:
                for chunk in _chunks(rows_of(file, fields), self._rows_per_chunk):
                    changed += self._send(file, kind, chunk)
                    sent += len(chunk)
        finally:
            self._connection.close()
        _log.info("Published %d rows, of which %d were new or changed", sent, changed)

    def get_scope(self) -> str:
        return "publisher.lineage_backend"

    def _send(self, file: Path, kind: str, rows: list[Row]) -> int:
        body = {"published_tag": self._tag, kind: [row.body for row in rows]}
        try:
            receipt = self._connection.post("rows", body)
        except LineageBackendError as error:
            if error.status == 413 and len(rows) > 1:
                middle = len(rows) // 2
                return self._send(file, kind, rows[:middle]) + self._send(file, kind, rows[middle:])
            at_fault = _ROW_AT_FAULT.search(str(error))
            line = rows[int(at_fault[1]) if at_fault else 0].line
            raise LineageBackendError(f"{file}, line {line}: {error}", error.status) from None
        for warning in receipt["warnings"]:
            _log.warning("%s: %s", file.name, warning)
        return int(receipt["changed"])


def _chunks(rows: Iterable[Row], most: int) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    characters = 0
    for row in rows:
        chunk.append(row)
        characters += row.characters
        if len(chunk) >= most or characters >= _CHARACTERS_PER_CHUNK:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
