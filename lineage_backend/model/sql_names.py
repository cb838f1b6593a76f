"""Finds the dataset that a table's name in SQL means.

It is one of the event's datasets if their names end alike. Otherwise what the name leaves out is
taken from a table of the event, and the naming rules give the rest.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from lineage_backend.naming import warehouses
from lineage_backend.naming.names import DatasetName, dataset_name, is_location
from lineage_backend.naming.paths import is_path
from lineage_backend.naming.rules import Resolved, Rules
from lineage_backend.naming.tables import (
    engine_of,
    is_stream,
    name_parts,
    places_of,
    plain_identifiers,
)
from lineage_backend.openlineage.facets import SqlDefaults
from lineage_backend.sql.plan import ParsedSql, TableName

# SQL may start a name with the engine's own catalog, which producers leave out.
_OWN_CATALOGS = ("spark_catalog", "awsdatacatalog")
Parts = tuple[str, ...]


class EventTables:
    """The inputs or the outputs of a run. `other_names` are the second names of its locations."""

    def __init__(
        self,
        datasets: Collection[DatasetName],
        other_names: Mapping[DatasetName, Iterable[DatasetName]],
    ) -> None:
        self.datasets = datasets
        self.tables = sorted(each for each in datasets if not (is_path(each) or is_stream(each)))
        self._by_last_part: dict[str, list[tuple[Parts, DatasetName]]] = defaultdict(list)
        for dataset in datasets:
            for name in (dataset, *other_names.get(dataset, ())):
                parts = _compared(name)
                self._by_last_part[parts[-1]].append((parts, dataset))

    def ending_like(self, parts: Parts, is_from_engine: bool) -> set[DatasetName]:
        """An engine's table or view may be called as the folder or the topic that it is over."""

        def is_alike(own: Parts, dataset: DatasetName) -> bool:
            if len(own) == 1 and (is_path(dataset) or is_stream(dataset)):
                return is_from_engine
            return all(a == b or not a for a, b in zip(parts[::-1], own[::-1], strict=False))

        return {each for own, each in self._by_last_part.get(parts[-1], ()) if is_alike(own, each)}


class SqlNames:
    def __init__(
        self,
        inputs: EventTables,
        outputs: EventTables,
        defaults: SqlDefaults | None,
        is_from_engine: bool,
        rules: Rules,
    ) -> None:
        self._inputs, self._outputs, self._defaults = inputs, outputs, defaults
        self._is_from_engine, self._rules = is_from_engine, rules
        self._near = next(iter([*outputs.tables, *inputs.tables]), None)

    def written(self, name: TableName) -> Resolved | None:
        return self._meant_by(name, self._near, [self._outputs, self._inputs])

    def in_full(self, name: TableName) -> DatasetName | None:
        """Complete a routine's name."""
        whole = DatasetName(*name.home) if name.home else self._completed(name.parts, self._near)
        return whole and whole._replace(namespace=self._rules.namespace(whole.namespace))

    def home_of(self, name: TableName) -> DatasetName | None:
        """Return a table's whole name as it is before the naming rules, unless the event has it."""
        if name.kind not in ("table", "target") or name.word.startswith("#"):
            return None
        found = self.written(name)
        is_listed = found and found.dataset in {*self._inputs.datasets, *self._outputs.datasets}
        return found.dataset if found and is_listed else self.in_full(name)

    def read(self, name: TableName, output: DatasetName | None, is_copied: bool) -> Resolved | None:
        """A SELECT whose result `is_copied` to the output may run in another system."""
        near = output if output and not (is_path(output) or is_stream(output)) else None
        inputs = self._inputs.tables
        if inputs and (
            not near or (is_copied and all(i.namespace != near.namespace for i in inputs))
        ):
            near = inputs[0]
        near = near or next(iter(self._outputs.tables), None)
        return self._meant_by(name, near, [self._inputs, self._outputs])

    def _meant_by(
        self, name: TableName, near: DatasetName | None, sides: list[EventTables]
    ) -> Resolved | None:
        files = [each for each in sides[0].datasets if is_location(each)]
        if name.kind == "file":
            return self._rules.resolved(_location(name.parts[0]))
        if name.kind == "stage" and len(files) == 1:
            return Resolved(files[0])
        parts = name.parts[1:] if name.parts[0].strip('"').lower() in _OWN_CATALOGS else name.parts
        whole = None if name.kind == "remote" else self._completed(parts or name.parts, near)
        if name.home:
            parts = name_parts(whole := DatasetName(*name.home))
        resolved = whole and self._rules.resolved(whole)
        if resolved and resolved.dataset in sides[0].datasets:
            return resolved
        written = tuple(part.strip('"').casefold() for part in parts or name.parts)
        # The rules may have folded the event's name, as that of a shard.
        folded = (*written[:-1], _compared(resolved.dataset)[-1]) if resolved else written
        for side in [self._inputs] if name.kind == "remote" else sides:
            found = side.ending_like(written, self._is_from_engine)
            if found := found or side.ending_like(folded, self._is_from_engine):
                steps = resolved.steps if resolved else ()
                return Resolved(found.pop(), steps) if len(found) == 1 else None
        return resolved

    def _completed(self, parts: Parts, near: DatasetName | None) -> DatasetName | None:
        prefix: Parts
        if defaults := self._defaults:
            namespace = defaults.namespace
            engine = engine_of(self._rules.namespace(namespace))
            found_in = dict(defaults.elsewhere).get(parts[-1].strip('"').lower())
            prefix = places_of(engine, defaults.database, found_in or defaults.schema)
        elif near:
            namespace, prefix = near.namespace, name_parts(near)[:-1]
        else:
            return None
        parts = (*prefix[: max(len(prefix) + 1 - len(parts), 0)], *parts)
        engine = engine_of(namespace)
        if engine == "glue":
            table = "/".join(["table", *parts[-2:]]).replace('"', "").lower()
            return dataset_name(namespace, table)
        name = ".".join(parts)
        if not self._rules.has("identifiers"):
            name = plain_identifiers(engine, name, keep_case=True)
        return dataset_name(namespace, name)


def places_named(
    parsed: ParsedSql, defaults: SqlDefaults | None, rules: Rules
) -> list[DatasetName]:
    """Return a dataset in each namespace that the SQL brings, and its event may not have."""
    tables = parsed.all_tables
    places = [_location(each.parts[0]) for each in tables if each.kind == "file"]
    if defaults:
        places += (dataset_name(defaults.namespace, ".".join(each.parts)) for each in tables)
    return list(map(rules.meant_by, places))


def _location(path: str) -> DatasetName:
    scheme, is_url, rest = path.partition("://")
    if not is_url or scheme == "file":
        return dataset_name("file", rest or path)
    host, slash, below = rest.partition("/")
    return dataset_name(f"{scheme}://{host}", slash + below or "/")


@lru_cache(maxsize=8192)
def _compared(name: DatasetName) -> Parts:
    if is_path(name) or is_stream(name):
        return (name.name.rpartition("/")[2].casefold(),)
    return tuple(part.strip('"').casefold() for part in name_parts(warehouses.plain(name)))
