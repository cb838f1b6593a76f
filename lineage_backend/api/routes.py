"""How a route is declared: a function from its arguments to the struct that is its reply."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import wraps
from itertools import chain, islice
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec
from flask import Response, request
from flask_smorest import Blueprint
from marshmallow import EXCLUDE, Schema

from lineage_backend.catalog.spool import Spooled
from lineage_backend.naming.near_matches import near_matches
from .schemas import schema_of

_View = Callable[..., Any]
# JSON escapes this byte wherever it stands in a text.
_MARK = b"\0"
_MOST_WARNINGS = 50
_IN_QUERY_STRING = {"location": "query", "as_kwargs": True, "error_status_code": 400}


class Routes(Blueprint):  # type: ignore[misc]
    """If it `warns`, a reply to an unknown query parameter has `warnings`."""

    def __init__(
        self,
        name: str,
        description: str,
        prefix: str = "",
        *,
        sort_keys: bool = False,
        warns: bool = False,
    ):
        super().__init__(name, __name__, url_prefix=prefix or None, description=description)
        self._warns = warns
        self._order: Literal["sorted"] | None = "sorted" if sort_keys else None

    def endpoint(
        self,
        *rules: str,
        methods: Sequence[str] = ("GET",),
        query: type[Schema] | None = None,
        under: str = "",
    ) -> Callable[[_View], _View]:
        """The view gets the path's parts and the `query` as keyword arguments.

        What it returns is sent as JSON, and its return type goes into the OpenAPI document.
        None is a 204, and a Response is sent as it is. `under="tags"` sends `{"tags": result}`.
        """

        def register(view: _View) -> _View:
            returned = get_type_hints(view)["return"]
            if under:
                name = view.__name__.title().replace("_", "")
                returned = msgspec.defstruct(f"{name}Reply", [(under, returned)])

            known = [f.data_key or name for name, f in query().fields.items()] if query else []

            @wraps(view)
            def respond(**arguments: Any) -> Response:
                result = view(**arguments)
                if isinstance(result, Response | None):
                    return result or Response(status=204)
                body = returned(result) if under else result
                if self._warns and (warnings := _unknown_parameters(known)):
                    body = msgspec.to_builtins(body) | {"warnings": warnings}
                return json_reply(body, order=self._order)

            route = self._documented(respond, returned)
            if query:
                unknown = getattr(query.Meta, "unknown", EXCLUDE)
                route = self.arguments(query(), unknown=unknown, **_IN_QUERY_STRING)(route)
            for rule in rules:
                self.route(rule, methods=list(methods))(route)
            return view

        return register

    def _documented(self, route: _View, returned: Any) -> _View:
        for kind in get_args(returned) if isinstance(returned, UnionType) else [returned]:
            if kind is NoneType:
                route = self.alt_response(204, success=True)(route)
            elif get_origin(kind) is list:
                route = self.response(200, schema_of(*get_args(kind))(many=True))(route)
            elif kind is not Response:
                route = self.response(200, schema_of(kind))(route)
        return route


def _unknown_parameters(known: list[str]) -> list[str]:
    def warning(name: str) -> str:
        near = near_matches(name, [(each, each) for each in known])
        return f"{name}: unknown, and ignored.{f' Did you mean `{near[0]}`?' if near else ''}"

    return [warning(name) for name in list(request.args)[:_MOST_WARNINGS] if name not in known]


def json_reply(body: object, status: int = 200, order: Literal["sorted"] | None = None) -> Response:
    """What is spooled goes out from its file, in the place of a mark that no text can hold."""
    spooled: list[Spooled] = []

    def mark(value: object) -> msgspec.Raw:
        if not isinstance(value, Spooled):
            raise NotImplementedError(type(value))
        spooled.append(value)
        return msgspec.Raw(_MARK)

    encoded = msgspec.json.encode(body, order=order, enc_hook=mark)
    if not spooled:
        return Response(encoded, status, mimetype="application/json")
    first, *others = encoded.split(_MARK)
    later = (chain(each.chunks(), [after]) for each, after in zip(spooled, others, strict=True))
    length = len(encoded) + sum(each.length - len(_MARK) for each in spooled)
    chunks, headers = chain([first], chain.from_iterable(later)), {"Content-Length": str(length)}
    return Response(chunks, status, headers, mimetype="application/json")


def streamed_lines(lines: Iterator[bytes]) -> Response:
    # Reading the first before the headers go out lets an outage be a 503.
    reply = Response(chain(list(islice(lines, 1)), lines), mimetype="application/x-ndjson")
    if isinstance(lines, Generator):
        reply.call_on_close(lines.close)
    return reply
