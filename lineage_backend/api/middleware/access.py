"""Reading needs the role READ and all else WRITE, unless a route says otherwise."""

from collections.abc import Callable
from typing import TypeVar

from flask import Flask, Response, current_app, g, request
from werkzeug.exceptions import Forbidden, Unauthorized

from lineage_backend.core.roles import CALLER, Keys, Role, name_in

_View = TypeVar("_View", bound=Callable[..., object])
_NEEDED = "needed_role"


def needs(role: Role | None) -> Callable[[_View], _View]:
    """None opens the route to everyone."""

    def mark(view: _View) -> _View:
        setattr(view, _NEEDED, role)
        return view

    return mark


def needed_role() -> Role | None:
    usual = Role.READ if request.method in ("GET", "HEAD", "OPTIONS") else Role.WRITE
    return getattr(current_app.view_functions.get(request.endpoint or ""), _NEEDED, usual)


def require_keys(app: Flask, keys: Keys) -> None:
    @app.before_request
    def check() -> None:
        if (needed := needed_role()) is None:
            return
        scheme, _, key = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthorized("Authorization: missing; send an API key as `Bearer <key>`.")
        if (role := keys.role_of(key.strip())) is None:
            raise Unauthorized("Authorization: this server has no such API key.")
        g.role = role
        CALLER.set(name_in(key.strip()))
        if role < needed:
            has, lacks = role.name.lower(), needed.name.lower()
            raise Forbidden(f"Authorization: this needs the {lacks} role, and the key has {has}.")

    @app.after_request
    def tell_role(reply: Response) -> Response:
        """By this the page knows whether to offer edits."""
        CALLER.set(None)
        if "role" in g:
            reply.headers["X-Lineage-Role"] = g.role.name.lower()
        return reply
