"""Trying alert rules out, and notes on causes."""

from functools import partial

from msgspec import Struct

from lineage_backend.catalog import cause_notes
from lineage_backend.core.errors import BadInput
from lineage_backend.core.roles import Role
from lineage_backend.core.times import parse_time
from lineage_backend.outbound.alerts.matching import Look, next_step
from lineage_backend_client.replies.alerts import Alert, AlertRule, AlertStep
from lineage_backend_client.replies.health import NewNote
from ..body import read_request
from ..middleware.access import needs
from ..routes import Routes
from ..service import service

routes = Routes("Alerts", "docs/guides/alerts.md", "/api/v1/alerts", warns=True)


class Trial(Struct, forbid_unknown_fields=True):
    rules: list[AlertRule]
    as_of: str
    open: list[Alert] = []


@routes.endpoint("/dry-run", methods=["POST"])
@needs(Role.READ)
def try_alerts() -> AlertStep:
    """Take `rules`, `as_of` and the last reply's `open`, and say what would have been sent then."""
    trial = read_request(Trial)
    try:
        as_of = parse_time(trial.as_of)
    except ValueError:
        raise BadInput("as_of: not an ISO 8601 time such as 2026-03-01T02:00:00Z") from None
    return service().ask(next_step, trial.rules, trial.open, Look(as_of, service().public_url))


@routes.endpoint("/notes", methods=["POST"])
def note_cause() -> NewNote:
    """Take a `cause`'s id from `status`, and a `note` or `muted_until`. With neither, undo that."""
    given = read_request(NewNote)
    service().edit(partial(cause_notes.write, given))
    return given
