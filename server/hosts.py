"""Any web page can point a name of its own at this address and then read the KB, unless names are checked."""

import ipaddress

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware


def only_hosts(allowed: frozenset[str]) -> Middleware:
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
