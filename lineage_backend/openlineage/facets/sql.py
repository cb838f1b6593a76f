"""`sql`: the query that a job ran. `load` adds a facet that says where its short names are."""

import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple

from msgspec import Struct, field

from lineage_backend.core.times import DAY, parse_time
from lineage_backend.naming.names import unified_namespace
from lineage_backend.sql.dialects import dialect_of
from lineage_backend.sql.mentions import Mentions, mentions_in
from .dashboard import CHART, ChartFacts
from .reading import Facet, Facets, Malformed, Warn, text_facet

LONGEST_QUERY = 1_000_000
# These report the datasets of their own plan, in which the query may be only a part.
_ENGINES = ("spark", "flink")
_INTEGRATION = re.compile(r"integration/(spark|flink|hive)|(trino)-openlineage")
_DATE = re.compile(r"(20\d\d)-?(\d\d)-?(\d\d)(?:[T ]\d\d:?\d\d[\d:.]*)?(?!\d)")
_DATES_OF_A_RUN = 40 * DAY


class SqlDefaults(NamedTuple):
    namespace: str
    database: str = ""
    schema: str = ""
    # It is one of several files, and nothing tells whether or when it ran.
    may_not_have_run: bool = False
    # The tables that a bare name finds in another schema of the search path, each with that.
    elsewhere: tuple[tuple[str, str], ...] = ()


class SqlFile(NamedTuple):
    """The file that a job was loaded from. `source` stands for its repository and its database."""

    source: str
    path: str


class Query(Struct, frozen=True):
    """`digest` is of the text and the dialect. With a `fault`, only its `mentions` are kept."""

    text: str
    dialect: str
    digest: bytes
    defaults: SqlDefaults | None = None
    is_from_engine: bool = False
    fault: str | None = None
    mentions: Mentions = Mentions()
    chart: ChartFacts | None = None


class _Hints(Struct):
    dialect: Any = None
    integration: Any = None


class _Defaults(Struct):
    namespace: str
    database: str | None = None
    schema: str | None = None
    may_not_have_run: bool = field(default=False, name="mayNotHaveRun")
    elsewhere: list[tuple[str, str]] = []


class _File(Struct):
    source: str
    path: str


def _defaults(facet: _Defaults, _: Warn) -> SqlDefaults:
    if not facet.namespace.strip():
        raise Malformed("`namespace` is empty")
    place = unified_namespace(facet.namespace), facet.database or "", facet.schema or ""
    return SqlDefaults(*place, facet.may_not_have_run, tuple(facet.elsewhere))


SQL = text_facet("sql", "query")
SQL_DEFAULTS = Facet("lineageBackend_sqlDefaults", _Defaults, _defaults, on=["job"])
SQL_FILE = Facet(
    "lineageBackend_sqlFile", _File, lambda f, _: SqlFile(f.source, f.path), on=["job"]
)
_DIALECT = Facet("sql", _Hints, lambda facet, _: str(facet.dialect or ""))
_JOB_TYPE = Facet("jobType", _Hints, lambda facet, _: str(facet.integration or "").lower())


def query_of(facets: Facets, producer: object, namespaces: Iterable[str]) -> Query | None:
    if not (text := (facets[SQL] or "").replace("\0", " ").strip()):
        return None
    named = _INTEGRATION.search(producer) if isinstance(producer, str) else None
    integration, defaults = (
        facets[_JOB_TYPE] or (named and (named[1] or named[2])),
        facets[SQL_DEFAULTS],
    )
    namespaces = [defaults.namespace] if defaults else namespaces
    dialect = dialect_of(facets[_DIALECT], integration, namespaces)
    digest = blake2b(f"{dialect} {text}".encode(), digest_size=16).digest()
    if len(text) <= LONGEST_QUERY:
        return Query(text, dialect, digest, defaults, integration in _ENGINES, chart=facets[CHART])
    fault = f"it is longer than {LONGEST_QUERY:,} characters"
    return Query("", dialect, digest, defaults, integration in _ENGINES, fault, mentions_in(text))


def steady_text(text: str, time: int) -> str:
    """A scheduler writes the dates of each run into its SQL, and those are no change."""

    def steady(found: re.Match[str]) -> str:
        with suppress(ValueError):
            if abs(parse_time("-".join(found.group(1, 2, 3))) - time) < _DATES_OF_A_RUN:
                return "20000101"
        return found[0]

    return _DATE.sub(steady, text)
