"""A running Superset as a source. It lists the dashboards, and has Superset export them."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from io import BytesIO
from itertools import count
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
from more_itertools import chunked
from msgspec.structs import replace

from lineage_backend.core.errors import BadInput, LineageError
from lineage_backend_client.dashboards import Dashboard, dashboard_namespace
from lineage_backend_client.loopback import is_loopback
from ..snapshots import Gap, Snapshot
from ..sql_events import Json
from ..syncing import NewHistory
from .sites import Site
from .superset_export import TOOL, Export

# Superset gives no longer page.
_PAGE = 100
_TIMEOUT_S = (10, 300)
_VIEWED_WITHIN = timedelta(days=30)


class _Refused(LineageError):
    def __init__(self, reply: requests.Response) -> None:
        super().__init__(f"Superset answered {reply.status_code} to {urlsplit(reply.url).path}")
        self.status = reply.status_code


def is_superset(url: str) -> bool:
    return url.strip().lower().startswith(TOOL)


class Superset:
    """The URL is such as `superset+http://user@host:8088`. `superset://` means HTTPS."""

    prefix = ""

    def __init__(self, url: str, password: str | None, namespace: str | None) -> None:
        parts = urlsplit(url.strip())
        self._site, self._tables_namespace = parts.netloc.rpartition("@")[2], namespace
        if not (parts.username and self._site):
            raise BadInput("the URL must look like superset+https://reader@bi.example.com")
        self._url = (
            f"{parts.scheme.partition('+')[2] or 'https'}://{self._site}{parts.path.rstrip('/')}"
        )
        self._login = {
            "username": unquote(parts.username),
            "password": unquote(parts.password or "") or password,
        }
        self._session, self.namespace = requests.Session(), dashboard_namespace(TOOL, self._site)
        self._session.trust_env = not is_loopback(self._url)

    def read(self, cursor: Any) -> tuple[Snapshot, NewHistory]:
        self._log_in()
        asked = {"order_column": "dashboard_title", "order_direction": "asc"}
        listed = {each["id"]: each for each in self._pages("dashboard", asked)}
        site, gaps, unseen = Site(TOOL, self._site, [], []), list[Gap](), self._not_viewed(listed)
        for some in chunked(sorted(listed), _PAGE):
            for number, own in sorted(self._exported(some, gaps)):
                about = listed[number]
                owners = [
                    f"{e.get('first_name', '')} {e.get('last_name', '')}".strip()
                    for e in about.get("owners") or ()
                ]
                views = 0 if unseen and number in unseen else None
                site.dashboards.append(
                    replace(own, url=self._link(about["url"]), owners=owners, views=views)
                )
        if unseen is None:
            gaps.append(
                Gap(
                    "views",
                    "its log is hidden, so nothing is deleted",
                    "give it the role Admin",
                    False,
                )
            )
        return site._replace(is_whole=unseen is not None).snapshot(gaps), NewHistory()

    def _link(self, path: str) -> str:
        own = urlsplit(self._url)
        return (
            f"{own.scheme}://{own.netloc}{path}"
            if path.startswith(f"{own.path}/")
            else self._url + path
        )

    def _exported(self, ids: list[int], gaps: list[Gap]) -> Iterator[tuple[int, Dashboard]]:
        """One dashboard that Superset cannot export fails all that are asked for with it."""
        try:
            export = Export(
                BytesIO(self._get("dashboard/export", ids).content), self._tables_namespace
            )
        except _Refused as error:
            if error.status == 403:
                raise LineageError(f"{error}; give its role `can export on Dashboard`") from None
            if ids[1:]:
                yield from (
                    each
                    for half in chunked(ids, (len(ids) + 1) // 2)
                    for each in self._exported(half, gaps)
                )
            else:
                gaps.append(
                    Gap(
                        "dashboards",
                        f"number {ids[0]}: {error}",
                        "open it in Superset, and save it",
                    )
                )
            return
        gaps += (
            Gap("dashboards", each.fault or "", "open it in Superset, and save it")
            for each in export.faults
        )
        yield from export.dashboards.items()

    def _not_viewed(self, listed: dict[int, Json]) -> set[int] | None:
        """None unless the role may read the log. One that may is an admin's, and sees them all."""
        since = (
            (datetime.now(UTC) - _VIEWED_WITHIN).replace(tzinfo=None).isoformat(timespec="seconds")
        )

        def logged(*filters: tuple[str, str, object]) -> int:
            asked = {
                "page_size": 1,
                "filters": [{"col": c, "opr": o, "value": v} for c, o, v in filters],
            }
            return int(self._get("log", asked).json()["count"])

        try:
            if not logged(("dttm", "lt", since)):
                return set()
            return {
                n for n in listed if not logged(("dttm", "gt", since), ("dashboard_id", "eq", n))
            }
        except _Refused as error:
            return None if error.status in (403, 404) else set()

    def _pages(self, resource: str, asked: Json) -> Iterator[Json]:
        seen = set[int]()
        for page in count():
            reply = self._get(resource, asked | {"page": page, "page_size": _PAGE}).json()
            seen.update(each["id"] for each in reply["result"])
            yield from reply["result"]
            if not reply["result"] or len(seen) >= reply["count"]:
                break
        if len(seen) < reply["count"]:
            raise LineageError("its dashboards changed while they were listed; try again")

    def _log_in(self) -> None:
        """It takes the users of its own database, or those of LDAP."""
        for provider in ("db", "ldap"):
            reply = self._call("POST", "security/login", json=self._login | {"provider": provider})
            if reply.ok and "json" in reply.headers.get("Content-Type", ""):
                self._session.headers["Authorization"] = f"Bearer {reply.json()['access_token']}"
                return
        raise LineageError(
            f"cannot log in ({reply.status_code}); check the user and LINEAGE_SOURCE_PASSWORD"
        )

    def _get(self, resource: str, asked: object) -> requests.Response:
        """A token lasts for 15 minutes."""
        query = {"q": json.dumps(asked)}
        if (reply := self._call("GET", f"{resource}/", params=query)).status_code == 401:
            self._log_in()
            reply = self._call("GET", f"{resource}/", params=query)
        if reply.status_code != 200:
            raise _Refused(reply)
        return reply

    def _call(self, method: str, path: str, **details: Any) -> requests.Response:
        try:
            url = f"{self._url}/api/v1/{path}"
            return self._session.request(
                method, url, timeout=_TIMEOUT_S, allow_redirects=False, **details
            )
        except requests.RequestException as error:
            raise LineageError(f"no answer from {self._url} ({type(error).__name__})") from None
