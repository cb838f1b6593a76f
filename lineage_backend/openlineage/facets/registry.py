"""The facets that are read when an event arrives, by what they are attached to."""

from typing import Any

from lineage_backend.openlineage.facets.column_lineage import COLUMN_LINEAGE
from lineage_backend.openlineage.facets.data_quality_assertions import ASSERTIONS
from lineage_backend.openlineage.facets.data_source import DATA_SOURCE
from lineage_backend.openlineage.facets.documentation import DOCUMENTATION
from lineage_backend.openlineage.facets.error_message import ERROR_MESSAGE
from lineage_backend.openlineage.facets.job_dependencies import JOB_DEPENDENCIES
from lineage_backend.openlineage.facets.job_type import JOB_TYPE
from lineage_backend.openlineage.facets.lifecycle_state_change import LIFECYCLE_CHANGE
from lineage_backend.openlineage.facets.lineage import DATASET_LINEAGE, JOB_LINEAGE
from lineage_backend.openlineage.facets.nominal_time import NOMINAL_TIME
from lineage_backend.openlineage.facets.ownership import OWNERSHIP
from lineage_backend.openlineage.facets.parent import PARENT, PARENT_RUN
from lineage_backend.openlineage.facets.reading import Facet
from lineage_backend.openlineage.facets.schema import SCHEMA
from lineage_backend.openlineage.facets.source_code_location import SOURCE_CODE_LOCATION
from lineage_backend.openlineage.facets.sql import SQL
from lineage_backend.openlineage.facets.statistics import COUNTS
from lineage_backend.openlineage.facets.symlinks import SYMLINKS
from lineage_backend.openlineage.facets.tags import TAGS


def _by_name(*facets: Facet[Any]) -> dict[str, Facet[Any]]:
    return {facet.name: facet for facet in facets}


# Producers put these in more places than the spec does.
ANYWHERE = _by_name(
    ASSERTIONS,
    *COUNTS,
    DOCUMENTATION,
    ERROR_MESSAGE,
    JOB_DEPENDENCIES,
    NOMINAL_TIME,
    OWNERSHIP,
    SOURCE_CODE_LOCATION,
    SQL,
)
OF_RUNS = ANYWHERE | _by_name(PARENT, PARENT_RUN)
OF_JOBS = ANYWHERE | _by_name(JOB_LINEAGE, JOB_TYPE, TAGS)
OF_DATASETS = ANYWHERE | _by_name(
    COLUMN_LINEAGE, DATASET_LINEAGE, DATA_SOURCE, LIFECYCLE_CHANGE, SCHEMA, SYMLINKS, TAGS
)

# A dataset is indexed for search again when one of these changes.
SEARCHED = _by_name(SCHEMA, DOCUMENTATION, TAGS, OWNERSHIP)
