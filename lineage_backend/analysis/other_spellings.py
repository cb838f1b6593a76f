"""Jobs that may read a table under another name, such as a replica's or a subfolder's.

No rule can join such names. But a dataset that is read, and that nothing writes or defines, comes
from somewhere.
"""

from collections.abc import Collection, Iterator, Set

from lineage_backend.naming.look_alikes import nested_paths, other_spellings
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.catalog import lookup
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.verdicts import Doubt
from .impact.readers import Readers, is_own_test
from .references import dataset_reference
from .turns import PossibleUse
from .verdict import doubt


def uses_of_other_spellings(past: Past, tables: Set[DatasetName]) -> Iterator[PossibleUse]:
    others = lookup.look_alikes(past.view, tables, are_written=False)
    if not (pairs := _pairs(past.view, tables - others, others)):
        return
    readers = Readers(past, {other for _, other in pairs})
    for (table, other), reason in pairs.items():
        reference = dataset_reference(past.view.ids.rules.key(table), table)
        jobs = {each.job for each in readers.of[other] if each.job and not is_own_test(each)}
        yield from (
            PossibleUse(job, table, doubt("other_name", reason, reference, job))
            for job in sorted(jobs)
        )


def doubts_of_sources(
    view: View, sources: Collection[DatasetName], examined: Set[DatasetName]
) -> Iterator[Doubt]:
    """A table that is not `examined` may be one of these `sources`, which no run writes."""
    own = lookup.look_alikes(view, sources, are_written=False).intersection(sources)
    written = lookup.look_alikes(view, own, are_written=True) - examined
    for (_, source), reason in _pairs(view, written, own).items():
        yield doubt("other_name", reason, dataset_reference(view.ids.rules.key(source), source))


def _pairs(
    view: View, tables: Set[DatasetName], unwritten: Set[DatasetName]
) -> dict[tuple[DatasetName, DatasetName], str]:
    """Return each table and an unwritten one that may be it, with a reason that says so."""
    pairs = dict.fromkeys(other_spellings(tables, unwritten, view.ids.rules), "may be")
    pairs |= dict.fromkeys(nested_paths(tables, unwritten), "may share files with")
    return {
        (table, other): f"{other.name} ({other.namespace}) has no known writer, "
        f"and {how} {table.name} ({table.namespace})"
        for (table, other), how in sorted(pairs.items())
    }
