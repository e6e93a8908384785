"""The site as one aiohttp application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from aiohttp import web

from grader.site.errors import Missing
from grader.site.http import accounts, guard, instructors, marking, staff, staff_students, students, uploads
from grader.site.http.services import Services
from grader.site.http.visit import Access, Route, Routes, Visit
from grader.web.api import SECURITY_HEADERS, page_modules

_STATIC = Path(__file__).parents[1] / "static"
_CONTENT_TYPES = {".js": "text/javascript", ".css": "text/css"}
_MAX_FORM_BYTES = 2 * 2**20  # Uploads have a limit of their own.
routes = Routes()


@routes.add("GET", "/", Access.SIGNED_IN)
async def home(visit: Visit) -> web.Response:
    return await (staff.home if visit.account.is_staff else students.home)(visit)


@routes.add("GET", "/static/{name}", Access.ANYBODY)
@routes.add("GET", "/page/{name}", Access.ANYBODY)
async def static_file(visit: Visit) -> web.Response:
    path = visit.request.path.removeprefix(visit.services.address.root)
    if path not in _static_files():
        raise Missing
    return web.Response(text=_static_files()[path], content_type=_CONTENT_TYPES[Path(path).suffix])


@cache
def _static_files() -> dict[str, str]:
    return {f"/static/{path.name}": path.read_text(encoding="utf-8") for path in _STATIC.iterdir()} | page_modules()


async def _no_such_page(visit: Visit) -> web.Response:
    raise Missing


def create_app(services: Services) -> web.Application:
    """Return the application, in which every request goes through the guard."""
    app = web.Application(client_max_size=_MAX_FORM_BYTES)
    modules = accounts, students, uploads, staff, staff_students, marking, instructors
    for route in (*routes, *(route for module in modules for route in module.routes)):
        app.router.add_route(route.method, services.address.root + route.path, partial(guard.handle, services, route))
    other = Route("GET", "/{path:.*}", Access.ANYBODY, _no_such_page)
    app.router.add_route(other.method, other.path, partial(guard.handle, services, other))
    app.on_response_prepare.append(_add_security_headers)
    app.cleanup_ctx.append(partial(_run_grading, services))
    return app


async def _add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)


async def _run_grading(services: Services, app: web.Application) -> AsyncIterator[None]:
    task = asyncio.create_task(services.grading.run())
    yield
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
