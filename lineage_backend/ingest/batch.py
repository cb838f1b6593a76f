"""Adds up events by run and by dataset. This needs no summary, so it is done off the write lock."""

from collections import defaultdict
from collections.abc import Iterable

from lineage_backend.model import dataset_metadata, runs, terms
from lineage_backend.model.dataset_metadata import DatasetMetadata, merged_metadata
from lineage_backend.model.order import Order
from lineage_backend.model.runs import RunSummary
from lineage_backend.naming.key_rules import KeyRules
from lineage_backend.naming.names import DatasetName, JobName, is_location
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.renaming import under_rules


class Batch:
    """`runs` and `events_of_run` go by the id of each statement's first event here."""

    def __init__(self, events: Iterable[Event], rules: KeyRules, order: Order) -> None:
        self.rules, self.order = rules, order
        self.events = {event.id: event for event in events}
        self.runs: dict[str, RunSummary] = {}
        self.events_of_run: dict[str, list[Event]] = defaultdict(list)
        self.terms: dict[terms.Term, terms.TermSummary] = {}
        self.named: dict[DatasetName, DatasetMetadata] = {}
        self.job_events: dict[JobName, list[Event]] = defaultdict(list)
        first_of_run: dict[str, str] = {}
        for given in self.events.values():
            event = under_rules(given, rules)
            named = dataset_metadata.named_by(event)
            self._add_to_catalog(event, named)
            first = first_of_run.setdefault(event.run.id, event.id) if event.run else event.id
            summary, known = runs.summarise(event, named), self.runs.get(first)
            self.runs[first] = runs.merge(known, summary, order) if known else summary
            self.events_of_run[first].append(event)

    def _add_to_catalog(self, event: Event, named: dataset_metadata.MetadataByDataset) -> None:
        for term, seen in terms.terms_in(event, named):
            self.terms[term] = terms.merged_term(self.terms.get(term), seen)
        for name, metadata in named.items():
            if not is_location(name):
                known = self.named.get(name)
                self.named[name] = merged_metadata(known, metadata) if known else metadata
        if event.job:
            self.job_events[event.job.name].append(event)
