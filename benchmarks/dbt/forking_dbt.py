"""Runs in dbt's own environment. Each line of input is a folder and dbt's arguments, as JSON.

dbt is imported once, and each command is a fork, so it starts at once and keeps no state.
"""

import json
import os
import sys

import dbt.adapters.duckdb  # noqa: F401
from dbt.cli.main import dbtRunner

for line in sys.stdin:
    folder, *arguments = json.loads(line)
    if not (child := os.fork()):
        os.chdir(folder)
        os.dup2(os.open("dbt.out", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
        result = dbtRunner().invoke([*arguments, "--no-send-anonymous-usage-stats"])
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager

        DuckDBConnectionManager.close_all_connections()
        sys.stdout.flush()
        os._exit(0 if result.success else 1)
    print(os.waitpid(child, 0)[1], flush=True)
