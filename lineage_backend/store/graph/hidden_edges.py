"""Takes the edges that people have hidden out of what the store gives to any question."""

from collections.abc import Iterable
from itertools import product

from msgspec.structs import replace

from lineage_backend.model.statements import Lineage, Statement
from lineage_backend.naming.names import DatasetName
from ..connection.generations import View
from ..connection.ids import Ids
from . import corrections


class HiddenEdges:
    def __init__(self, ids: Ids, edit_names: Iterable[str] = ()) -> None:
        self._ids = ids
        self._ends = set[tuple[str, ...]]()
        for ends in (corrections.ends_in(name) for name in edit_names if name):
            # No naming rule respells a table that only databuilder knows.
            either = zip(corrections.ids_of(ids, ends), map(ids.dataset, ends), strict=True)
            self._ends.update(product(*either))

    def __bool__(self) -> bool:
        return bool(self._ends)

    @property
    def sources(self) -> list[str]:
        return sorted({source for source, _ in self._ends})

    def hides(self, source_id: str, target_id: str) -> bool:
        return (source_id, target_id) in self._ends

    def shown(self, sources: Iterable[DatasetName], target: DatasetName) -> frozenset[DatasetName]:
        dataset = self._ids.dataset
        return frozenset(s for s in sources if not self.hides(dataset(s), dataset(target)))

    def without(self, statement: Statement) -> Statement:
        """An input whose every edge is hidden is no input."""
        if not self._ends:
            return statement
        stated = statement.lineage
        lineage = {pair: self._lineage(each, pair.output) for pair, each in stated.items()}
        hidden = frozenset[DatasetName]().union(*(each.sources for each in stated.values()))
        hidden = hidden.difference(*(each.sources for each in lineage.values()))
        return replace(statement, reads=statement.reads - hidden, lineage=lineage)

    def _lineage(self, stated: Lineage, output: DatasetName) -> Lineage:
        if not (hidden := stated.sources - self.shown(stated.sources, output)):
            return stated
        queries = (
            query._replace(tables=tuple(each for each in query.tables if each[1] not in hidden))
            for query in stated.queries
        )
        columns = frozenset(edge for edge in stated.columns if edge.source not in hidden)
        return Lineage(stated.sources - hidden, columns, frozenset(queries))


def hidden_edges(view: View) -> HiddenEdges:
    """They are read once for each view."""
    if view.hidden_edits is None:
        view.hidden_edits = corrections.names_of_hidden(view.runner)
    return HiddenEdges(view.ids, view.hidden_edits)
