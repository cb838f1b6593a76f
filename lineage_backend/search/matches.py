"""The page's search."""

from lineage_backend.analysis.references import NodeReference
from lineage_backend.catalog.tables import tables_with_keys
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming.keys import column_key
from lineage_backend.search import words
from lineage_backend.store import lookup, search_index
from lineage_backend.store.catalog import Page
from lineage_backend.store.generations import View
from lineage_backend.store.search_index import Wanted


def datasets_matching(
    view: View, text: str, limit: int, include_deleted: bool, retention: RetentionSettings
) -> list[NodeReference]:
    """Try words, then a part of a name, then misspelled words. With no text, the most used."""
    hidden_until = -END_OF_TIME if include_deleted else retention.hidden_until()
    text, asked = text.strip().lower(), words.asked(text)
    queries = dict.fromkeys([words.query_for(asked), None, words.query_for(asked, misspelled=True)])
    tries = (
        search_index.search(view, "Table", Wanted(text, query, [], hidden_until), Page(limit))[1]
        for query in queries
    )
    popular = [] if text else search_index.popular(view, "Table", limit, hidden_until)
    keys = list(dict.fromkeys(popular + next(filter(None, tries), [])))[:limit]
    found = [
        NodeReference(each.key, *each.full_name) for each, _ in lookup.with_summaries(view, keys)
    ]
    columns = _columns_matching(
        view, [each for each in found if text not in each.name.lower()], text
    )
    return [columns.get(each.key, each) for each in found]


def _columns_matching(
    view: View, datasets: list[NodeReference], text: str
) -> dict[str, NodeReference]:
    """Return the closest column of each that has one, by the dataset's key."""
    return {
        table.key: NodeReference(column_key(table.key, column), *table.name, column)
        for table in tables_with_keys(view, [each.key for each in datasets])
        if (names := [each.name for each in table.columns if text in each.name.lower()])
        for column in [min(names, key=len)]
    }
