"""Jobs that may read a table under another name, such as a replica's or a subfolder's.

No rule can join such names. But a dataset that is read, and that nothing writes or defines, comes
from somewhere.
"""

from collections.abc import Iterator, Set

from lineage_backend.naming.look_alikes import nested_paths, other_spellings
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.catalog import lookup
from lineage_backend.store.history.past import Past
from .impact.readers import Readers, is_own_test
from .references import dataset_reference
from .turns import PossibleUse
from .verdict import doubt


def uses_of_other_spellings(past: Past, tables: Set[DatasetName]) -> Iterator[PossibleUse]:
    view, others = past.view, lookup.only_read(past.view, tables)
    made = tables - others
    pairs = dict.fromkeys(other_spellings(made, others, view.ids.rules), "may be")
    pairs |= dict.fromkeys(nested_paths(made, others), "may share files with")
    if not pairs:
        return
    readers = Readers(past, {other for _, other in pairs})
    for (table, other), how in sorted(pairs.items()):
        reason = f"{other.name} ({other.namespace}) has no known writer, and {how} {table.name}"
        reference = dataset_reference(view.ids.rules.key(table), table)
        jobs = {each.job for each in readers.of[other] if each.job and not is_own_test(each)}
        yield from (
            PossibleUse(job, table, doubt("other_name", reason, reference, job))
            for job in sorted(jobs)
        )
