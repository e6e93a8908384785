"""The marking page and its API, which `grader review` and the course's site both serve."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

from aiohttp import web
from jinja2 import FileSystemLoader

from grader.reports import html
from grader.storage.serialization import from_data
from grader.web.edits import Edit
from grader.web.publisher import Publisher
from grader.web.service import MarkingService

T = TypeVar("T")
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

# For every response that sets no other. With these, a browser renders nothing that it is not meant to.
SECURITY_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_PAGE = Path(__file__).with_name("page")
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; "
    "img-src data:; frame-src blob:; object-src blob:; base-uri 'none'; form-action 'none'"
)


@cache
def page_modules() -> dict[str, str]:
    """Return the page's scripts by their paths. They hold nothing of any class."""
    return {f"/page/{path.name}": path.read_text(encoding="utf-8") for path in _PAGE.glob("*.js")}


def page_response(class_id: str, root: str = "", home: str = "") -> web.Response:
    """Return the page. On the course's site, its scripts lie under `root`, and it links back to `home`."""
    templates = html.templates().overlay(loader=FileSystemLoader([_PAGE, html.TEMPLATES]), cache_size=0)
    text = templates.get_template("review.html").render(modules=page_modules(), class_id=class_id, root=root, home=home)
    return web.Response(text=text, content_type="text/html", headers={"Content-Security-Policy": _PAGE_POLICY})


class MarkingApi:
    """The handlers for one class. They check nobody's access: the server that routes to them does."""

    def __init__(self, service: MarkingService, publisher: Publisher) -> None:
        self.class_id = service.class_id
        self._service = service
        self._publisher = publisher
        self._service_thread = ThreadPoolExecutor(1)

    def close(self) -> None:
        """Wait for the running request, and write the class's files once more."""
        self._service_thread.shutdown()
        self._publisher.close()

    async def _call_service(self, function: Callable[..., T], *args: object) -> T:
        """Run a method of the service on its one thread, so that the event loop is not blocked."""
        context = contextvars.copy_context()  # It says who is signed in.
        return await asyncio.wrap_future(self._service_thread.submit(context.run, function, *args))

    async def get_class(self, request: web.Request) -> web.Response:
        """Reply with the items and all students' marks, and with any trouble in writing the sheets."""
        overview = await self._call_service(self._service.overview)
        return web.json_response(overview | {"problems": self._publisher.problems})

    async def get_student(self, request: web.Request) -> web.Response:
        return web.json_response(await self._call_service(self._service.student, request.match_info["id"]))

    async def get_text(self, request: web.Request) -> web.Response:
        """Reply with the highlighted lines of one of a student's text files."""
        name = request.query.get("name", "")
        return web.json_response(await self._call_service(self._service.text, request.match_info["id"], name))

    async def get_file(self, request: web.Request) -> web.Response:
        """Reply with one of a student's files as a download, which a browser does not render."""
        data = await self._call_service(self._service.file, request.match_info["id"], request.query.get("name", ""))
        return web.Response(body=data, headers={"Content-Disposition": "attachment"})

    async def post_edits(self, request: web.Request) -> web.Response:
        """Save the list of edits in the body, and reply with how many were saved and why the next was refused."""
        try:
            edits = from_data(list[Edit], await request.json())
        except (ValueError, RecursionError) as error:
            return web.Response(status=400, text=f"The request makes no sense: {error}")
        result = await self._call_service(self._service.apply, edits)
        self._publisher.wake()
        return web.json_response(result._asdict())


ApiHandler = Callable[[MarkingApi, web.Request], Awaitable[web.Response]]
# The method, the path from the page's own, and the handler.
API_ROUTES: tuple[tuple[str, str, ApiHandler], ...] = (
    ("GET", "api/class", MarkingApi.get_class),
    ("GET", "api/students/{id}", MarkingApi.get_student),
    ("GET", "api/students/{id}/text", MarkingApi.get_text),
    ("GET", "api/students/{id}/file", MarkingApi.get_file),
    ("POST", "api/edits", MarkingApi.post_edits),
)
