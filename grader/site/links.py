"""The personal links that sign people in. Only a hash of each token is stored."""

import hashlib
import secrets
from collections.abc import Iterable

from grader.gradebook.database import COURSE, now
from grader.gradebook.site_records import Link
from grader.model.normalization import normalize_text
from grader.model.people import Account
from grader.site.state import Site


def issue_token(site: Site, account: Account) -> str:
    """Store and return one more token for the account. Its earlier ones stay valid."""
    token = secrets.token_urlsafe(32)
    site.links.put(COURSE, _hash(token), Link(account.id, account.email, now()))
    return token


def replace_tokens(site: Site, account: Account) -> str:
    """Revoke all the account's tokens, which signs it out everywhere, and return a new one."""
    for key, link in list(site.links.of(COURSE).items()):
        if account.id in (link.account, site.current_id(link.account)):
            site.links.put(COURSE, key, None)
    return issue_token(site, account)


def record_mailed(site: Site, account: Account, token: str) -> None:
    if _hash(token) in site.links.of(COURSE):  # It may have been revoked meanwhile.
        site.links.put(COURSE, _hash(token), Link(account.id, account.email, now(), is_mailed=True))


def account_of(site: Site, token: str) -> Account | None:
    """Return the account that a token signs in; None if it is unknown or revoked, or its owner has left."""
    link = site.links.of(COURSE).get(_hash(token))
    return _owner(site, link) if link else None


def mailed_accounts(site: Site) -> set[Account]:
    """Return those who have been mailed a link that is still valid."""
    links: Iterable[Link] = site.links.of(COURSE).values()
    return {owner for link in links if link.is_mailed and (owner := _owner(site, link))}


def _owner(site: Site, link: Link) -> Account | None:
    account = site.current_account(link.account)
    is_same_address = account and normalize_text(link.email) in ("", normalize_text(account.email))
    return account if is_same_address else None


def _hash(token: str) -> str:
    """A token has 256 random bits, so a quick hash without a salt is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
