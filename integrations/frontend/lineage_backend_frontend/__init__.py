"""The frontend's NOTICE_CLIENT and QUALITY_CLIENT. They ask the server at METADATASERVICE_BASE."""

from urllib.parse import quote

from amundsen_application.api.utils.request_utils import request_metadata
from amundsen_application.base.base_notice_client import BaseNoticeClient
from amundsen_application.base.base_quality_client import BaseQualityClient
from flask import Response, current_app


class NoticeClient(BaseNoticeClient):  # type: ignore[misc]
    def get_table_notices_summary(self, *, table_key: str) -> Response:
        return _asked(table_key, "notices")


class QualityClient(BaseQualityClient):  # type: ignore[misc]
    def get_table_quality_checks_summary(self, *, table_key: str) -> Response:
        return _asked(table_key, "quality")

    def get_table_quality_checks(self, *, table_key: str) -> bytes:
        return _asked(table_key, "quality").get_data()


def _asked(table_key: str, route: str) -> Response:
    base = current_app.config["METADATASERVICE_BASE"]
    reply = request_metadata(url=f"{base}/table/{quote(table_key, safe='/:')}/{route}")
    return Response(reply.content, reply.status_code, mimetype="application/json")
