"""What a name becomes, and by which rules."""

from lineage_backend_client.replies.names import NameMeaning, NameStep
from .names import DatasetName, dataset_name
from .rules import Rules


def meaning_of(given: DatasetName, rules: Rules) -> NameMeaning:
    unified = dataset_name(*given)
    dataset, steps, _, ignored_by, passed_through_by = rules.resolved(unified)
    listed = [NameStep("spelling", *unified)] if unified != given else []
    listed += [NameStep(rule, *result) for rule, result in steps]
    return NameMeaning(listed, *dataset, rules.key(dataset), ignored_by, passed_through_by)
