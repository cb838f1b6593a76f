"""Replies are encoded by msgspec: dumping a large graph through marshmallow is far slower.

The marshmallow schemas document them, and the tests hold each reply against its schema.
"""

from collections.abc import Iterator
from itertools import chain, islice

import msgspec
from flask import Response

from lineage_backend.core.times import format_optional_time
from lineage_backend.store.lookup import JobStatus


def json_reply(body: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body), status, mimetype="application/json")


def streamed_lines(lines: Iterator[bytes]) -> Response:
    # Reading the first before the headers go out lets an outage be a 503.
    return Response(chain(list(islice(lines, 1)), lines), mimetype="application/x-ndjson")


def job_reply(job: JobStatus) -> dict[str, object]:
    return {"namespace": job.namespace, "name": job.name, "state": job.state}


def timed_job_reply(job: JobStatus) -> dict[str, object]:
    return job_reply(job) | {"time": format_optional_time(job.time)}
