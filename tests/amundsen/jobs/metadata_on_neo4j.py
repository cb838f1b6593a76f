"""The stock metadata service, on a Neo4j without TLS."""

from metadata_service import create_app
from metadata_service.config import LocalConfig
from metadata_service.entity.badge import Badge


class Config(LocalConfig):
    PROXY_ENCRYPTED = False
    WHITELIST_BADGES = (Badge(badge_name="alpha", category="table_status"),)


application = create_app(config_module_class=Config)
