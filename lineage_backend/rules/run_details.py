"""What an operator asks about a run. None of it bears on the edges."""

from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct

from lineage_backend.events.model import Event, EventType, Mention
from lineage_backend.events.names import DatasetName
from lineage_backend.rules.facets import Place, Places, latest_places, place_in, places

_Value = TypeVar("_Value")
PlacesByDataset = dict[DatasetName, Places]


class RunDetails(Struct, frozen=True, array_like=True):
    first_time: int
    started: int | None
    heartbeat: int | None
    parent: tuple[Place, str] | None
    run_facets: Places
    job_facets: Places
    input_facets: PlacesByDataset
    output_facets: PlacesByDataset


def details_of(event: Event) -> RunDetails:
    def by_dataset(mentions: Iterable[Mention], own_section: str) -> PlacesByDataset:
        return latest_by_dataset(
            (
                mention.dataset,
                places(mention.facets, event, "facets", mention.position)
                | places(mention.own_facets, event, own_section, mention.position),
            )
            for mention in mentions
        )

    run, job = event.run, event.job
    return RunDetails(
        first_time=event.time,
        started=event.time if event.type is EventType.START else None,
        heartbeat=None if event.type.is_terminal else event.time,
        parent=(place_in(event, "run"), run.parent_id) if run and run.parent_id else None,
        run_facets=places(run.facets if run else (), event, "run"),
        job_facets=places(job.facets if job else (), event, "job"),
        input_facets=by_dataset(event.inputs, "inputFacets"),
        output_facets=by_dataset(event.outputs, "outputFacets"),
    )


def merged_details(a: RunDetails, b: RunDetails) -> RunDetails:
    return RunDetails(
        first_time=min(a.first_time, b.first_time),
        started=min(_given(a.started, b.started), default=None),
        heartbeat=max(_given(a.heartbeat, b.heartbeat), default=None),
        parent=max(_given(a.parent, b.parent), default=None),
        run_facets=latest_places(a.run_facets, b.run_facets),
        job_facets=latest_places(a.job_facets, b.job_facets),
        input_facets=latest_by_dataset([*a.input_facets.items(), *b.input_facets.items()]),
        output_facets=latest_by_dataset([*a.output_facets.items(), *b.output_facets.items()]),
    )


def latest_by_dataset(said: Iterable[tuple[DatasetName, Places]]) -> PlacesByDataset:
    found: PlacesByDataset = {}
    for dataset, facets in said:
        found[dataset] = latest_places(found[dataset], facets) if dataset in found else facets
    return found


def _given(*values: _Value | None) -> list[_Value]:
    return [value for value in values if value is not None]
