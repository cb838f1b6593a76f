"""The one rule by which a question may answer "nothing"."""

from collections.abc import Iterable
from typing import TypedDict

from lineage_backend_client.replies.common import JobReference, NodeReference
from lineage_backend_client.replies.verdicts import Doubt, DoubtKind, Verdict

_REMEDIES: dict[DoubtKind, str] = {
    "unread_sql": "Send its SQL rendered and with its dialect, or name its inputs and outputs.",
    "some_runs": "Give those runs a job of their own, or a parent run together with the others.",
    "dropped_output": "Delete the job if it has ended, or wait until it is dormant.",
    "other_name": "Join the names with an alias or a rewrite, or else `sync` the other table.",
    "set_aside": "Mend the cause and run `set-aside --retry`, or `purge` the event.",
    "column_lineage": "Send its SQL or its whole column lineage, and its tables' schemas.",
    "earlier_rows": "Rebuild the table, or report an OVERWRITE or a TRUNCATE of it.",
    "unknown_state": "Have the jobs there send their events, and run their checks.",
    "not_compared": "Give the --namespace, --database and --schema that the graph has.",
    "unfinished_graph": "Wait until `doctor` shows that it is finished.",
    "stale_source": "Mend the cause and `sync` again, or have `sync --forget` end the source.",
    "may_not_run": "Build it, to see whether the engine takes it.",
    "not_judged": "Look for its uses in your jobs' code: the graph does not hold them.",
    "truncated": "Ask with a higher `limit`.",
}
_CUT_SHORT = "the walk was cut short, so there may be more"


class Judgement(TypedDict):
    verdict: Verdict
    doubts: list[Doubt]


def doubt(
    kind: DoubtKind,
    reason: str,
    dataset: NodeReference | None = None,
    job: tuple[str, str] | None = None,
) -> Doubt:
    return Doubt(kind, reason, _REMEDIES[kind], dataset, JobReference(*job) if job else None)


def judgement(is_found: bool, doubts: Iterable[Doubt], truncated: bool) -> Judgement:
    """Of the doubts that have one reason, the first stays."""
    by_reason: dict[str, Doubt] = {}
    for each in [*doubts, *([doubt("truncated", _CUT_SHORT)] if truncated else [])]:
        by_reason.setdefault(each.reason, each)
    verdict: Verdict = "yes" if is_found else "cannot_tell" if by_reason else "no"
    return {"verdict": verdict, "doubts": list(by_reason.values())}
