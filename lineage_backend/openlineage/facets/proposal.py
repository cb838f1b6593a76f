"""`lineageBackend_proposal`: what `check` knows of a job beyond its SQL. It is never stored."""

from msgspec import Struct

from .reading import Facet


class Need(Struct, frozen=True, rename="camel"):
    """A test or a setting, called `by`, names a column. If it `is_new`, no build has tried it.

    The column's values may be what `picks_rows`, as those of a unique key do.
    """

    namespace: str
    table: str
    column: str
    by: str
    file: str = ""
    is_new: bool = False
    picks_rows: bool = False


class Proposed(Struct, frozen=True, rename="camel"):
    """`selector` names it to dbt. `changes_rows` says why its rows change, whatever its SQL."""

    file: str = ""
    selector: str = ""
    changes_rows: str = ""
    only_reads: bool = False
    # Why it is not known what it would do.
    doubt: str = ""
    # If there are any, its table must have just these columns, each with its type.
    contract: tuple[tuple[str, str], ...] = ()
    # The columns that the contract has gained or lost, or gives another type.
    contract_changes: tuple[str, ...] = ()
    # Events do not carry contracts, so the server must work those out from the table.
    lacks_earlier_contract: bool = False
    # It adds rows to a table that keeps its columns. It fails on a lost one, or on `any` change.
    fails_on: str = ""
    # Any changed value may change its rows, as in a snapshot.
    keeps_history: bool = False
    needs: tuple[Need, ...] = ()
    # Of the dashboards whose keys start with the prefix, only these remain.
    dashboard_prefix: str = ""
    dashboards: frozenset[str] = frozenset()


PROPOSAL = Facet("lineageBackend_proposal", Proposed, lambda facet, _: facet, Proposed(), ["job"])
