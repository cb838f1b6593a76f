"""Reads the CSV files of `FsNeo4jCSVLoader`."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lineage_backend_databuilder.connection import LineageBackendError

NODE_FIELDS: tuple[str, ...] = ("LABEL", "KEY")
RELATION_FIELDS = ("START_LABEL", "START_KEY", "END_LABEL", "END_KEY", "TYPE", "REVERSE_TYPE")

# The loader marks whole numbers and booleans so. All else stays text: `007` is no number.
_UNQUOTED = ":UNQUOTED"
_BOOLEANS = {"true": True, "false": False}
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")

# A query's text is longer than the default allows. Databuilder's own publisher raises it too.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


class Row(NamedTuple):
    line: int
    characters: int
    body: dict[str, object]


def files_in(folder: str | None) -> list[Path]:
    if folder is None:
        return []
    if not Path(folder).is_dir():
        raise LineageBackendError(f"{folder}: no such folder")
    return sorted(f for f in Path(folder).iterdir() if f.is_file() and not f.name.startswith("."))


def rows_of(file: Path, fields: tuple[str, ...]) -> Iterator[Row]:
    with file.open(encoding="utf-8-sig", newline="") as text:
        reader = csv.reader(text, strict=True)
        try:
            records = filter(None, reader)
            header = [name.strip() for name in next(records, fields)]
            missing = [field for field in fields if field not in header]
            if missing:
                raise csv.Error(f"the header lacks {', '.join(missing)}")
            for values in records:
                if len(values) != len(header):
                    raise csv.Error(f"{len(values)} values, and the header has {len(header)}")
                record = {name: values[place] for place, name in enumerate(header)}
                yield Row(reader.line_num, sum(map(len, values)), _body(record, fields))
        except csv.Error as error:
            raise LineageBackendError(f"{file}, line {reader.line_num}: {error}") from None
        except UnicodeError as error:
            raise LineageBackendError(f"{file}: not UTF-8: {error}") from None


def _body(record: dict[str, str], fields: tuple[str, ...]) -> dict[str, object]:
    body: dict[str, object] = {field.lower(): record.pop(field) for field in fields}
    body["properties"] = dict(_property(name, text) for name, text in record.items())
    return body


def _property(name: str, text: str) -> tuple[str, object]:
    if not name.endswith(_UNQUOTED):
        return name, text
    value = int(text) if _WHOLE_NUMBER.fullmatch(text) else _BOOLEANS.get(text.lower(), text)
    return name[: -len(_UNQUOTED)], value
