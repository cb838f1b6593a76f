"""Producers that send each event once, and remember which were acknowledged."""

import itertools
import json
import random
import threading

import requests

from tests.support.agreement import assert_agrees
from tests.support.histories import apart, history
from tests.support.programs import http, wait_until


def spelled(event):
    return json.dumps(event, sort_keys=True)


def histories():
    for number in itertools.count():
        yield apart(history(random.Random(number), lifecycle=True), number)


class Traffic:
    def __init__(self, url):
        self._url, self._histories, self._stopped = url, histories(), threading.Event()
        self._lock = threading.Lock()
        self._threads = [threading.Thread(target=self._send, args=(n,)) for n in (1, 1, 1, 4)]
        self.sent, self.acknowledged, self.statuses = set(), set(), set()

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        for thread in self._threads:
            thread.join()

    def await_more(self, events=30):
        wanted = len(self.acknowledged) + events
        wait_until(lambda: len(self.acknowledged) >= wanted)

    def assert_nothing_lost(self, graph, but=()):
        """The graph is held against the model, `but` for those events."""
        stored = [json.loads(line) for line in graph.exported()]
        assert self.acknowledged <= set(map(spelled, stored)) <= self.sent
        assert self.statuses <= {200, 204, 503}
        assert_agrees(graph, [e for e in stored if e not in but], random.Random(0))

    def _send(self, size):
        while not self._stopped.is_set():
            with self._lock:
                events = next(self._histories)
            for start in range(0, len(events), size):
                if not self._post(events[start : start + size], size):
                    self._stopped.wait(0.1)

    def _post(self, events, size):
        self.sent.update(map(spelled, events))
        route, body = ("lineage", events[0]) if size == 1 else ("lineage/batch", events)
        try:
            reply = http.post(f"{self._url}/api/v1/{route}", json=body, timeout=120)
        except requests.RequestException:
            return False
        self.statuses.add(reply.status_code)
        if reply.ok:
            self.acknowledged.update(map(spelled, events))
        return reply.ok
