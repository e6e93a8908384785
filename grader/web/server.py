"""The server of `grader review`. It answers only on this machine, and shows the class only to whoever has its token."""

import secrets
import socket
from functools import partial

from aiohttp import web

from grader.model.errors import GraderError, UsageError
from grader.web.api import API_ROUTES, SECURITY_HEADERS, Handler, MarkingApi, page_modules, page_response
from grader.web.service import NotFound

_LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = SECURITY_HEADERS | {"Referrer-Policy": "no-referrer"}  # The page's address has the token.


class MarkingServer:
    def __init__(self, api: MarkingApi) -> None:
        self.token = secrets.token_urlsafe(24)
        self._api = api

    def serve(self, listener: socket.socket) -> None:
        """Serve the page and its API on `listener`, until Ctrl-C."""
        app = web.Application(middlewares=[self._guard])
        app.add_routes(
            [
                web.get("/", self._get_page),
                *(web.get(path, self._get_script) for path in page_modules()),
                *(web.route(method, f"/{path}", partial(handler, self._api)) for method, path, handler in API_ROUTES),
            ]
        )
        web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Handle a request if it has access, turn expected errors into statuses, and add the security headers."""
        try:
            response = self._check_access(request) or await handler(request)
        except (NotFound, web.HTTPNotFound):
            response = web.Response(status=404, text="The class has no such student or file.")
        except (GraderError, UsageError, OSError) as error:
            response = web.Response(status=503, text=str(error))
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def _check_access(self, request: web.Request) -> web.Response | None:
        """Return a 403 response if the request names a foreign host or lacks the token, or else None.

        No cookie is used, so another site cannot make the browser act for the marker.
        """
        host = request.headers.get("Host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdigit() else host) not in _LOCAL_HOSTS:
            return web.Response(status=403, text="Open this page at the address that `grader review` printed.")
        if request.path in page_modules():  # An import cannot send the token, and these hold nothing of the class.
            return None
        token = request.query.get("token", "") if request.path == "/" else request.headers.get("X-Token", "")
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return web.Response(
                status=403, text="This address is not valid now. Open the one that `grader review` printed last."
            )
        return None

    async def _get_page(self, request: web.Request) -> web.Response:
        return page_response(self._api.class_id)

    async def _get_script(self, request: web.Request) -> web.Response:
        return web.Response(text=page_modules()[request.path], content_type="text/javascript")
