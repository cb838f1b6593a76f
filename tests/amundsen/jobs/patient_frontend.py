"""The stock frontend, but for its 3 s timeout, which a cold Neo4j on a busy machine outlasts."""

from amundsen_application.wsgi import application

application.config["REQUEST_SESSION_TIMEOUT_SEC"] = 120
