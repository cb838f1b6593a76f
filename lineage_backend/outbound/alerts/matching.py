"""Which root causes a rule tells of, and which of its open alerts have cleared."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.analysis.dashboards import Dashboards
from lineage_backend.analysis.health.status import examine_platform, troubles
from lineage_backend.analysis.references import dataset_reference, page_link
from lineage_backend.analysis.why.symptoms import DatasetSymptom
from lineage_backend.analysis.why.timing_faults import LONGEST_QUIET
from lineage_backend.catalog.cause_notes import Notes
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.core.times import DAY, format_time, now
from lineage_backend.model.statements import Statement
from lineage_backend.openlineage.facets import OWNERSHIP, TAGS
from lineage_backend.store.connection.generations import View
from lineage_backend.store.connection.ids import digest
from lineage_backend_client.replies.alerts import Alert, AlertRule, AlertStep
from .deadlines import Deadline
from .watching import AFFECTED_SHOWN, matches, watches, watches_all

# Anything older has come with a load of old events.
_NEWS_FOR = DAY


class Look(NamedTuple):
    """`last` is the time of the look before. One `around` some runs clears nothing."""

    as_of: int | None
    public_url: str | None
    last: int | None = None
    around: Sequence[Statement] = ()


def next_step(
    view: View, rules: Sequence[AlertRule], open_alerts: Sequence[Alert], look: Look
) -> AlertStep:
    """An alert stays open while its cause is found at all, even as the effect of another."""
    platform, notes = examine_platform(view, look.as_of, look.around), Notes(view.runner)
    time = now() if look.as_of is None else look.as_of
    news_since = min(time, look.last or time) - _NEWS_FOR
    timed = [each for each in rules if each.written_by and not look.around]
    rules = [each for each in rules if not each.written_by]
    missed = [
        alert
        for own in (Deadline(view, rule, time, look.public_url) for rule in timed)
        for alert in own.standing(platform, look.last or time)
    ]
    found = [each for cause in platform.causes for each in cause.with_effects]
    standing = {_id(rule, each) for rule in rules for each in found} | {e.id for e in missed}
    # A walk that was cut short, or an upgrade's old graph, may lack a cause that is still there.
    is_partial = platform.truncated or any(e.kind == "unfinished_graph" for e in platform.doubts)
    kept = [e for e in open_alerts if e.id in standing or is_partial or look.around]
    known = {each.id for each in kept}
    cleared = [
        replace(e, event="cleared", time=format_time(time))
        for e in open_alerts
        if e.id not in known
    ]
    opened = [each for each in missed if each.id not in known]
    for cause in platform.causes:
        muted_until = notes.muted_until(cause.id) or news_since - 1
        if muted_until <= time and max(_noticed(cause), muted_until) >= news_since:
            new = [r for r in rules if _id(r, cause) not in known and _of_kind(r, cause)]
            opened += _opened(view, new, cause, time, look.public_url) if new else ()
            known.update(each.id for each in opened)
    opened.sort(key=lambda each: -len(each.dashboards))
    return AlertStep(cleared + opened, kept + opened)


def _id(rule: AlertRule, found: DatasetSymptom) -> str:
    return digest(repr((rule.name, *found.identity)).encode())


def _noticed(cause: DatasetSymptom) -> int:
    """Return the latest time at which it was shown, or at which waiting made it a finding."""
    symptom, schedule = cause.symptom, cause.dataset.schedule if cause.dataset else None
    if symptom.kind == "no_events":
        return min(map(_noticed, cause.effects), default=symptom.time + LONGEST_QUIET)
    if symptom.kind in ("late", "stale") and schedule:
        return max(symptom.time, schedule.overdue_at)
    return symptom.statement.stamp.time if symptom.statement else symptom.time


def _of_kind(rule: AlertRule, cause: DatasetSymptom) -> list[DatasetSymptom]:
    """Warnings count only for a rule that names their kind."""
    if rule.kinds:
        return [each for each in cause.with_effects if each.symptom.kind in rule.kinds]
    return [each for each in cause.with_effects if each.symptom.state in ("broken", "unknown")]


def _opened(
    view: View, rules: list[AlertRule], cause: DatasetSymptom, time: int, public_url: str | None
) -> Iterator[Alert]:
    tables = datasets_with_keys(view, sorted(cause.affected), only=[OWNERSHIP, TAGS])
    tables = [each for each in tables if each.hidden_since is None or each.key == cause.key]
    trouble, dashboards = troubles(view, [cause])[id(cause)], Dashboards(view, cause.affected)
    if trouble.dataset:
        place = {"key": cause.key, "view": "why"}
    else:
        place = {"run": trouble.run.run_id} if trouble.run.run_id else {}
    for rule in rules:
        findings = _of_kind(rule, cause)
        reached = {each.key for each in findings}
        reached.update(cause.downstream if rule.upstream and findings[0] is cause else ())
        watched = [each for each in tables if each.key in reached and watches(rule, each)]
        is_of_all = not tables and (trouble.kind == "no_events" or watches_all(rule))
        shown = dashboards.reached(reached)
        if watched or is_of_all or any(matches(each.title, rule.dashboards) for each in shown):
            yield Alert(
                id=_id(rule, cause),
                rule=rule.name,
                event="opened",
                time=format_time(time),
                cause=trouble,
                affected=[
                    dataset_reference(each.key, each.name) for each in watched[:AFFECTED_SHOWN]
                ],
                affected_count=len(watched),
                owners=sorted(
                    {*trouble.owners, *(o for t in watched for o in t.annotations.owners)}
                ),
                link=page_link(public_url, place),
                dashboards=shown,
            )
