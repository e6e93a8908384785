"""The marking page's server. It answers only on this machine, and shows the class only to whoever has its token."""

import asyncio
import secrets
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from aiohttp import web
from jinja2 import FileSystemLoader

from grader.model.errors import GraderError, UsageError
from grader.reports import html
from grader.storage.serialization import from_data
from grader.web.edits import Edit
from grader.web.publisher import Publisher
from grader.web.service import MarkingService, NotFound

T = TypeVar("T")
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

_PAGE = Path(__file__).with_name("page")
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; "
    "img-src data:; frame-src blob:; object-src blob:; base-uri 'none'; form-action 'none'"
)
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class MarkingServer:
    def __init__(self, service: MarkingService, publisher: Publisher) -> None:
        """Choose a new token, and prepare the page and its scripts."""
        self.token = secrets.token_urlsafe(24)
        self._service = service
        self._publisher = publisher
        self._service_thread = ThreadPoolExecutor(1)
        self._modules = {f"/page/{path.name}": path.read_text(encoding="utf-8") for path in _PAGE.glob("*.js")}
        templates = html.templates().overlay(loader=FileSystemLoader([_PAGE, html.TEMPLATES]), cache_size=0)
        self._page = templates.get_template("review.html").render(modules=self._modules, class_id=service.class_id)

    def serve(self, listener: socket.socket) -> None:
        """Serve the page and its API on `listener`, until Ctrl-C."""
        app = web.Application(middlewares=[self._guard])
        app.add_routes(
            [
                web.get("/", self._get_page),
                *(web.get(path, self._get_script) for path in self._modules),
                web.get("/api/class", self._get_class),
                web.get("/api/students/{id}", self._get_student),
                web.get("/api/students/{id}/text", self._get_text),
                web.get("/api/students/{id}/file", self._get_file),
                web.post("/api/edits", self._post_edits),
            ]
        )
        with self._service_thread:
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
        if request.path in self._modules:  # An import cannot send the token, and these hold nothing of the class.
            return None
        token = request.query.get("token", "") if request.path == "/" else request.headers.get("X-Token", "")
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return web.Response(
                status=403, text="This address is not valid now. Open the one that `grader review` printed last."
            )
        return None

    async def _call_service(self, function: Callable[..., T], *args: object) -> T:
        """Run a method of the service on its one thread, so that the event loop is not blocked."""
        return await asyncio.get_running_loop().run_in_executor(self._service_thread, function, *args)

    async def _get_page(self, request: web.Request) -> web.Response:
        headers = {"Content-Security-Policy": _PAGE_POLICY}
        return web.Response(text=self._page, content_type="text/html", headers=headers)

    async def _get_script(self, request: web.Request) -> web.Response:
        return web.Response(text=self._modules[request.path], content_type="text/javascript")

    async def _get_class(self, request: web.Request) -> web.Response:
        """Reply with the items and all students' marks, and with any trouble in writing the sheets."""
        overview = await self._call_service(self._service.overview)
        return web.json_response(overview | {"problems": self._publisher.problems})

    async def _get_student(self, request: web.Request) -> web.Response:
        return web.json_response(await self._call_service(self._service.student, request.match_info["id"]))

    async def _get_text(self, request: web.Request) -> web.Response:
        """Reply with the highlighted lines of one of a student's text files."""
        name = request.query.get("name", "")
        return web.json_response(await self._call_service(self._service.text, request.match_info["id"], name))

    async def _get_file(self, request: web.Request) -> web.Response:
        """Reply with one of a student's files as a download, which a browser does not render."""
        data = await self._call_service(self._service.file, request.match_info["id"], request.query.get("name", ""))
        return web.Response(body=data, headers={"Content-Disposition": "attachment"})

    async def _post_edits(self, request: web.Request) -> web.Response:
        """Save the list of edits in the body, and reply with how many were saved and why the next was refused."""
        try:
            edits = from_data(list[Edit], await request.json())
        except (ValueError, RecursionError) as error:
            return web.Response(status=400, text=f"The request makes no sense: {error}")
        result = await self._call_service(self._service.apply, edits)
        self._publisher.wake()
        return web.json_response(result._asdict())
