"""The marking page, as a part of the site: with named markers, their shares, and whom each has open."""

from functools import partial
from http import HTTPStatus

from aiohttp import web

from grader.model.course import Course
from grader.model.people import Role
from grader.site import progress
from grader.site.errors import Refusal
from grader.site.http.open_classes import OpenClass
from grader.site.http.visit import Access, Route, Routes, Visit
from grader.site.state import Site
from grader.storage.digests import digest
from grader.web.api import API_ROUTES, ApiHandler, page_response
from grader.web.views import page_id

_PAGE = "/staff/{assignment}/marking/"
routes = Routes()


async def _open_class(visit: Visit) -> OpenClass:
    def read(site: Site) -> Course:
        if not site.class_info(visit.require_assignment(site)):
            raise Refusal("There is nothing to mark yet: no work for this assignment has been graded.")
        return site.course

    return await visit.services.open_classes.get(await visit.services.quick.read(read), visit.assignment)


@routes.add("GET", _PAGE, Access.STAFF)
async def show_marking_page(visit: Visit) -> web.Response:
    class_id = _class_id(visit, await _open_class(visit))
    return page_response(class_id, visit.services.address.root, home=visit.url("staff", visit.assignment))


def _class_id(visit: Visit, open_class: OpenClass) -> str:
    """Return the id under which a browser keeps this marker's unsaved changes, which must not be sent as another's."""
    return digest({}, open_class.api.class_id, visit.account.id)


async def _call_api(handler: ApiHandler, visit: Visit) -> web.Response:
    open_class = await _open_class(visit)
    if visit.request.headers.get("X-Class") not in (None, _class_id(visit, open_class)):
        text = f"This browser is signed in as {visit.account.name} now. Sign in again to go on in this tab."
        raise Refusal(text, HTTPStatus.FORBIDDEN)
    return await handler(open_class.api, visit.request)


routes += [Route(method, _PAGE + path, Access.STAFF, partial(_call_api, each)) for method, path, each in API_ROUTES]


@routes.add("POST", f"{_PAGE}api/presence", Access.STAFF)
async def exchange_presence(visit: Visit) -> web.Response:
    """Record which student the marker has open. Reply with the staff's names, the marker's share, and the others'."""
    me = visit.account

    def read(site: Site) -> dict[str, object]:
        share = [page_id(key) for key, marker in progress.markers_of(site, visit.assignment).items() if marker == me.id]
        names = {each.id: each.name for each in site.accounts.values() if each.is_staff}
        return {"me": me.id, "names": names, "share": share if share or me.role is Role.TA else None}

    try:
        student = str((await visit.request.json())["student"])[:100]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refusal("The request makes no sense.", HTTPStatus.BAD_REQUEST) from None
    others = (await _open_class(visit)).report_presence(me.id, student)
    return web.json_response(await visit.services.slow.read(read) | {"open": others})
