"""The `[[alerts]]` of the settings."""

from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lineage_backend.core.decoding import sections_in
from lineage_backend.core.errors import BadInput
from lineage_backend_client.replies.alerts import AlertRule
from ..forwarding.targets import is_web_address


class WebhookRule(AlertRule, frozen=True):
    """A Slack webhook's URL is a secret too, so neither is ever shown."""

    webhook: str = ""
    format: Literal["json", "slack"] = "json"
    secret: str = ""

    def __repr__(self) -> str:
        return f"WebhookRule({self.name!r})"

    @property
    def without_webhook(self) -> AlertRule:
        return AlertRule(**{name: getattr(self, name) for name in AlertRule.__struct_fields__})


def zone_of(rule: AlertRule) -> ZoneInfo:
    try:
        return ZoneInfo(rule.time_zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadInput(f"`time_zone`: {rule.time_zone!r} is none such as Europe/Lisbon") from None


def parse_rules(text: str) -> tuple[WebhookRule, ...]:
    rules = sections_in(text, "alerts", "rule", WebhookRule)
    for number, rule in enumerate(rules, start=1):
        if not is_web_address(rule.webhook):
            raise BadInput(f"alerts: rule {number}: `webhook` must look like https://host/path")
        try:
            zone_of(rule)
        except BadInput as error:
            raise BadInput(f"alerts: rule {number}: {error}") from None
        if rule.written_by and not (rule.names or rule.owners or rule.tags):
            raise BadInput(f"alerts: rule {number}: `written_by` needs `names`, `owners` or `tags`")
    if len({rule.name for rule in rules}) < len(rules):
        raise BadInput("alerts: two rules have the same `name`")
    return tuple(rules)
