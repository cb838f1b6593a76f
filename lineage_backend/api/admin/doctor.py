"""What `lineage-backend doctor` asks the server."""

from flask import request
from msgspec import Struct
from werkzeug.exceptions import BadGateway

from lineage_backend.analysis.doctor import StoreReport, store_report
from ..routes import Routes
from ..service import service

routes = Routes("Doctor", "Whether databuilder's tables and those of events join.")


class ServiceReport(Struct):
    url: str
    problem: str | None


class DoctorReport(Struct):
    store: StoreReport
    own_service: ServiceReport | None


@routes.endpoint("/api/v1/doctor")
def get_report() -> DoctorReport:
    """Count the tables of events and of databuilder, and find the key rules that are missing."""
    if (upstream := service().metadata_service) is None:
        return DoctorReport(service().ask(store_report, None), None)
    try:
        status = upstream.status("/healthcheck", request)
        store = service().ask(
            store_report, lambda key: upstream.status(f"/table/{key}", request) == 200
        )
        problem = None if status == 200 else f"{upstream.address}/healthcheck answers {status}."
    except BadGateway as error:
        store, problem = service().ask(store_report, None), error.description
    return DoctorReport(store, ServiceReport(upstream.address, problem))
