"""Signing in and out, and getting or replacing one's link."""

import asyncio
import logging
from http import HTTPStatus

from aiohttp import web

from grader.model.errors import GraderError, UsageError
from grader.model.people import Account
from grader.site import links
from grader.site.address import SIGN_IN_PATH
from grader.site.errors import Missing, Refusal
from grader.site.http.guard import cookie_name, sign_in_page
from grader.site.http.visit import Access, Routes, Visit
from grader.site.mail import Mailer

_COOKIE_SECONDS = 14 * 86_400
_log = logging.getLogger(__name__)
routes = Routes()


@routes.add("GET", SIGN_IN_PATH, Access.ANYBODY)
async def show_sign_in(visit: Visit) -> web.Response:
    return sign_in_page(visit)


@routes.add("POST", SIGN_IN_PATH, Access.ANYBODY)
async def sign_in(visit: Visit) -> web.Response:
    """Put a link's token into the cookie. A link must not switch accounts unnoticed, or its owner gets the work."""
    form = await visit.form()
    token = form["link"].strip().rpartition("#")[2]
    if not (account := await visit.services.quick.read(lambda site: links.account_of(site, token))):
        raise Refusal("This link is not valid. It may have been replaced, or cut short.", HTTPStatus.FORBIDDEN)
    if visit.visitor and visit.visitor.id != account.id and not form["confirmed"]:
        raise Refusal(f"You are signed in as {visit.visitor.name}. To become {account.name}, press Sign in.")
    return _with_cookie(visit, visit.redirect(), token)


@routes.add("POST", "/sign-out", Access.ANYBODY)
async def sign_out(visit: Visit) -> web.Response:
    return _with_cookie(visit, visit.redirect(SIGN_IN_PATH.strip("/")), "")


def _with_cookie(visit: Visit, response: web.Response, token: str) -> web.Response:
    """Add the cookie that signs a browser in, or with no token, remove it."""
    address = visit.services.address
    response.set_cookie(
        cookie_name(visit.services),
        token,
        max_age=_COOKIE_SECONDS if token else 0,
        path=address.root or "/",
        secure=address.is_https,
        httponly=True,
        samesite="Lax",
    )
    return response


@routes.add("GET", "/account", Access.SIGNED_IN)
async def show_account(visit: Visit) -> web.Response:
    return visit.page("account", link="")


@routes.add("POST", "/account/link", Access.SIGNED_IN)
async def replace_link(visit: Visit) -> web.Response:
    token = await visit.services.write(lambda site: links.replace_tokens(site, visit.account))
    return _with_cookie(visit, visit.page("account", link=visit.services.address.link(token)), token)


@routes.add("POST", "/mail-link", Access.ANYBODY)
async def mail_link(visit: Visit) -> web.Response:
    """Mail one more link, so that a stranger cannot revoke any. The answer does not tell who is in the course."""
    services, login = visit.services, (await visit.form())["email"]
    if not services.mailer:
        raise Missing
    account = await services.quick.read(lambda site: site.find_account(login))
    if account and account.email and services.mails_to_one.take(account.id) and services.mails_to_all.take(""):
        services.run_in_background(_send_link(visit, services.mailer, account))
    text = "If the course has that address, a link is on its way. It sends three in an hour at most."
    return visit.page("message", heading="Look in your mail", text=text)


async def _send_link(visit: Visit, mailer: Mailer, account: Account) -> None:
    def send(link: str) -> None:
        with mailer.connect() as server:
            if not mailer.send_link(server, account, visit.title, link):
                raise GraderError("The mail server refuses their address.")

    try:
        token = await visit.services.write(lambda site: links.issue_token(site, account))
        await asyncio.to_thread(send, visit.services.address.link(token))
    except (GraderError, UsageError) as error:
        _log.error("No link was mailed to %s: %s", account.id, error)
