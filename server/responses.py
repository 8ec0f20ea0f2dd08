"""Answers and refusals, as JSON."""

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from nearkb.schemas.answers import Problem
from nearkb.schemas.errors import NearKBError, NotFound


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
