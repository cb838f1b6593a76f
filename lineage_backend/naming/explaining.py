"""What a name becomes, and by which rules."""

from msgspec import Struct

from .names import DatasetName, dataset_name
from .rules import Rules


class NameStep(Struct, frozen=True):
    """A rule, and the name after it."""

    rule: str
    namespace: str
    name: str


class NameMeaning(Struct, frozen=True):
    """`in_graph` is None where no graph was asked."""

    steps: list[NameStep]
    namespace: str
    name: str
    key: str
    ignored_by: str | None
    passed_through_by: str | None
    in_graph: bool | None = None


def meaning_of(given: DatasetName, rules: Rules) -> NameMeaning:
    unified = dataset_name(*given)
    dataset, steps, _, ignored_by, passed_through_by = rules.resolved(unified)
    listed = [NameStep("spelling", *unified)] if unified != given else []
    listed += [NameStep(rule, *result) for rule, result in steps]
    return NameMeaning(listed, *dataset, rules.key(dataset), ignored_by, passed_through_by)
