"""A module for each facet that the service reads. Importing one here puts it to use."""

from .catalog import CATALOG, WAREHOUSE, Catalog
from .checks import ASSERTED, ASSERTIONS, TESTS, Assertion, CheckResult
from .column_lineage import (
    COLUMN_LINEAGE,
    COLUMN_MASKING,
    ColumnEdge,
    ColumnLineage,
    ColumnTransformation,
    transformation_of,
)
from .dashboard import CHART, DASHBOARD, ChartFacts
from .data_quality_metrics import COLUMN_METRICS
from .data_source import DATA_SOURCE, DataSource
from .dataset_type import DATASET_TYPE, is_temporary, is_view
from .dbt import (
    DBT_EXPOSURES,
    DBT_INVOCATION,
    DBT_MODEL,
    DBT_PROJECT,
    DBT_SNAPSHOT,
    EXPOSURE_KEYS,
    MODEL_KINDS,
    SNAPSHOT_COLUMNS,
    Exposure,
    dbt_kind_of,
)
from .documentation import DOCUMENTATION
from .error_message import ERRORS, cause_of, error_of, gist_of, has_failed_for_good, trace_of
from .extraction_error import has_extraction_error
from .job_dependencies import JOB_DEPENDENCIES, Dependency, JobDependencies
from .job_type import INTEGRATION, JOB_TYPE, JobType, processing_type
from .labels import Labels, labels_of_run, names_in
from .lifecycle_state_change import DROP, LIFECYCLE_CHANGE, LifecycleChange
from .lineage import (
    DATASET_LINEAGE,
    JOB_LINEAGE,
    LINEAGE_MASKING,
    DeclaredLineage,
    JobLineage,
    job_lineage,
)
from .nominal_time import NOMINAL_TIME
from .ownership import OWNERSHIP, Owner, owner_names, owners_of
from .parent import RunLink, parent_of
from .proposal import PROPOSAL, Need, Proposed
from .reading import Facet, Facets, Malformed, SomeFacets, read_facets, short_digest
from .run_facts import DATASET_VERSION, RUN_FACTS, SOURCE_CODE, facts_of
from .schema import SCHEMA, SCHEMA_FIELDS, DatasetSchema, SchemaField
from .source_code_location import SOURCE_CODE_LOCATION
from .sql import SQL, SQL_DEFAULTS, SQL_FILE, Query, SqlDefaults, SqlFile, query_of, steady_text
from .statistics import COUNTS, Counts, counts_of, row_count_of
from .symlinks import identity_of
from .sync import SYNC_CURSOR, SYNC_JOBS, SYNC_OBJECTS, SYNC_SCOPE, SyncScope
from .tags import TAGS, tags_of
from .uses import USES, Use, Uses
