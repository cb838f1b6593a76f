"""Stands where databuilder's Neo4j publisher and its staleness task stood."""

from lineage_backend_databuilder.connection import LineageBackendError
from lineage_backend_databuilder.publisher import LineageBackendPublisher
from lineage_backend_databuilder.staleness import LineageBackendStalenessRemovalTask

__all__ = ["LineageBackendError", "LineageBackendPublisher", "LineageBackendStalenessRemovalTask"]
