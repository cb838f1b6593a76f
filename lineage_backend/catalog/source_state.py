"""What a sync needs from the server: its own last word, and how the graph differs from it."""

from lineage_backend.core.times import format_optional_time
from lineage_backend.naming.names import JobName, dataset_name
from lineage_backend.openlineage.facets import SYNC_CURSOR, SYNC_JOBS, SYNC_OBJECTS, Facets
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import View
from lineage_backend_client.replies.usage import SourceQuestion, SourceState
from .jobs import brief_jobs


def source_state(view: View, asked: SourceQuestion) -> SourceState:
    rules, own = view.ids.rules, JobName(SYNC_JOBS, asked.source)
    job = brief_jobs(view, [own], only=[SYNC_OBJECTS, SYNC_CURSOR]).get(own)
    facets = job.facets if job else Facets()
    run = job.summary.latest_run if job and not job.summary.deleted else None
    states = listings.dataset_states(view, rules.namespace(asked.namespace))
    resolved = {name: rules.resolved(dataset_name(asked.namespace, name)) for name in asked.names}
    meant = {
        name: each.dataset
        for name, each in resolved.items()
        if not (each.ignored_by or each.passed_through_by or rules.may_be_claimed(each.dataset))
    }
    present = {each.dataset for each in resolved.values()}
    return SourceState(
        last_sync=format_optional_time(run.time if run else None),
        objects=facets[SYNC_OBJECTS],
        cursor=facets[SYNC_CURSOR],
        missing=[name for name, each in meant.items() if each not in states],
        dropped=[
            name for name, each in meant.items() if each in states and states[each].is_dropped
        ],
        others=sorted(
            each.name
            for each, state in states.items()
            if state.is_stated and not state.is_dropped and each not in present
        ),
    )
