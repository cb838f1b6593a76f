"""What must follow when a name changes its meaning, or a statement takes something back.

A location may pass to another table, a routine get another body, or a view's table another name.
The statements that follow that name are resolved again, a few at a time. After each few the
summaries agree with the statements, so other events can be applied in between. Then SQL is bound
again, where its queries or its tables' schemas have changed.
"""

from collections.abc import Iterable
from functools import partial, reduce
from typing import Protocol

from more_itertools import chunked

from lineage_backend.model import dataset_metadata, runs
from lineage_backend.model.sizes import MANY_FOLLOWERS
from lineage_backend.model.statements import statement_of
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.changes.saved_work import FollowUp
from lineage_backend.store.changes.statements import set_statement
from lineage_backend.store.connection.generations import View
from lineage_backend.store.events.event_log import event_order
from lineage_backend.store.graph import definitions, summaries
from lineage_backend.store.history import earlier_statements
from .apply import revision_of
from .sql_updates import bound_again
from .summary_updates import SummaryUpdates

_DATASETS_AT_ONCE = 100
_PAIRS_AT_ONCE = 1000
_OF_SQL = ("schema", "queries")


class Derivation(Protocol):
    """Reads summaries through the view, and returns what must be written. It writes nothing."""

    def __call__(self, view: View, /) -> Changes: ...


class Turns(Protocol):
    """Writes derivations: all in one transaction, or each in steps of its own."""

    view: View

    def write(self, derivation: Derivation) -> set[FollowUp]:
        """Return what must follow."""


def follow_up(turns: Turns, needed: Iterable[FollowUp]) -> None:
    left = set(needed)
    while left:
        moves = {each for each in left if each.kind == "move"}
        left -= moves
        followers = earlier_statements.followers(
            turns.view, (each.dataset for each in sorted(moves))
        )
        for part in chunked(followers, MANY_FOLLOWERS):
            left |= turns.write(partial(_resolved_again, part))
        _bind(turns, left)
        # Last, since until now some edge may still have needed a column that goes.
        stale = sorted(each for each in left if each.kind == "metadata")
        left = {each for each in left if each.kind == "move"}
        for done in chunked([*sorted(moves - left), *stale], _DATASETS_AT_ONCE):
            left |= turns.write(partial(_finished, done))


def _bind(turns: Turns, needed: set[FollowUp]) -> None:
    for part in chunked(sorted(each for each in needed if each.kind in _OF_SQL), _PAIRS_AT_ONCE):
        turns.write(partial(bound_again, part))


def _resolved_again(statements: list[str], view: View) -> Changes:
    followers, order = [*summaries.read_runs(view, statements).values()], event_order(view.runner)
    linking = [run.summary for run in followers if run.summary.sql and run.summary.sql.follows]
    linked = dict(zip(map(id, linking), definitions.with_sql(view, linking), strict=True))
    named = {name for run in followers for name in run.follows}
    claims = summaries.read_claims(view, named.union(*(run.unclaimed for run in linked.values())))
    owners = {location: claim.value for location, claim in claims.items()}
    changes = Changes(view)
    updates = SummaryUpdates(view, order, changes)
    for old in followers:
        if (new := runs.resolve(linked.get(id(old.summary), old.summary), owners)) != old:
            revision = revision_of(old, new, order)
            set_statement(changes, revision, ())
            updates.add_revision(revision)
    return updates.collect()


def _finished(done: list[FollowUp], view: View) -> Changes:
    changes, order = Changes(view), event_order(view.runner)
    stale = [each.dataset for each in done if each.kind == "metadata"]
    updates = SummaryUpdates(view, order, changes)
    for name in summaries.read_summaries(view, datasets=stale).datasets if stale else ():
        implied = None
        for part in earlier_statements.implying(view, name):
            parts = (statement_of(run, order).implied[name] for run in part)
            implied = reduce(dataset_metadata.merged_if_any, parts, implied)
        updates.implied[name] = implied
    if updates.implied:
        updates.collect()
    changes.finished.update(done)
    return changes
