"""Refusals: who may ask, and how a failure becomes JSON."""

import ipaddress
from collections.abc import Awaitable, Callable

import msgspec
from aiohttp import web
from aiohttp.typedefs import Middleware

from nearkb.schemas.answers import Problem
from nearkb.schemas.errors import NearKBError, NotFound

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Busy(NearKBError):
    """The server has as much of this work as it takes at once."""


def json_response(answer: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(answer), status=status, content_type="application/json")


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        return json_response(Problem(error.text or error.reason), error.status)
    except (NearKBError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        status = 404 if isinstance(error, NotFound) else 429 if isinstance(error, Busy) else 400
        return json_response(Problem(str(error)), status)


def only_hosts(allowed: frozenset[str]) -> Middleware:
    """Any web page can point a name of its own at this address and then read the KB, unless names are checked."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.host.lower()
        host = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if host not in allowed and not _is_address(host):
            raise web.HTTPForbidden(text=f"The name {host!r} is not this server's. Start it with --allow-host.")
        return await handler(request)

    return check


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
