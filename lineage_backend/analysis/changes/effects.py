"""The effects that a changed file has and its earlier text had not, by the tables they are on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lineage_backend.model.sql_names import SqlNames
from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.tables import folded_parts
from lineage_backend.projection.sql_parser import effects_in, meanings
from lineage_backend.sql.effects import Effect
from lineage_backend.sql.meaning import Difference, MeaningQuestion
from lineage_backend.sql.plan import TableName
from lineage_backend.store.catalog import lookup
from lineage_backend.store.connection.generations import View
from .logic import column_types

_UNREAD = Effect("unjudged", TableName(("",)), "its statements could not all be read in time")
_UNKNOWN_TYPE = "a type that is not known"
# Each costs a walk of its own, and the schema casts a doubt in any case.
_MOST_OF_A_SCHEMA = 50


@dataclass
class TableEffects:
    """`required` are the columns that an INSERT must now fill, in lower case."""

    differences: list[Difference] = field(default_factory=list)
    required: set[str] = field(default_factory=set)
    loses_a_key: bool = False


class FileEffects:
    def __init__(self, text: str, earlier: str | None, dialect: str) -> None:
        new, self._dialect = effects_in(text, dialect), dialect
        self._old = (effects_in(earlier, dialect) if earlier else None) or []
        self.created = {each.name.word for each in new or () if each.kind == "creates"} - {""}
        had = set(self._old)
        self._new = [_UNREAD] if new is None else [each for each in new if each not in had]

    @property
    def words(self) -> set[str]:
        """Return the last parts of the names of its tables."""
        return {each.name.word for each in self._new if each.kind != "creates"}

    def unjudged(self, created: set[str]) -> Iterator[str]:
        """What the same change has `created` had no users, or is there for them again."""
        for each in self._new:
            if each.kind == "drops_schema":
                yield f"{each.detail}, and not all that may be in it is known"
            elif each.kind == "unjudged" and each.name.word not in created:
                yield f"{each.detail}, and it is not known what needs that"

    def dropped(self, view: View, names: SqlNames) -> list[DatasetName]:
        """Return the tables in the schemas and the databases that it drops or renames."""
        places = set[tuple[str, ...]]()
        for parts in (each.name.parts for each in self._new if each.kind == "drops_schema"):
            if inside := names.in_full(TableName((*parts, "table"))):
                places |= {
                    (inside.namespace, *folded_parts(inside)[:-1]),
                    (inside.namespace, *parts),
                }
        found = (
            each.dataset
            for each in (lookup.every_dataset(view) if places else ())
            for own in [(each.dataset.namespace, *folded_parts(each.dataset)[:-1])]
            if each.usage and any(own[: len(place)] == place for place in places)
        )
        return sorted(found)[:_MOST_OF_A_SCHEMA]

    def on_tables(self, view: View, names: SqlNames) -> dict[DatasetName, TableEffects]:
        new, old = (list(_placed(each, names)) for each in (self._new, self._old))
        types = column_types(view, {table for table, each in new if each.column})
        for table, each in old:
            if each.kind == "type" and each.is_declared:
                types.setdefault(table, {})[each.column.lower()] = each.detail
        declared = {table for table, _ in old}
        found = defaultdict[DatasetName, TableEffects](TableEffects)
        for table, each in new:
            column, known = each.column.lower(), types.get(table, {})
            if each.kind == "rows":
                found[table].differences.append(Difference(None, "", each.detail))
            elif each.kind == "drops_key":
                found[table].loses_a_key = True
            elif each.kind == "required":
                # A CREATE TABLE that is new to the graph may only say what has long been so.
                is_old = column in known and table not in declared
                if not (each.is_declared and (is_old or not known)):
                    found[table].required.add(column)
            elif known.get(column) or not each.is_declared:
                for difference in self._retyped(column, known.get(column, ""), each.detail):
                    found[table].differences.append(difference)
        return dict(found)

    def _retyped(self, column: str, before: str, after: str) -> Iterator[Difference]:
        if before.lower() == after.lower():
            return
        old, new = (
            found.columns.get("c") if found else None
            for found in meanings(
                MeaningQuestion(f"select cast(null as {each}) as c", self._dialect, ("t",), {})
                for each in (before, after)
            )
        )
        if not (old and new and old.cast == new.cast):
            families = old.family if old else "", new.family if new else ""
            yield Difference(column, before or _UNKNOWN_TYPE, after, families)


def _placed(effects: Iterable[Effect], names: SqlNames) -> Iterator[tuple[DatasetName, Effect]]:
    for each in effects:
        is_on_a_table = each.kind in ("type", "required", "drops_key", "rows")
        if is_on_a_table and (found := names.written(each.name)):
            yield found.dataset, each
