"""Removes the old events that later ones repeat, a few hundred to a transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.core.errors import Conflict
from lineage_backend.intake.background import removing_turn
from lineage_backend.intake.waiting import Backlog
from lineage_backend.model.lifecycle import RECENT_VERSIONS
from lineage_backend.model.order import Stamp
from lineage_backend.model.siblings import with_first_siblings
from lineage_backend.model.statements import Revision, Statement
from lineage_backend.openlineage import dbt
from lineage_backend.openlineage.events import first_id_at
from lineage_backend.openlineage.parse import parse_stored
from lineage_backend.store.changes.catalog import set_dataset, set_job
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.connection.database import Runner
from lineage_backend.store.connection.generations import (
    Generation,
    Generations,
    View,
    read_generations,
)
from lineage_backend.store.events import event_log, pruning
from lineage_backend.store.events.event_log import Span
from lineage_backend.store.graph import summaries
from lineage_backend.store.history import earlier_statements, health, statements
from .repeats import Repeat, Repeats

_EVENTS_AT_ONCE = 200


class Pruned(NamedTuple):
    """So far: the old events that were read, and the events and runs that went."""

    read: int = 0
    events: int = 0
    runs: int = 0


def prune(waits: Backlog, before: int, *, dry_run: bool) -> Iterator[Pruned]:
    """Yield after each step, and now and then while a backup runs. It may be left at any point."""
    database = waits.database
    live, span = _unchanged(read_generations(database)), Span(before=first_id_at(before))
    done, repeats = Pruned(), Repeats(partial(event_log.text_of, database))
    children = _Children()
    while (
        ids := event_log.event_ids(database, span, _EVENTS_AT_ONCE, newest_first=True)
    ) or children.due:
        view = View(database, live)
        _read(view, ids, repeats, children)
        heartbeats, repeated = repeats.take()
        repeated = children.free_among(repeated)
        if dry_run:
            gone = _removable(view, repeated)
        else:
            gone = yield from removing_turn(
                waits, partial(_remove, live, heartbeats, repeated), done
            )
        children.release(gone)
        events_gone = len(heartbeats) + sum(len(r.events) for r in repeated if r.statement in gone)
        runs_gone = sum(1 for statement in gone.values() if statement.state)
        done = Pruned(done.read + len(ids), done.events + events_gone, done.runs + runs_gone)
        span = span._replace(before=ids[-1]) if ids else span
        yield done


class _Children:
    """A statement of dbt's that tells its parent run something goes only after that has."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self._held: dict[str, list[Repeat]] = defaultdict(list)
        self.due: list[Repeat] = []

    def free_among(self, repeated: list[Repeat]) -> list[Repeat]:
        free, self.due = self.due, []
        for each in repeated:
            parent = self.parents.pop(each.statement, None)
            (self._held[parent] if parent else free).append(each)
        return free

    def release(self, gone: Iterable[str]) -> None:
        self.due += (child for parent in gone for child in self._held.pop(parent, ()))


def _read(view: View, ids: list[str], repeats: Repeats, children: _Children) -> None:
    for part in event_log.texts_in_parts(view.runner, ids):
        events = [parse_stored(text) for text in part.values()]
        standing, id_of = pruning.status_of(view, events), view.ids.statement_of
        parents = {id_of(e): id_of(note) for e in events if (note := dbt.note_for_parent(e))}
        with_sql = (id_of(e) for e in events if e.job and (e.job.query or e.job.dbt_kind))
        runs = summaries.read_runs(view, {*with_sql, *parents.values()})
        children.parents |= {child: parent for child, parent in parents.items() if parent in runs}
        for event in (event for event in events if event.id in standing):
            is_owed, siblings = standing[event.id]
            run = runs.get(id_of(event))
            sql = run and sorted(query.parsed for query in run.summary.queries)
            repeats.read(event, id_of(event), siblings, sql, must_stay=is_owed)


def _unchanged(state: Generations, known: Generation | None = None) -> Generation:
    if state.building or known not in (None, state.answering()):
        raise Conflict("A replay is under way. Let it finish, and prune again.")
    return state.answering()


def _remove(
    live: Generation,
    heartbeats: list[str],
    repeated: list[Repeat],
    transaction: Runner,
    state: Generations,
) -> dict[str, Statement]:
    view = View(transaction, _unchanged(state, live))
    pruning.delete_events(view, heartbeats)
    # A late event may have joined a statement since it was read.
    counts = pruning.count_events(view, (each.statement for each in repeated))
    gone = _removable(view, [r for r in repeated if counts.get(r.statement) == len(r.events)])
    pruning.delete_events(view, (e for r in repeated if r.statement in gone for e in r.events))
    pruning.delete_statements(view, gone.values())
    _lower_counts(view, gone.values())
    return gone


def _removable(view: View, repeated: list[Repeat]) -> dict[str, Statement]:
    """The DROP that a dataset came back from retires edges, whatever DROP came after it."""
    # An edge that is hidden today may be shown again, so the statements are taken whole.
    view.hidden_edits = []
    found = statements.with_ids(view, (each.statement for each in repeated))
    made = {name for statement in found.values() for name in statement.versions}
    datasets = summaries.read_summaries(view, datasets=made).datasets.values()
    needed = {dataset.lifecycle.retired for dataset in datasets}
    needed |= _first_siblings_in_use(view, found.values())
    return {each: statement for each, statement in found.items() if statement.stamp not in needed}


def _first_siblings_in_use(view: View, candidates: Iterable[Statement]) -> set[Stamp | None]:
    """A first sibling stays while the edges start from it, or another would take its place."""
    by_pair = defaultdict(list)
    for statement in candidates:
        for pair in statement.lineage if statement.parent else ():
            by_pair[pair].append(Revision(None, statement))
    others = earlier_statements.first_siblings(view, by_pair, event_log.event_order(view.runner))
    pairs = summaries.read_summaries(view, pairs=others).pairs if others else {}
    needed = {edges.settled for each in pairs.values() for edges in (each.sources, each.columns)}
    for pair, staying in others.items():
        parents = {sibling.parent for sibling in staying}
        marked = (new for _, new in with_first_siblings(pair, by_pair[pair], staying))
        needed |= {each.stamp for each in marked if each.first_for and each.parent in parents}
    return needed


def _lower_counts(view: View, gone: Iterable[Statement]) -> None:
    listed, changes = list(gone), Changes(view)
    versions = Counter(name for statement in listed for name in statement.versions)
    runs = Counter(statement.job for statement in listed if statement.job and statement.state)
    known = summaries.read_summaries(view, datasets=versions, jobs=runs)
    recent = health.write_times(view, versions, RECENT_VERSIONS)
    for name, dataset in known.datasets.items():
        left = dataset.lifecycle.versions - versions[name]
        lifecycle = replace(dataset.lifecycle, versions=left, recent=tuple(recent.get(name, ())))
        set_dataset(changes, dataset, replace(dataset, lifecycle=lifecycle))
    for job_name, job in known.jobs.items():
        set_job(changes, job, replace(job, runs=job.runs - runs[job_name]))
    changes.write(view.runner)
