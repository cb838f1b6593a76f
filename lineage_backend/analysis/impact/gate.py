"""`impact` of several tables or columns at once, narrowed to what a reviewer cares about."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from math import inf
from typing import NamedTuple

from msgspec.structs import asdict, replace

from lineage_backend.catalog.lookup import DatasetReference, find_datasets, unknown_column
from lineage_backend.core.times import DAY, END_OF_TIME, parse_time
from lineage_backend.model.schedules import LEAST_REST
from lineage_backend.naming.keys import unescaped
from lineage_backend.naming.names import DatasetName, JobName, by_identity, column_identity
from lineage_backend.store.catalog import lookup
from lineage_backend.store.catalog.lookup import DatasetNode
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.sql_states import SqlStates
from lineage_backend.store.history import health
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.changes import (
    Affected,
    AffectedKind,
    Changed,
    ColumnState,
    Impact,
)
from ..dormancy import stopped_jobs, views_among
from ..unseen import Unseen
from ..verdict import judgement
from ..why.examining import reference_times
from . import reach
from .affected import affected_by, breaks_any, doubts_in, whom_to_tell

_USER_DORMANT_AFTER = 30 * DAY
_DATA: tuple[AffectedKind, ...] = ("dataset", "column")


class Filters(NamedTuple):
    """A row must match one of `kinds` and one of `patterns`, if there are any."""

    kinds: Collection[AffectedKind] = ()
    depth: int = 0
    patterns: Collection[str] = ()
    since: int | None = None

    def keep(self, row: Affected, written: int | None) -> bool:
        """What has no known time is kept."""
        if self.since is not None:
            times = [t for t in (row.last_used and parse_time(row.last_used), written) if t]
            if times and max(times) < self.since:
                return False
        name = row.name.lower()
        return (
            (not self.kinds or row.kind in self.kinds)
            and (not self.depth or row.distance <= self.depth)
            and (not self.patterns or any(fnmatchcase(name, p.lower()) for p in self.patterns))
        )


def impact_of(
    view: View, references: list[DatasetReference], limit: int, filters: Filters
) -> Impact:
    changes = dict.fromkeys(change for each in references for change in changes_in(view, each))
    unseen, options = Unseen(past := Past(view)), reach.WalkOptions(limit)
    found = [affected_by(past, unseen, node, column, options) for node, column, _ in changes]
    roots = [
        Changed(**asdict(each.root), column_state=state)
        for each, (*_, state) in zip(found, changes, strict=True)
    ]
    rows: dict[object, Affected] = {}
    for row in sorted((row for each in found for row in each.affected), key=lambda row: row.rank):
        known = rows.setdefault(identity := (row.kind, row.key, row.namespace, row.name), row)
        if known.columns != row.columns:
            rows[identity] = replace(known, columns=sorted({*known.columns, *row.columns}))
    written = {name: time for each in found for name, time in each.last_written.items()}
    kept = [*_filtered(past, list(rows.values()), filters, written)]
    truncated = any(each.truncated for each in found)
    # No filter but the depth can clear a reader of which it is not known what it writes.
    near = {t for each in found for t, hops in each.tables.items() if hops < (filters.depth or inf)}
    possible = (use.doubt for each in found for use in each.possible if use.table in near)
    doubts = [*unseen.doubts_of_readers(near), *possible, *doubts_in(kept)]
    judged = judgement(breaks_any(kept), doubts, truncated)
    left_out, tell = len(rows) - len(kept), whom_to_tell(kept)
    return Impact(found[0].root, roots, kept, left_out, truncated, tell, **judged)


def changes_in(
    view: View, reference: DatasetReference
) -> Iterator[tuple[DatasetNode, str | None, ColumnState | None]]:
    """A job's name with a column means those of its tables that may have the column."""
    named = find_datasets(view, reference)
    if (column := named.column) is None:
        yield from ((node, None, None) for node in named.datasets)
        return
    found = [(node, *state) for node in named.datasets if (state := _column_of(view, node, column))]
    if not found:
        raise unknown_column(view, named.datasets[0], column)
    yield from found


def _column_of(view: View, table: DatasetNode, column: str) -> tuple[str, ColumnState] | None:
    """None if the table's columns are all known, and nothing has ever named this one."""
    states = SqlStates(view)
    states.read([table.full_name])
    names, is_complete = states.known(table.full_name).columns
    for spelling in dict.fromkeys([column, unescaped(column)]):
        if lookup.find_column(view, table, identity := column_identity(spelling)):
            is_listed = (
                not by_identity(names).keys().isdisjoint([identity, identity.partition(".")[0]])
            )
            return spelling, "gone" if is_complete and not is_listed else "present"
    return None if is_complete else (column, "not_known")


def _filtered(
    past: Past, rows: list[Affected], filters: Filters, written: dict[DatasetName, int]
) -> Iterator[Affected]:
    latest = reference_times(past.view, END_OF_TIME).latest
    jobs = (JobName(row.namespace, row.name) for row in rows if row.kind == "job")
    resting = (name for name, time in written.items() if time < latest - LEAST_REST)
    schedules = health.dataset_schedules(past.view, resting)
    stopped = {name for name, schedule in schedules.items() if schedule.has_stopped(latest)}
    dormant: dict[AffectedKind, Collection[tuple[str, str]]] = {
        **dict.fromkeys(_DATA, stopped - views_among(past, stopped)),
        "job": stopped_jobs(past, jobs, latest),
    }
    for row in rows:
        name = DatasetName(row.namespace, row.name)
        if filters.keep(row, written.get(name) if row.kind in _DATA else None):
            is_dormant = name in dormant.get(row.kind, ())
            if row.kind == "user" and row.last_used:
                is_dormant = parse_time(row.last_used) < latest - _USER_DORMANT_AFTER
            yield replace(row, dormant=True) if is_dormant else row
