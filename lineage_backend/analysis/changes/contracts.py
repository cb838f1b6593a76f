"""Tells what may have changed in a contract whose earlier form is not known, from its table."""

from collections.abc import Mapping

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import Proposed
from lineage_backend.store.connection.generations import View
from .logic import cast_to, column_types


def contract_changes(
    view: View, proposed: Mapping[DatasetName, tuple[Proposed, str]]
) -> dict[DatasetName, tuple[str, ...]]:
    """Each comes with its dialect. Return the columns in which it differs from its table."""
    stored, found = column_types(view, proposed), {}
    for table, (about, dialect) in proposed.items():
        has, wanted = stored.get(table, {}), {name.lower(): kind for name, kind in about.contract}
        typed = {name: (has[name], wanted[name]) for name in wanted if has.get(name)}
        found[table] = tuple(sorted({*has, *wanted} - _of_one_type(table, typed, dialect)))
    return found


def _of_one_type(table: DatasetName, types: dict[str, tuple[str, str]], dialect: str) -> set[str]:
    """A catalog says `character varying` where a contract says `varchar`."""
    spelled_alike = {name for name, (a, b) in types.items() if a.lower() == b.lower()}
    others = {f"c{n}": name for n, name in enumerate(types) if name not in spelled_alike}
    if not others:
        return spelled_alike
    casts = ", ".join(f"cast(null as {types[name][0]}) as {c}" for c, name in others.items())
    same = cast_to(
        {c: types[name][1] for c, name in others.items()}, table, f"select {casts}", dialect
    )
    return spelled_alike | {others[each] for each in same}
