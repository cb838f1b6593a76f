"""Which datasets and columns exist, and how a column is spelled."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.events.model import ColumnLineage, DeclaredLineage, Event
from lineage_backend.events.names import DatasetName, column_identity


class Spelling(NamedTuple):
    """The greatest wins: the latest schema's, or column lineage's while no schema has it."""

    in_schema: bool
    time: int
    text: str


Columns = dict[str, Spelling]


def named_by(events: Iterable[Event]) -> dict[DatasetName, Columns]:
    """Return every dataset that the events name, with the columns that they name."""
    named: dict[DatasetName, Columns] = defaultdict(dict)

    def add(dataset: DatasetName, texts: Iterable[str], schema_time: int | None = None) -> None:
        columns = named[dataset]
        for text in texts:
            spelling = Spelling(schema_time is not None, schema_time or 0, text)
            _keep_greatest(columns, column_identity(text), spelling)

    def add_column_lineage(output: DatasetName, lineage: ColumnLineage | None) -> None:
        if lineage:
            add(output, lineage.columns)
            for edge in lineage.edges:
                add(edge.source, (edge.source_column,))

    def add_declared(output: DatasetName, lineage: DeclaredLineage) -> None:
        for dataset in (output, *lineage.sources):
            add(dataset, ())
        add_column_lineage(output, lineage.fields)

    for event in events:
        for mention in event.inputs + event.outputs:
            add(mention.dataset, mention.schema, event.time)
            add_column_lineage(mention.dataset, mention.column_lineage)
            if mention.lineage:
                add_declared(mention.dataset, mention.lineage)
        for output, lineage in event.job.lineage.items() if event.job else ():
            add_declared(output, lineage)
    return dict(named)


def merged_columns(known: Columns, named: Columns) -> Columns:
    columns = dict(known)
    for identity, spelling in named.items():
        _keep_greatest(columns, identity, spelling)
    return columns


def _keep_greatest(columns: Columns, identity: str, spelling: Spelling) -> None:
    if identity not in columns or spelling > columns[identity]:
        columns[identity] = spelling
