"""A LookML project's views, explores and dashboards, after refinements and `extends`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import lkml

from lineage_backend.core.decoding import read_text
from lineage_backend.core.errors import BadInput
from ..source import SourceEvent
from ..sql_events import Json
from .yaml_files import yaml_in

FIELD_KINDS = ("dimensions", "dimension_groups", "measures", "filters", "parameters")
_CONSTANT = re.compile(r"@\{(\w+)\}")
_EXTENDED = "${EXTENDED}"


def files_of(folder: Path) -> list[Path]:
    found = (each for pattern in ("*.lkml", "*.dashboard.lookml") for each in folder.rglob(pattern))
    return sorted(
        e for e in found if not any(p.startswith(".") for p in e.relative_to(folder).parts)
    )


class Project:
    """Every file is taken to be included in every model. A model's own explores go first."""

    def __init__(self, folder: Path) -> None:
        self.faults, self.dashboards = list[SourceEvent](), list[Json]()
        self._folder, files = folder, files_of(folder)
        parsed = {file: self._parsed(file) for file in files if file.suffix == ".lkml"}
        self._constants = {
            each["name"]: each.get("value", "")
            for own in parsed.values()
            for each in own.get("constants", ())
        }
        self._views = _refined(
            view for own in parsed.values() for view in self._filled(own.get("views", []))
        )
        models = {
            file.name.removesuffix(".model.lkml"): own
            for file, own in parsed.items()
            if file.name.endswith(".model.lkml")
        }
        shared = [own for file, own in parsed.items() if not file.name.endswith(".model.lkml")]
        self._explores = {
            model: _refined(
                e for own in (*shared, *others) for e in self._filled(own.get("explores", []))
            )
            for model, others in {
                "": list(models.values()),
                **{name: [own] for name, own in models.items()},
            }.items()
        }
        self._extended: dict[str, Json | None] = {}
        for file in (each for each in files if each.suffix == ".lookml"):
            listed = self._parsed(file)
            self.dashboards += (
                e for e in self._filled(listed) if isinstance(e, dict) and e.get("dashboard")
            )

    def view(self, name: str) -> Json | None:
        if name not in self._extended:
            self._extended[name] = _with_parents(name, self._views)
        return self._extended[name]

    def explore(self, model: str, name: str) -> Json | None:
        return _with_parents(name, self._explores.get(model, {})) or _with_parents(
            name, self._explores[""]
        )

    def dashboard(self, name: str) -> Json | None:
        return _with_parents(name, {each["dashboard"]: each for each in self.dashboards})

    def _parsed(self, file: Path) -> Any:
        try:
            text = read_text(file)
            if file.suffix == ".lkml":
                return lkml.load(text)
            if not isinstance(listed := yaml_in(text) or [], list):
                raise BadInput("line 1: must be a list of dashboards")
            return listed
        except (BadInput, SyntaxError, LookupError, ValueError) as error:
            said = f"{file.relative_to(self._folder)}: {error}"
            line = re.search(r"\bline (\d+)", said)
            self.faults.append(
                SourceEvent(len(self.faults) + 1, int(line[1]) if line else 1, "", said)
            )
            return {}

    def _filled(self, value: Any) -> Any:
        if isinstance(value, str):
            for _ in range(5):
                value = _CONSTANT.sub(lambda found: self._constants.get(found[1], found[0]), value)
            return value
        if isinstance(value, dict):
            return {key: self._filled(each) for key, each in value.items()}
        return [self._filled(each) for each in value] if isinstance(value, list) else value


def _refined(blocks: Iterable[Json]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for each in sorted(blocks, key=lambda block: block["name"].startswith("+")):
        name = each["name"].removeprefix("+")
        found[name] = _merged(
            found.get(name, {}) if name != each["name"] else {}, each | {"name": name}
        )
    return found


def _with_parents(name: str, blocks: dict[str, Json], below: tuple[str, ...] = ()) -> Json | None:
    if name not in blocks or name in below:
        return None
    own, found = blocks[name], dict[str, Any]()
    extends = own.get("extends") or ()
    for parent in [
        *(n for each in own.get("extends__all", ()) for n in each),
        *([extends] if isinstance(extends, str) else extends),
    ]:
        given = _with_parents(parent, blocks, (*below, name))
        found = _merged(found, given or {"lacks": parent})
    found.pop("extension", None)
    return _merged(found | {"first_name": found.get("first_name", found.get("name"))}, own)


def _merged(base: Json, more: Json) -> Json:
    """Blocks with one name become one, and any other value takes the earlier one's place."""
    found = dict(base)
    for key, value in more.items():
        earlier = base.get(key)
        if key == "extends__all":
            value = [*(earlier or ()), *value]
        elif isinstance(value, str) and isinstance(earlier, str):
            value = value.replace(_EXTENDED, earlier)
        elif (
            earlier
            and isinstance(value, list)
            and all(isinstance(e, dict) and "name" in e for e in (*earlier, *value))
        ):
            named = {each["name"]: each for each in earlier}
            value = list(
                (named | {e["name"]: _merged(named.get(e["name"], {}), e) for e in value}).values()
            )
        found[key] = value
    # A view has a table or a query, and the later one counts.
    if "sql_table_name" in more and "derived_table" not in more:
        found.pop("derived_table", None)
    return found
