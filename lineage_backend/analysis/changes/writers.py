"""Finds the jobs that a change bears on: those that it rewrites, and all below them."""

from collections import defaultdict
from collections.abc import Iterator

from more_itertools import map_reduce

from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.model.edges import PairSummary
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import SQL
from lineage_backend.sql.meaning import Difference
from lineage_backend.store.graph.sql_states import tables_of
from lineage_backend.store.graph.summaries import read_pairs_of
from lineage_backend.store.graph.table_edges import table_edges
from lineage_backend.store.history.past import Past
from ..impact import reach
from .logic import LogicChange, Rewrite, logic_changes
from .outcomes import Writer
from .proposals import Proposal, Request

_NOT_KNOWN = LogicChange([Difference(None, "SQL that is not known", "")])


class Writers:
    """`replaced` are the stored pairs that would no longer run as they are."""

    def __init__(self, past: Past, request: Request) -> None:
        self._past, view = past, past.view
        self.of: dict[DatasetName, list[Writer]] = defaultdict(list)
        self.logic: dict[DatasetName, LogicChange] = {}
        self.replaced = {each.pair for each in read_pairs_of(view, [], request.deleted)}
        self._add_changed(request.changed)
        named = (
            t
            for p in request.changed
            for t in (*p.sql.outputs, *p.sql.alterations, *p.effects, *dict(p.dropped))
        )
        options = reach.WalkOptions(reach.DEFAULT_LIMIT)
        below = reach.downstream(
            view, sorted(set(map(view.ids.dataset, named))), options, columns=False
        )
        self.truncated = below.truncated
        edges = table_edges(view, (view.ids.key(node.key) for node in below.nodes), "downstream")
        for own in map_reduce(edges, lambda each: (each.pair, each.target)).values():
            summary = own[0].summary
            if not (summary and summary.pair in self.replaced):
                queries = frozenset(summary.query_times() if summary else ())
                writer = Writer(
                    own[0].job, summary.pair if summary else None, queries, queries, [], own
                )
                self.of[own[0].target].append(writer)

    def _add_changed(self, proposals: list[Proposal]) -> None:
        stored = read_pairs_of(self._past.view, {t for p in proposals for t in p.sql.outputs}, [])
        by_output = map_reduce(stored, lambda each: each.pair.output)
        found = [each for proposal in proposals for each in _with_earlier(proposal, by_output)]
        named = {e.job for *_, own in found for e in own if e.job} | {p.job for p in proposals}
        jobs = brief_jobs(self._past.view, named, [SQL])
        rewrites = {}
        for proposal, table, earlier in found:
            self.replaced.update(each.pair for each in earlier)
            old = frozenset(query for each in earlier for query in each.query_times())
            new = proposal.sql.outputs[table].queries
            self.of[table].append(Writer(proposal.job, None, old, new))
            # A query that reads no table makes no edge, and so nothing names its job.
            earlier_jobs = [each.job for each in earlier if each.job in jobs] or [proposal.job]
            texts = [jobs[each].facets[SQL] for each in earlier_jobs if each in jobs]
            if len(texts) == 1 and texts[0]:
                rewrites[table, len(self.of[table]) - 1] = Rewrite(
                    table, tables_of(old | new, None), proposal.dialect, texts[0], proposal.text
                )
            elif new or table not in proposal.sql.declared:
                self._note(table, len(self.of[table]) - 1, _NOT_KNOWN)
        for place, change in zip(
            rewrites, logic_changes(self._past, [*rewrites.values()]), strict=True
        ):
            self._note(*place, change)

    def _note(self, table: DatasetName, place: int, change: LogicChange) -> None:
        self.of[table][place] = self.of[table][place]._replace(differences=change.differences)
        self.logic[table] = change


def _with_earlier(
    proposal: Proposal, stored: dict[DatasetName, list[PairSummary]]
) -> Iterator[tuple[Proposal, DatasetName, list[PairSummary]]]:
    """A query that defines a table takes the place of its job's earlier one, or else of all."""
    for table, output in proposal.sql.outputs.items():
        standing = [
            each for each in stored.get(table, ()) if each.source_times() or each.query_times()
        ]
        own = [each for each in standing if each.pair == Pair(proposal.shared_job, table)]
        yield proposal, table, own or (standing if output.is_defined else [])
