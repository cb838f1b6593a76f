"""The body and the headers of an alert's request."""

import hmac
from html import escape

import msgspec

from lineage_backend_client.replies.alerts import Alert
from .rules import WebhookRule

# Slack refuses a section of more than 3,000 characters.
_LONGEST_TEXT = 2900
_NAMED = 10


def request_of(rule: WebhookRule, alert: Alert) -> tuple[bytes, dict[str, str]]:
    body = msgspec.json.encode(_for_slack(alert) if rule.format == "slack" else alert)
    signature = hmac.new(rule.secret.encode(), body, "sha256").hexdigest()
    return body, {"X-Lineage-Signature": f"sha256={signature}"} if rule.secret else {}


def _for_slack(alert: Alert) -> dict[str, object]:
    """Slack makes no mention or link of `plain_text`, nor of the escaped `text` of a notice."""
    cause, verdict = alert.cause, "Cleared" if alert.event == "cleared" else "Found"
    where = f" in {cause.dataset.name}" if cause.dataset else ""
    title = f"{verdict}: {cause.kind.replace('_', ' ')}{where}"[:_LONGEST_TEXT]
    names = [each.name for each in alert.affected[:_NAMED]]
    more = f" and {alert.affected_count - len(names):,} more" * (alert.affected_count > len(names))
    texts = [
        title,
        cause.message if alert.event == "opened" else "",
        f"Affects {', '.join(names)}{more}" if names else "",
        f"Dashboards: {', '.join(each.title for each in alert.dashboards)}"
        if alert.dashboards
        else "",
        f"Owners: {', '.join(alert.owners)}" if alert.owners else "",
    ]
    parts: list[dict[str, object]] = [
        {"type": "plain_text", "text": escape(text, quote=False)[:_LONGEST_TEXT], "emoji": False}
        for text in texts
        if text
    ]
    if alert.link and len(alert.link) < _LONGEST_TEXT // 2:
        parts.append({"type": "mrkdwn", "text": f"<{escape(alert.link)}|Open in Lineage>"})
    blocks = [{"type": "section", "text": part} for part in parts]
    return {"text": escape(title, quote=False), "mrkdwn": False, "blocks": blocks}
