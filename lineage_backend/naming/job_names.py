"""The name that all the names of one job share.

>>> shared_name("backfill_2026_03_01.insert", is_dbt_model=False)
'backfill_*.insert'
>>> shared_name("shop.main.shop.revenue.build.run", is_dbt_model=True)
'model.revenue'
"""

import re

from .dates import UUID, any_date

_DBT_COMMAND = re.compile(r"\.(?:build\.run|build\.snapshot)\Z")
_DBT_VERSION = re.compile(r"v[0-9]+")
_ID = re.compile(
    rf"(?<![0-9A-Za-z])(?:{UUID}|(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{{16,64}})(?![0-9A-Za-z])"
    r"|(?<=[-_]run[-_])[0-9]{3,}"  # Databricks
)
# YARN and Spark's own cluster count the applications since they started.
_COUNTER = re.compile(r"(?:(?<=application_\*)|(?<=app[-_]\*))[-_][0-9]+")


def shared_name(name: str, *, is_dbt_model: bool) -> str:
    """Edges are kept by output, so a model needs no database, schema or project to stay apart."""
    name = _DBT_COMMAND.sub("", name)
    if is_dbt_model:
        parts = name.split(".")
        if len(parts) > 3 and parts[-1] == "snapshot":
            parts.pop()
        is_versioned = len(parts) > 3 and _DBT_VERSION.fullmatch(parts[-1])
        return ".".join(["model", *parts[-2 if is_versioned else -1 :]])
    return _COUNTER.sub("", any_date(_ID.sub("*", name)))
