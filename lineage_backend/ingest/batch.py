"""Adds up new events by run and by dataset, without reading the store.

Most are added before the write lock is taken. Those that arrive during the wait for it, those of
a replay, and a batch that held a stored event are added under the lock.
"""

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
from lineage_backend.store.changes.statements import LoggedEvent, logged


class Batch:
    """`runs` and `logged` go by the id of each statement's first event here."""

    def __init__(self, events: Iterable[Event], rules: KeyRules, *, are_stored: bool = False):
        self.rules, self._are_stored = rules, are_stored
        self.events: dict[str, Event] = {}
        self.runs: dict[str, RunSummary] = {}
        self.logged: dict[str, list[LoggedEvent]] = defaultdict(list)
        self.terms: dict[terms.Term, terms.TermSummary] = {}
        self.named: dict[DatasetName, DatasetMetadata] = {}
        self.job_events: dict[JobName, list[Event]] = defaultdict(list)
        self.texts: dict[str, str] = {}
        self._first_of_run: dict[str, str] = {}
        self.add(events)

    @property
    def new_ids(self) -> list[str]:
        return [] if self._are_stored else list(self.events)

    def add(self, events: Iterable[Event]) -> None:
        order = Order(self.texts.__getitem__)
        for given in events:
            if given.id in self.events:
                continue
            self.events[given.id], self.texts[given.id] = given, given.text
            event = under_rules(given, self.rules)
            named = dataset_metadata.named_by(event)
            self._add_to_catalog(event, named)
            first = self._first_of_run.setdefault(event.run.id, event.id) if event.run else event.id
            summary, known = runs.summarise(event, named), self.runs.get(first)
            self.runs[first] = runs.merge(known, summary, order) if known else summary
            self.logged[first].append(logged(event, with_body=not self._are_stored))

    def _add_to_catalog(self, event: Event, named: dataset_metadata.MetadataByDataset) -> None:
        for term, seen in terms.terms_in(event, named):
            self.terms[term] = terms.merged_term(self.terms.get(term), seen)
        for name, metadata in named.items():
            if not is_location(name):
                known = self.named.get(name)
                self.named[name] = merged_metadata(known, metadata) if known else metadata
        if event.job:
            self.job_events[event.job.name].append(event)
