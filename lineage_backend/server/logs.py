"""Where the server's log goes."""

import logging


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    # The driver logs each broken connection; the reply to the request says it once.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
