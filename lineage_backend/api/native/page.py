"""The page at `/`. Its files hold no data, so they need no key."""

from pathlib import Path

from flask import Blueprint, Response, send_from_directory

from ..middleware.access import needs

_FOLDER = Path(__file__).parents[2] / "page"
# Trusted types make the browser refuse `innerHTML` and its like.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types layout"
)

blueprint = Blueprint("page", __name__)


@blueprint.get("/")
@blueprint.get("/page/<path:name>")
@needs(None)
def get_file(name: str = "index.html") -> Response:
    # Some systems' tables of types lack `.js`, and a browser then refuses the module.
    kind = "text/javascript" if name.endswith(".js") else None
    reply = send_from_directory(_FOLDER, name, mimetype=kind)
    reply.headers["Content-Security-Policy"] = _POLICY
    reply.headers["Referrer-Policy"] = "no-referrer"
    return reply
