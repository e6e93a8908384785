"""One request as a handler sees it, and the table that says who may make which."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from aiohttp import web
from jinja2 import Environment, FileSystemLoader

from grader.gradebook.database import now
from grader.model.people import Account, Role
from grader.reports import html
from grader.site.errors import Missing, Refusal
from grader.site.http.services import Services
from grader.site.schedule import format_moment
from grader.site.state import Site

_TEMPLATES = Path(__file__).parents[1] / "templates"
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class Access(Enum):
    """The roles that may use a route. None stands for somebody who is not signed in."""

    ANYBODY = (None, *Role)
    SIGNED_IN = (*Role,)
    STUDENT = (Role.STUDENT,)
    STAFF = (Role.TA, Role.INSTRUCTOR)
    INSTRUCTOR = (Role.INSTRUCTOR,)


@dataclass
class Visit:
    request: web.Request
    services: Services
    title: str = ""  # of the course
    visitor: Account | None = None
    received: datetime | None = None  # when the request's last byte came

    def __post_init__(self) -> None:
        self.request.content.on_eof(self._note_time)  # The wait for a busy site must not make anybody late.

    def _note_time(self) -> None:
        self.received = now()

    @property
    def account(self) -> Account:
        """Who is signed in, on a route that needs somebody to be."""
        assert self.visitor
        return self.visitor

    @property
    def assignment(self) -> str:
        """The assignment that the path names, which may not exist."""
        return self.request.match_info["assignment"]

    def require_assignment(self, site: Site) -> str:
        """Return the assignment that the path names, or raise Missing."""
        if self.assignment not in site.course.policies:
            raise Missing
        return self.assignment

    def url(self, *segments: object) -> str:
        """Return the address of a route, from the segments of its path."""
        return f"{self.services.address.root}/{'/'.join(quote(str(each), safe='') for each in segments)}"

    async def form(self) -> "Form":
        try:
            fields = await self.request.post()
        except (ValueError, LookupError):  # such as an unknown character set
            raise Refusal("The form cannot be read.", HTTPStatus.BAD_REQUEST) from None
        texts = {name: value for name, value in fields.items() if isinstance(value, str)}
        return Form({name: text.encode(errors="replace").decode() for name, text in texts.items()})

    def page(self, template: str, status: HTTPStatus = HTTPStatus.OK, /, **values: Any) -> web.Response:
        page = _templates().get_template(f"{template}.html")
        text = page.render(values, course_title=self.title, visitor=self.visitor, url=self.url)
        headers = {"Content-Security-Policy": _PAGE_POLICY}
        return web.Response(status=status, text=text, content_type="text/html", headers=headers)

    def redirect(self, *segments: object) -> web.Response:
        return web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": self.url(*segments)})


class Form(dict[str, str]):
    """A form's fields. One that was not sent is empty."""

    def __missing__(self, name: str) -> str:
        return ""


def download(data: bytes, name: str) -> web.Response:
    """Return a response that a browser saves as a file, and never renders."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return web.Response(body=data, headers={"Content-Disposition": disposition})


@cache
def _templates() -> Environment:
    templates = html.templates().overlay(loader=FileSystemLoader([_TEMPLATES, html.TEMPLATES]), cache_size=50)
    templates.filters = {**templates.filters, "moment": format_moment}
    return templates


VisitHandler = Callable[[Visit], Awaitable[web.StreamResponse]]


class Route(NamedTuple):
    method: str
    path: str
    access: Access
    handler: VisitHandler


class Routes(list[Route]):
    """A module's routes. None can be added without saying who may use it."""

    def add(self, method: str, path: str, access: Access) -> Callable[[VisitHandler], VisitHandler]:
        def register(handler: VisitHandler) -> VisitHandler:
            self.append(Route(method, path, access, handler))
            return handler

        return register
