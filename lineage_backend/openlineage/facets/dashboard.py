"""`lineageBackend_dashboard` describes a dashboard, and `lineageBackend_chart` a chart."""

from typing import Annotated

from msgspec import Meta, Struct

from .reading import Facet


class DashboardFacts(Struct, frozen=True, rename="camel"):
    """`views` are those of the last 30 days, where the tool tells."""

    title: str | None = None
    url: str | None = None
    views: Annotated[int, Meta(ge=0, le=2**50)] | None = None


class ChartFacts(Struct, frozen=True, order=True):
    """With a `doubt`, its SQL may not be all that it reads."""

    title: str
    doubt: str = ""


DASHBOARD = Facet(
    "lineageBackend_dashboard", DashboardFacts, lambda f, _: f, DashboardFacts(), ["dataset"]
)
CHART = Facet("lineageBackend_chart", ChartFacts, lambda facet, _: facet, on=["job"])
