"""What every request goes through: who is asking, whether they may, and what they are told if it fails."""

import logging
import secrets
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

from aiohttp import web

from grader.gradebook.database import signed_in_user
from grader.model.errors import GraderError, UsageError
from grader.model.hosts import is_loopback
from grader.model.people import Account
from grader.site import links
from grader.site.address import Address
from grader.site.errors import Missing, Refusal
from grader.site.http.services import Services
from grader.site.http.visit import Route, Visit
from grader.site.state import Site
from grader.storage.digests import digest
from grader.web.service import NotFound

PROXY_SECRET_HEADER = "X-Proxy-Secret"
_NOT_SAVED = "The site cannot do that right now, so nothing was saved or handed in. Try again soon, or tell staff."
_log = logging.getLogger(__name__)


async def handle(services: Services, route: Route, request: web.Request) -> web.StreamResponse:
    """Run a route's handler if the visitor may use it, and turn any error into an answer."""
    visit = Visit(request, services)
    try:
        _check_origin(request, services.address)
        visit.title, visit.visitor = await services.quick.read(
            lambda site: (site.course.title, _identify(site, request, services))
        )
        signed_in_user.set(visit.visitor.id if visit.visitor else "")
        _check_access(visit, route)
        return await route.handler(visit)
    except Refusal as refusal:
        return _refuse(visit, refusal)
    except NotFound:
        return _refuse(visit, Missing())
    except web.HTTPException as error:
        return _refuse(visit, Refusal(error.text or "", HTTPStatus(error.status)))
    except Exception as error:
        is_expected = isinstance(error, (GraderError, UsageError, OSError))
        if not isinstance(error, ConnectionError):
            _log.error("%s %s failed: %s", route.method, route.path, error, exc_info=not is_expected)
        text = str(error) if is_expected and visit.visitor and visit.visitor.is_staff else _NOT_SAVED
        status = HTTPStatus.SERVICE_UNAVAILABLE if is_expected else HTTPStatus.INTERNAL_SERVER_ERROR
        return _refuse(visit, Refusal(text, status))


def cookie_name(services: Services) -> str:
    """Return a name that no other course has, as cookies ignore ports. A browser guards one with these prefixes."""
    address = services.address
    prefix = "" if not address.is_https else "__Secure-" if address.root else "__Host-"
    return f"{prefix}grader-{digest({}, str(services.folder))[:8]}"


def _check_origin(request: web.Request, address: Address) -> None:
    """Refuse a request for a foreign host, and any change that a page of another site asks for.

    A browser names the asking page in `Origin`, and does not let another site's page add a bearer token.
    """
    host = ""
    with suppress(ValueError):
        host = urlsplit(f"//{request.headers.get('Host', '')}").hostname or ""
    if host != address.host and not is_loopback(host):
        raise Refusal(f"Open this site at {address.url}/.", HTTPStatus.FORBIDDEN)
    own = [address.origin, *([] if address.is_https else [f"http://{request.headers['Host']}"])]
    if request.method != "GET" and not _bearer_token(request) and request.headers.get("Origin") not in own:
        raise Refusal(f"This was not sent by a page of {address.url}/, so it is ignored.", HTTPStatus.FORBIDDEN)


def _identify(site: Site, request: web.Request, services: Services) -> Account | None:
    """Return who is asking: by a bearer token, or else by the school's proxy, or else by the cookie."""
    if token := _bearer_token(request):
        return links.account_of(site, token)
    if sign_on := services.sign_on:
        secret, logins = request.headers.get(PROXY_SECRET_HEADER, ""), request.headers.getall(sign_on.header, [])
        is_from_proxy = secrets.compare_digest(secret.encode(errors="replace"), sign_on.secret.encode(errors="replace"))
        if is_from_proxy and len(logins) == 1 and logins[0]:
            return site.find_account(logins[0])
    return links.account_of(site, request.cookies.get(cookie_name(services), ""))


def _bearer_token(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _check_access(visit: Visit, route: Route) -> None:
    visitor, services = visit.visitor, visit.services
    if (visitor.role if visitor else None) not in route.access.value:
        if not visitor:
            text = "You are not signed in, or your link has been replaced. Use your latest personal link."
            raise Refusal(text, HTTPStatus.UNAUTHORIZED)
        raise Refusal(f"This page is not for your role, which is {visitor.role}.", HTTPStatus.FORBIDDEN)
    if visitor and not visitor.is_staff:
        services.count_request(visitor.id, is_costly=route.method != "GET")


def _refuse(visit: Visit, refusal: Refusal) -> web.Response:
    """Answer a browser that is opening a page with one, and a script with plain text."""
    if "text/html" not in visit.request.headers.get("Accept", ""):
        return web.Response(status=refusal.status, text=str(refusal).encode(errors="replace").decode())
    if refusal.status is HTTPStatus.UNAUTHORIZED:
        return sign_in_page(visit, refusal.status)
    return visit.page("message", refusal.status, heading=refusal.status.phrase, text=str(refusal))


def sign_in_page(visit: Visit, status: HTTPStatus = HTTPStatus.OK) -> web.Response:
    services = visit.services
    return visit.page("sign_in", status, can_mail=bool(services.mailer), has_sign_on=bool(services.sign_on))
