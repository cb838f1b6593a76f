"""Adds up events by run and by dataset. This needs no summary, so it is done off the write lock."""

from collections import defaultdict
from collections.abc import Iterable

from lineage_backend.model import dataset_metadata, runs, terms
from lineage_backend.model.dataset_metadata import DatasetMetadata, merged_metadata
from lineage_backend.model.order import Order, Stamp
from lineage_backend.model.runs import RunSummary
from lineage_backend.model.sql_names import places_named
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.naming.rules import Rules
from lineage_backend.openlineage import dbt
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.renaming import under_rules
from .sql_parser import MOST_SECONDS, parsed_queries


class Batch:
    """`runs` and `events_of_run` go by a stamp that has only the id of the run or of the event."""

    def __init__(
        self,
        events: Iterable[Event],
        rules: Rules,
        order: Order,
        seconds_to_parse: float = MOST_SECONDS,
    ) -> None:
        self.rules, self.order = rules, order
        self.events = {event.id: event for event in events}
        self._parsed = parsed_queries(self.events.values(), rules, seconds_to_parse)
        self.runs: dict[Stamp, RunSummary] = {}
        self.events_of_run: dict[Stamp, list[Event]] = defaultdict(list)
        self.terms: dict[terms.Term, terms.TermSummary] = {}
        self.named: dict[DatasetName, DatasetMetadata] = {}
        self.job_events: dict[JobName, list[Event]] = defaultdict(list)
        for given in self.events.values():
            event = under_rules(given, rules)
            self.events_of_run[self._add(event)].append(event)
            if rules.has("dbt_unbuilt") and (note := dbt.note_for_parent(event)):
                self._add(note)

    def _add(self, event: Event) -> Stamp:
        named = dataset_metadata.named_by(event)
        self._add_to_catalog(event, named)
        statement = Stamp(0, event.run.id) if event.run else Stamp(0, event_id=event.id)
        summary = runs.with_query(runs.summarise(event, named, self.rules), event, self._parsed)
        known = self.runs.get(statement)
        self.runs[statement] = runs.merge(known, summary, self.order) if known else summary
        return statement

    def _add_to_catalog(self, event: Event, named: dataset_metadata.MetadataByDataset) -> None:
        for term, seen in terms.terms_in(event, [*named, *self._places_in_sql(event)]):
            self.terms[term] = terms.merged_term(self.terms.get(term), seen)
        for name, metadata in named.items():
            if not self.rules.may_be_claimed(name):
                known = self.named.get(name)
                self.named[name] = merged_metadata(known, metadata) if known else metadata
        if event.job:
            self.job_events[event.job.name].append(event)

    def _places_in_sql(self, event: Event) -> list[DatasetName]:
        query = event.job and event.job.query
        return places_named(self._parsed[query.digest], query.defaults, self.rules) if query else []
