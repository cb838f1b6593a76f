"""Requests made up from the OpenAPI document, valid and not, get no 500."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.histories import history
from tests.support.programs import environment, http

pytestmark = pytest.mark.slow

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "6")


def test_a_seeded_run_finds_no_server_error(server, graph, tmp_path):
    graph.send_batch(history(random.Random(1), lifecycle=True))
    program = Path(sys.executable).with_name("schemathesis")
    options = ["--checks", "not_a_server_error", "--seed", "1", "--max-examples", EXAMPLES]
    # A replay that is left unfinished would outlive this test.
    options += ["--phases", "examples,fuzzing", "--exclude-path-regex", "^/api/v1/replay"]
    done = subprocess.run(
        [program, "run", f"{server.url}/openapi.json", *options, "--suppress-health-check", "all"],
        cwd=tmp_path,
        env=environment({"no_proxy": "127.0.0.1"}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in server.log
    metrics = http.get(f"{server.url}/metrics").text
    assert metrics.count("lineage_request_seconds_count{") > 70
