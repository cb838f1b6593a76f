"""The recent runs of the jobs that may use some tables otherwise than their last runs show."""

from collections.abc import Collection

from lineage_backend.core.times import DAY
from lineage_backend.model.turns import JobHistory, LikeRuns
from lineage_backend.naming.names import DatasetName
from ..connection.generations import View

# The jobs share these runs. An answer of "nothing" rests on few jobs, and so looks far back.
_RUNS_IN_ALL = 50_000
_LEAST_RUNS = 200
# Of more tables' readers, only those whose SQL has lately changed can have used other columns.
_FEW_TABLES = 20
_LATELY = 100 * DAY


def histories_of_readers(
    view: View, tables: Collection[DatasetName], *, of_columns: bool
) -> list[JobHistory]:
    names = {view.ids.dataset(name): name for name in tables}
    span = _LATELY if len(names) > _FEW_TABLES else None
    wanted = {"ids": list(names), "of_columns": of_columns, "sql_span": span}
    if not (readers := names and view.collected("past/list_changing_readers", wanted=wanted)):
        return []
    found = view.collected(
        "past/list_like_runs",
        wanted={"readers": readers, "of_columns": of_columns},
        limit=max(_RUNS_IN_ALL // len(readers), _LEAST_RUNS),
    )
    return [
        JobHistory(
            [
                LikeRuns(latest, times[::-1], are_successes, [names[each] for each in reads])
                for latest, times, are_successes, reads in groups
            ]
        )
        for groups in found
    ]
