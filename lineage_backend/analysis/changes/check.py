"""What changed SQL would break, and which numbers it would change. It stores nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from lineage_backend.catalog.jobs import latest_queries
from lineage_backend.core.errors import BadInput
from lineage_backend.core.walk import Path
from lineage_backend.lineage.graph import GraphNode
from lineage_backend.lineage.paths import NodePath, extended
from lineage_backend.model.run_sql import not_understood
from lineage_backend.model.statements import Statement
from lineage_backend.naming.dashboards import chart_title, is_dashboard
from lineage_backend.naming.names import DatasetName, by_identity
from lineage_backend.naming.tables import name_parts
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.facets import Need, Proposed
from lineage_backend.sql.meaning import Difference
from lineage_backend.sql.mentions import is_among
from lineage_backend.sql.rows import UNKNOWN
from lineage_backend.store.catalog import lookup
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.changes import Affected, LogicDifference
from lineage_backend_client.replies.common import NodeReference
from lineage_backend_client.replies.sql import (
    ChangeKind,
    Failure,
    SqlChange,
    SqlCheck,
    SqlRemoval,
    TaggedCopy,
    Unread,
)
from lineage_backend_client.replies.verdicts import Doubt
from ..impact.affected import breaks_any, doubts_in, rows_below, whom_to_tell
from ..impact.reach import DEFAULT_LIMIT
from ..references import dataset_reference, page_link
from ..tags.carriers import trace_tag
from ..verdict import doubt, judgement
from .bystanders import Bystanders
from .logic import cast_to
from .misplaced import misplaced_tables
from .outcomes import Outcome, Outcomes
from .proposals import Proposal, request_of
from .removals import Removals
from .writers import Writers


def check_sql(view: View, events: list[Event], tags: Sequence[str], public_url: str) -> SqlCheck:
    check = _Check(view, events)
    changed, removed = check.request.changed, check.removals.found()
    failures, written = list(check.failures()), {t for each in changed for t in each.sql.outputs}
    changes = list(check.changes(removed, failures, public_url))
    rows = [row for each in removed for row in each.affected]
    # A chart that loses a column is among the rows.
    shown = {row.key for row in rows if row.kind == "dashboard" and row.certain}
    failures = [each for each in failures if each.table.key not in shown]
    unread = {
        each.job: each.sql.fault for each in changed if each.sql.fault and not each.about.only_reads
    }
    doubts = [
        *(doubt("unread_sql", f"{j.name}: {not_understood(f)}", job=j) for j, f in unread.items()),
        *check.misplaced(),
        *check.doubts(),
        *check.removals.doubts,
        *doubts_in(rows),
    ]
    new = sorted(each.name for each in written - check.known)
    truncated = check.removals.truncated or check.writers.truncated
    return SqlCheck(
        removed=removed,
        not_understood=[Unread(job.name, fault) for job, fault in unread.items()],
        compared=len(written) - len(new) + check.request.unchanged,
        new=new,
        truncated=truncated,
        changes=changes,
        failures=failures,
        tagged=[each for tag in tags for each in check.tagged(tag)],
        select=check.selectors(),
        tell=whom_to_tell([*rows, *(row for each in changes for row in each.reaches)]),
        **judgement(bool(failures) or breaks_any(rows), doubts, truncated),
    )


class _Check:
    def __init__(self, view: View, events: list[Event]) -> None:
        self._view, self._past = view, Past(view)
        self.request = request = request_of(self._past, events)
        self.writers, self._outcomes = Writers(self._past, request), Outcomes(self._past, request)
        self._outcomes.follow(self.writers.of)
        self.removals = Removals(self._past, request, self.writers, self._outcomes)
        self._harms = Bystanders(self._past, request, self._outcomes).harms()
        self._changed = {table: own for table, own in self._outcomes.of.items() if own}
        self._roots = {t: p for p in request.changed for t in (*p.sql.outputs, *dict(p.dropped))}
        self._roots |= {
            t: p
            for p in request.changed
            for t in (*p.sql.alterations, *p.effects)
            if t in self._changed and t not in self._roots
        }
        self._to_build = {
            *self._changed,
            *(t for t in self._roots if self._about(t).contract_changes),
        }
        nodes = lookup.with_keys(view, map(view.ids.rules.key, self._roots))
        self.known = {each.full_name for each in nodes}
        edges = (edge for own in self.writers.of.values() for each in own for edge in each.edges)
        # Databuilder may spell a key otherwise.
        self._keys = {e.target: e.target_key for e in edges} | {n.full_name: n.key for n in nodes}

    def misplaced(self) -> list[Doubt]:
        is_lost = not (self.known or self.request.unchanged)
        as_given = {t for each in self.request.changed for t in each.as_given} if is_lost else set()
        found = list(
            misplaced_tables(
                self._view, [*sorted(self._roots.keys() - self.known), *sorted(as_given)]
            )
        )
        if found and is_lost:
            raise BadInput(f"No table was compared: {found[0].reason}. {found[0].remedy}")
        return found

    def failures(self) -> Iterator[Failure]:
        for table, own in sorted(self._changed.items()):
            file, job = self._about(table).file, own.job.name if own.job else table.name
            yield from (Failure(job, file or None, self._named(table), e) for e in own.errors)
        for name, about in self.request.about.items():
            if isinstance(name, DatasetName) and (name in self._changed or name in self._roots):
                yield from self._against_its_contract(name, about)
            yield from filter(None, map(self._unmet, about.needs))
        for harm in (each for each in self._harms if each.is_certain):
            yield Failure(harm.job.name, None, self._named(harm.table), harm.reason)
        stored = self._past.current(each.job for each in self.request.changed)
        for each in self.request.changed:
            yield from self._apart_from_its_tables(each, stored.get(each.job, []))

    def _apart_from_its_tables(self, job: Proposal, runs: list[Statement]) -> Iterator[Failure]:
        """A test of dbt's may name what the graph does not yet know, so only a change fails it."""
        sql, is_test = job.sql, job.about.only_reads
        touched = sorted(table for table in sql.reads if table in self._changed or not is_test)
        ran = [query for each in runs if each.sql for query in each.sql.other_queries]
        reasons = list(map(_lost, job.lost_calls))
        if touched:
            reasons += self._outcomes.faults_of(sql.other_queries if is_test else ran, job)
        for table in [*touched, *sorted(sql.outputs)][:1]:
            named = self._named(table)
            yield from (Failure(job.job.name, job.about.file or None, named, e) for e in reasons)

    def _against_its_contract(self, table: DatasetName, about: Proposed) -> Iterator[Failure]:
        has = self._outcomes.after(table)
        odd = sorted(_outermost(dict(about.contract)) ^ _outermost(has.names))
        if about.contract and has.is_complete and odd:
            reason = f"its columns and its contract differ in {', '.join(odd)}"
            yield Failure(about.selector, about.file or None, self._named(table), reason)

    def _unsure_of_their_types(self, table: DatasetName, own: Outcome) -> set[str]:
        about = self._about(table)
        asked = {*own.recast, *map(str.lower, about.contract_changes)}
        types = {name.lower(): kind for name, kind in about.contract if name.lower() in asked}
        if not types:
            return set()
        if proposal := self._roots.get(table):
            return types.keys() - cast_to(types, table, proposal.text, proposal.dialect)
        query = latest_queries(self._view, [(own.job, table)] if own.job else []).get(
            (own.job, table)
        )
        return types.keys() - (cast_to(types, table, query.text, query.dialect) if query else ())

    def _unmet(self, need: Need) -> Failure | None:
        """An old need that is not met was so before, and says that the graph is out of date."""
        table, column = self._outcomes.table_of(need.namespace, need.table), need.column.lower()
        has = self._outcomes.after(table) if need.is_new else UNKNOWN
        is_lost = table in self._changed and column in self._changed[table].lost
        if not (is_lost or (has.is_complete and column not in by_identity(has.names))):
            return None
        reason = f"it names {need.column}, which {table.name} does not have"
        return Failure(need.by, need.file or None, self._named(table), reason)

    def doubts(self) -> Iterator[Doubt]:
        for table in sorted(self._to_build):
            own = self._changed.get(table, Outcome())
            said = list(own.doubts)
            if unsure := sorted(self._unsure_of_their_types(table, own)):
                said.append(f"{', '.join(unsure)} may no longer have the type of its contract")
            yield from (
                doubt("may_not_run", f"{table.name}: {e}", self._named(table), own.job)
                for e in said
            )
        for job, table, reason, is_certain in self._harms:
            if not is_certain:
                yield doubt("may_not_run", f"{job.name}: {reason}", self._named(table), job)
        for each in self.request.changed:
            yield from (doubt("not_judged", f"{each.job.name}: {e}") for e in each.unjudged)
            for name in () if each.sql.outputs or each.sql.reads else each.lost_calls:
                yield doubt("may_not_run", f"{each.job.name}: {_lost(name)}", job=each.job)
        lost = [table for table, own in self._changed.items() if own.lost]
        for test in (
            each for each in self.request.changed if each.about.only_reads and each.sql.fault
        ):
            if any(is_among(name_parts(table), test.sql.mentions.read) for table in lost):
                yield doubt(
                    "unread_sql", f"{test.job.name}: {not_understood(test.sql.fault or '')}"
                )
        for about in (each for each in self.request.about.values() if each.doubt):
            yield doubt("may_not_run", f"{about.file}: {about.doubt}")
        for table, change in self.writers.logic.items():
            for column in sorted(change.ungrouped):
                reason = (
                    f"{table.name}: it selects {column}, which it neither groups by nor aggregates"
                )
                yield doubt("may_not_run", reason, self._named(table))
        yield from self.removals.unseen.doubts_of_events(
            [t for t, own in self._changed.items() if own.changes_data]
        )

    def changes(
        self, removed: list[SqlRemoval], failures: list[Failure], url: str
    ) -> Iterator[SqlChange]:
        paths, below = self._paths(), defaultdict[str, list[Affected]](list)
        by_key = {self._key(t): own for t, own in self._changed.items()}
        reached = {
            t: self._columns_in(own)
            for t, own in self._changed.items()
            if own.changes_data or own.is_broken or own.is_gone
        }
        for row in filter(
            self.removals.is_left,
            rows_below(
                self._past, self.removals.unseen, {paths[t]: each for t, each in reached.items()}
            ),
        ):
            own = by_key.get(row.key or "")
            failing = [chart_title(own.job)] if own and own.job and is_dashboard(own.job) else []
            said = replace(row, reason=_reason(own), charts=row.charts or failing) if own else row
            below[row.path[0]].append(said)
        harmed = {
            (e.target.namespace, e.target.name)
            for e in removed
            if any(not r.test for r in e.affected)
        }
        breaking = {
            table for table, own in self._changed.items() if own.is_gone and table in harmed
        }
        harmed |= {(e.table.namespace, e.table.name) for e in failures}
        breaking |= {paths[t].nodes[0].dataset for t in self._changed if t in harmed}
        for table, proposal in sorted(self._roots.items(), key=lambda each: (each[1].job, each[0])):
            own, logic = self._changed.get(table, Outcome()), self.writers.logic.get(table)
            found = [*(logic.differences if logic else ()), *self._effects_on(table)]
            found = found if table in self.known else []
            shown = [LogicDifference(e.column, e.before, e.after, bool(e.families)) for e in found]
            shown += (
                [LogicDifference(None, "", why, False)]
                if (why := proposal.about.changes_rows)
                else []
            )
            named = self._named(table)
            yield SqlChange(
                table=named,
                file=proposal.about.file or proposal.job.name,
                kind=_kind(own, shown, is_breaking=table in breaking, is_known=table in self.known),
                added=own.gained if table in self.known else [],
                removed=own.lost,
                differences=shown,
                values=sorted(own.values),
                rows=own.rows,
                reaches=below[table.name],
                link=page_link(url, {"key": named.key}) if table in self.known else None,
            )

    def selectors(self) -> list[str]:
        """A model that changes its columns is built too, for the sake of those that read it."""
        return sorted(filter(None, (self._about(table).selector for table in self._to_build)))

    def tagged(self, tag: str) -> Iterator[TaggedCopy]:
        """Yield the first column by which a table would newly get the tag's values."""
        carrying = {
            (DatasetName(e.namespace, e.name), (e.column or "").lower())
            for e in trace_tag(self._view, tag, DEFAULT_LIMIT).columns
        }
        tables, count = {table for table, _ in carrying}, None
        while count != (count := len(carrying)):
            for table, own in self._outcomes.of.items():
                for source, column in sorted(each for each in own.copies if each[0] in carrying):
                    carrying.add((table, column))
                    if table not in tables:
                        tables.add(table)
                        yield TaggedCopy(tag, self._named(*source), self._named(table, column))

    def _paths(self) -> dict[DatasetName, NodePath]:
        """Each starts at the first rewritten table that it comes from."""
        paths: dict[DatasetName, NodePath] = {}
        for table in self._changed:
            chain: dict[DatasetName, None] = {}
            above: DatasetName | None = table
            while above and above not in paths and above not in chain:
                chain[above], own = None, self._changed[above]
                is_cause = above in self._roots and (
                    self.writers.logic.get(above, ((),))[0] or not own.source or own.lost
                )
                above = None if is_cause else own.source
            for each in reversed(chain):
                node = GraphNode(self._key(each), *each, None, None, 0, False)
                paths[each], above = (
                    extended(paths[above], node) if above in paths else Path(node),
                    each,
                )
        return paths

    def _effects_on(self, table: DatasetName) -> Iterator[Difference]:
        for each in self.request.changed:
            yield from each.effects[table].differences if table in each.effects else ()

    def _columns_in(self, own: Outcome) -> set[str] | None:
        return None if own.rows or own.is_broken or own.is_gone else own.values

    def _about(self, table: DatasetName) -> Proposed:
        root = self._roots.get(table)
        return self.request.about.get(table) or (root.about if root else Proposed())

    def _named(self, table: DatasetName, column: str | None = None) -> NodeReference:
        return dataset_reference(self._key(table), table, column)

    def _key(self, table: DatasetName) -> str:
        return self._keys.get(table) or self._view.ids.rules.key(table)


def _outermost(columns: Iterable[str]) -> set[str]:
    """A contract may list the fields of a nested column as well."""
    return {each.partition(".")[0] for each in by_identity(columns)}


def _lost(routine: str) -> str:
    return f"it calls {routine}, which is gone or takes other arguments"


def _reason(own: Outcome) -> str:
    if own.is_broken:
        return own.errors[0] if own.errors else "it lies below a job that would fail"
    return "its rows can change" if own.rows else "its values can change"


def _kind(
    own: Outcome, found: list[LogicDifference], *, is_breaking: bool, is_known: bool
) -> ChangeKind:
    signs: dict[ChangeKind, object] = {
        "breaking": is_breaking,
        "new": not is_known,
        "type": any(each.is_retyped for each in found),
        "rows": any(each.column is None for each in found),
        "values": found,
        "removals": own.lost or own.is_gone,
        "additions": own.gained,
    }
    return next((kind for kind, sign in signs.items() if sign), "none")
