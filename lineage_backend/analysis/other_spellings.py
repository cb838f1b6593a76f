"""Jobs that may read a table under another name, such as through a replica's host.

No rule can join such names. But a dataset that is read, and that nothing writes or defines, comes
from somewhere.
"""

from collections.abc import Iterator, Set

from lineage_backend.naming.look_alikes import other_spellings
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.catalog import lookup
from lineage_backend.store.history.past import Past
from .impact.readers import Readers, is_own_test
from .references import dataset_reference
from .turns import PossibleUse
from .verdict import doubt


def uses_of_other_spellings(past: Past, tables: Set[DatasetName]) -> Iterator[PossibleUse]:
    view = past.view
    others = lookup.only_read(view, tables)
    if not (pairs := sorted(other_spellings(tables - others, others, view.ids.rules))):
        return
    readers = Readers(past, {other for _, other in pairs})
    for table, other in pairs:
        reason = f"{other.name} ({other.namespace}) has no known writer, and may be {table.name}"
        reference = dataset_reference(view.ids.rules.key(table), table)
        jobs = {each.job for each in readers.of[other] if each.job and not is_own_test(each)}
        yield from (
            PossibleUse(job, table, doubt("other_name", reason, reference, job))
            for job in sorted(jobs)
        )
