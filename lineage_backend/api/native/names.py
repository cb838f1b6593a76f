"""What the naming rules make of a name, and what other rules would change."""

import msgspec
from flask import Response
from marshmallow import Schema
from msgspec import Struct

from lineage_backend.analysis.name_changes import name_changes
from lineage_backend.catalog.lookup import explain
from lineage_backend.core.roles import Role
from lineage_backend.naming.key_rules import KeyRule
from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.rules import Rules
from lineage_backend.naming.settings import NameSettings
from lineage_backend_client.replies.names import DryRun, NameMeaning
from ..arguments import filled_text
from ..body import read_request
from ..middleware.access import needs
from ..routes import Routes, streamed_lines
from ..schemas import schema_of
from ..service import service

routes = Routes("Names", "docs/reference/names.md", "/api/v1/names", warns=True)


class NameArguments(Schema):
    namespace = filled_text("As a producer sends it.", required=True)
    name = filled_text("As a producer sends it.", required=True)


class ProposedRules(Struct, forbid_unknown_fields=True):
    names: NameSettings = NameSettings()
    key_rules: tuple[KeyRule, ...] = ()


@routes.endpoint("/explain", query=NameArguments)
def explain_name(namespace: str, name: str) -> NameMeaning:
    """Show what a dataset's name becomes, and by which rules."""
    return service().ask(explain, DatasetName(namespace, name))


@routes.endpoint("/dry-run", methods=["POST"])
@routes.response(200, schema_of(DryRun), content_type="application/x-ndjson")
@needs(Role.ADMIN)
def try_rules() -> Response:
    """Take `names` and `key_rules` as in the settings, and list what they would merge or split.

    It reads every event and changes nothing. Each step gives a line, and the last is `done`.
    """
    proposed = read_request(ProposedRules)
    new, old = Rules(proposed.key_rules, proposed.names), service().ask(lambda view: view.ids.rules)
    steps = name_changes(service().database, old, new)
    return streamed_lines(msgspec.json.encode(step) + b"\n" for step in steps)
