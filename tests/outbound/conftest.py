"""A real receiver of alerts, and one look of the watcher."""

import json

import pytest
from werkzeug import Request, Response

from lineage_backend.core.retention import DEFAULT_RETENTION
from lineage_backend.outbound.alerts.rules import WebhookRule
from lineage_backend.outbound.alerts.watcher import AlertSettings, Watcher
from tests.support.programs import listening


class Receiver:
    def __init__(self):
        self.requests, self.status = [], 200

    @Request.application
    def __call__(self, request):
        if self.status == 200:
            self.requests.append((request.get_data(), request.headers))
        return Response(
            status=self.status, headers={"Retry-After": 600} if self.status == 429 else {}
        )

    @property
    def messages(self):
        return [json.loads(body) for body, _ in self.requests]


@pytest.fixture
def receiver():
    with listening(found := Receiver()) as found.url:
        yield found


@pytest.fixture
def look(waits, receiver):
    def once(**rule):
        rules = (WebhookRule(**{"name": "marts", "webhook": receiver.url} | rule),)
        Watcher(waits, AlertSettings(rules), DEFAULT_RETENTION, "https://lineage.example").look()
        return receiver.messages

    return once
