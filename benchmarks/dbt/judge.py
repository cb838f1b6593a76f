"""Builds each change. It breaks if the build fails, and a column changes if its data does."""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from .project import SHOP, SOURCES, changed

Dbt = Callable[..., bool]
Column = tuple[str, str]
_OF_THE_CLOCK = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


@contextmanager
def dbt_in(python: Path | str) -> Iterator[Dbt]:
    """Yield a function of a folder and dbt's arguments, which tells whether that succeeded."""
    command = [python, "-P", Path(__file__).with_name("forking_dbt.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:

        def run(folder: Path, *arguments: str) -> bool:
            assert own.stdin
            assert own.stdout
            print(json.dumps([str(folder), *arguments]), file=own.stdin, flush=True)
            return own.stdout.readline().strip() == "0"

        yield run


class Verdict(NamedTuple):
    """`rewrites` has the old and the new SQL of each changed model."""

    change: str
    breaks: bool
    columns: set[Column]
    reply: Any
    rewrites: list[tuple[str, str]]

    @property
    def is_stopped(self) -> bool:
        return bool(self.reply["verdict"] != "no")

    @property
    def missed(self) -> set[Column]:
        rows = [row for each in self.reply["changes"] for row in each["reaches"]]
        said = {row["name"]: row["columns"] or None for row in rows}
        said |= {
            e["table"]["name"]: None if e["rows"] else e["values"] for e in self.reply["changes"]
        }
        return {
            (t, c) for t, c in self.columns if (own := said.get(t, ())) is not None and c not in own
        }


class Judge:
    """`command` runs one of this project's commands, and returns what it printed."""

    def __init__(self, dbt: Dbt, folder: Path, command: Callable[..., str]) -> None:
        self._dbt, self._folder, self._command = dbt, folder, command
        self._file, self._production = folder / "shop.duckdb", folder / "production.duckdb"
        SHOP.write(folder)
        for night in (0, 30):
            self._add_rows(night)
            assert dbt(folder, "build"), (folder / "dbt.out").read_text()
        assert dbt(folder, "docs", "generate")
        command("load", str(folder / "target"), "--namespace", "duckdb://shop.duckdb")
        self._add_rows(60)
        shutil.copy(self._file, self._production)
        assert dbt(folder, "compile", "--target", "ci", "--target-path", "ci")
        self._sql = self._compiled()
        assert dbt(folder, "build")
        self._data = self._read() or {}
        with duckdb.connect(self._file) as own:
            listed = own.sql(
                "select schema_name, table_name, column_name, data_type from "
                "duckdb_columns() where database_name = 'shop' and not internal"
            ).fetchall()
        self.schema: dict[str, Any] = {"shop": {}}
        for schema, table, column, kind in listed:
            place = self.schema["shop"].setdefault(schema.replace("analytics", "pr_42"), {})
            place.setdefault(table, {})[column] = kind

    def verdict(self, seed: int) -> Verdict:
        (project, said), folder = changed(seed), self._folder
        project.write(folder)
        self._file.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        shutil.copy(self._production, self._file)
        assert self._dbt(folder, "compile", "--target", "ci", "--target-path", "ci"), said
        reply = json.loads(self._command("check", str(folder / "ci"), "--format", "json"))
        rewrites = [
            (self._sql[k], sql) for k, sql in self._compiled().items() if sql != self._sql[k]
        ]
        data = self._read() if self._dbt(folder, "build", "--fail-fast") else None
        columns = {
            key for key, values in (data or {}).items() if self._data.get(key, values) != values
        }
        return Verdict(said, data is None, columns, reply, rewrites)

    def _compiled(self) -> dict[str, str]:
        nodes = json.loads((self._folder / "ci" / "manifest.json").read_text())["nodes"]
        return {
            k: n["compiled_code"] for k, n in nodes.items() if k.startswith(("model", "snapshot"))
        }

    def _add_rows(self, first: int) -> None:
        with duckdb.connect(self._file) as own:
            own.execute(SOURCES.format(first))

    def _read(self) -> dict[Column, list[str]] | None:
        """A view that can no longer be read is a failure too, which dbt does not see."""
        tables = "select table_name from information_schema.tables where table_schema = 'analytics'"
        found = {}
        with duckdb.connect(self._file) as own:
            for (table,) in own.sql(tables).fetchall():
                if not any(self._folder.glob(f"*s/{table}.*")):
                    continue
                try:
                    rows = (result := own.sql(f"from analytics.{table}")).fetchall()
                except duckdb.Error:
                    return None
                for place, column in enumerate(result.columns):
                    values = (
                        round(v, 6) if isinstance(v := row[place], float) else v for row in rows
                    )
                    found[f"shop.analytics.{table}", column] = sorted(map(str, values))
        return {key: values for key, values in found.items() if key[1] not in _OF_THE_CLOCK}
