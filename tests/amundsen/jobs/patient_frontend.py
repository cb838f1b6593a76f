"""The stock frontend. Its 3 seconds for each request are too few on a busy test machine."""

from amundsen_application.wsgi import application

application.config["REQUEST_SESSION_TIMEOUT_SEC"] = 60
