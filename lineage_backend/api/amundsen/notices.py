"""What events say of a table's health: its badges, and the frontend's notices and checks."""

from html import escape
from time import monotonic

from msgspec import Struct

from lineage_backend.analysis.health.quality import checks_of
from lineage_backend.analysis.health.recent_health import UNKNOWN_BADGE, Health
from lineage_backend.analysis.references import page_link
from lineage_backend.catalog.lookup import DatasetReference, current_key
from lineage_backend.core.times import parse_time
from lineage_backend.store.connection.generations import count_writes
from lineage_backend_client.replies.health import Trouble
from ..routes import Routes
from ..service import service
from .common import TABLE

routes = Routes("Amundsen notices", "For the package lineage_backend_frontend.")

_INFO, _WARNING, _ALERT = range(3)
_MOST_NOTICES = 5


class Notice(Struct):
    """The frontend shows `message` as HTML."""

    severity: int
    message: str


class QualitySummary(Struct):
    """Its time is in milliseconds."""

    external_url: str = ""
    last_run_timestamp: int | None = None
    num_checks_success: int = 0
    num_checks_failed: int = 0
    num_checks_total: int = 0


@routes.endpoint(f"{TABLE}/notices", under="notices")
def list_notices(key: str) -> list[Notice]:
    """List the root causes at or upstream of a table. One that is not known here has none."""
    asked = monotonic()
    if not (own := service().ask(current_key, key)):
        return []
    if (health := recent_health(asked)) is None:
        return [Notice(_INFO, "Its health is not known yet. Load the page again in a moment.")]
    return [_notice(cause, own) for cause in health.causes.get(own, [])[:_MOST_NOTICES]]


@routes.endpoint(f"{TABLE}/quality", under="checks")
def summarise_checks(key: str) -> QualitySummary:
    """Count a table's checks. A warning counts as failed, and a skipped check as neither."""
    if not (own := service().ask(current_key, key)):
        return QualitySummary()
    found = service().ask_as_it_stands(checks_of, DatasetReference(key=own), None).checks
    checks = [each for each in found if each.state != "retired"]
    return QualitySummary(
        external_url=page_url(key=own, view="checks") or "",
        last_run_timestamp=max(
            (parse_time(c.history[0].by.time) // 1000 for c in checks), default=None
        ),
        num_checks_success=sum(each.state == "passing" for each in checks),
        num_checks_failed=sum(each.state == "failing" for each in checks),
        num_checks_total=len(checks),
    )


def recent_health(asked: float) -> Health | None:
    return service().health.at(count_writes(service().database), asked)


def health_badges(health: Health | None, key: str) -> dict[str, str]:
    return health.badges.get(key, {}) if health else UNKNOWN_BADGE


def page_url(**place: str) -> str | None:
    return page_link(service().public_url, place)


def _notice(cause: Trouble, key: str) -> Notice:
    is_own = cause.dataset is not None and cause.dataset.key == key
    where = f"Upstream, in {cause.dataset.name}: " if cause.dataset and not is_own else ""
    url = page_url(key=key, view="why")
    link = f' <a href="{escape(url)}">Why?</a>' if url else ""
    severity = _ALERT if is_own and cause.state == "broken" else _WARNING
    return Notice(severity, escape(where + cause.message) + link)
