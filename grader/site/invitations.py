"""`grader invite`: personal links, in a sheet or by mail."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.gradebook.output_dir import PRIVATE_FILE
from grader.model.errors import GraderError, UsageError, suggest
from grader.model.people import Account
from grader.model.text import list_names, pluralize
from grader.sheets.writer import encode_csv, escape_formula
from grader.site import links
from grader.site.address import Address
from grader.site.mail import SENDER_VARIABLE, SERVER_VARIABLE, Mailer
from grader.site.ports import local_url
from grader.site.state import Site
from grader.storage.output_files import write_file

SHEET = "invitations.csv"


def invite(folder: Path, ids: Sequence[str], send: bool, warn: Callable[[str], None]) -> Iterator[str]:
    """Write or mail everybody's link, or replace those of the `ids`. Yield lines to print."""
    site = Site(folder)
    if site.problems:
        raise UsageError("\n".join(site.problems))
    for warning in site.warnings:
        warn(warning)
    named = list(dict.fromkeys(_find_account(site, each) for each in ids))
    if send and not site.course.url:
        raise UsageError("Add `url` to course.yaml, so that the links lead to where students reach the site.")
    address = Address(site.course.url or local_url(folder))
    site.records.record_roster()  # Links follow a student to a new id by it.
    yield from _mail_links(site, address, named) if send else _write_sheet(site, address, named)


def _find_account(site: Site, text: str) -> Account:
    if account := site.accounts.get(text) or site.find_account(text):
        return account
    raise UsageError(f"Nobody on the roster or the staff has the id `{text}`. {suggest(text, site.accounts)}")


def _write_sheet(site: Site, address: Address, named: Sequence[Account]) -> Iterator[str]:
    """Write a link for everybody, or for the `named` and those whom the sheet had. A valid one in it is kept."""
    path = site.course.out / SHEET
    tokens = {}
    with suppress(FileNotFoundError):
        cells = [cell for row in csv.reader(path.read_text("utf-8", "replace").splitlines()) for cell in row]
        found = {cell.rpartition("#")[2] for cell in cells}
        tokens = {account.id: token for token in found if (account := links.account_of(site, token))}
    with site.database.transaction():
        site.refresh()
        tokens |= {account.id: links.replace_tokens(site, account) for account in named}
        new = [] if named else [account for account in site.accounts.values() if account.id not in tokens]
        tokens |= {account.id: links.issue_token(site, account) for account in new}

    rows = [
        [*map(escape_formula, (account.id, account.email, account.role)), address.link(tokens[account.id])]
        for account in site.accounts.values()
        if account.id in tokens
    ]
    write_file(path, encode_csv([["id", "email", "role", "link"], *rows]), mode=PRIVATE_FILE)
    yield f"Wrote {pluralize(len(rows), 'link')}, of which {len(named or new):,} new: {path}"
    yield from _describe_replaced(named)
    yield "Each link is like a password. Give it only to its owner, and delete the sheet afterwards."


def _mail_links(site: Site, address: Address, named: Sequence[Account]) -> Iterator[str]:
    """Mail a new link to the `named`, or else to all who have not been mailed one. Raise GraderError if one fails."""
    if not (mailer := Mailer.from_environment()):
        raise UsageError(f"To send mail, set {SERVER_VARIABLE} and {SENDER_VARIABLE} in the environment.")
    mailed = links.mailed_accounts(site)
    accounts = named or [account for account in site.accounts.values() if account not in mailed]
    if named and (lacking := [account.id for account in named if not account.email]):
        raise UsageError(f"These have no email address: {list_names(lacking)}. Add one, or leave out --send.")
    refused = []
    with mailer.connect() as server:
        for account in (each for each in accounts if each.email):
            with site.database.transaction():
                site.refresh()
                token = links.replace_tokens(site, account) if named else links.issue_token(site, account)
            if mailer.send_link(server, account, site.course.title, address.link(token)):
                site.refresh()
                links.record_mailed(site, account, token)
            else:
                refused.append(account.id)

    yield f"Mailed {pluralize(sum(bool(each.email) for each in accounts) - len(refused), 'link')}."
    yield from _describe_replaced(named)
    if not named and mailed:
        yield f"{len(mailed):,} had been mailed one before. To send somebody a new one, give their id."
    if lacking := [account.id for account in accounts if not account.email]:
        yield f"These have no email address, so invite them without --send: {list_names(lacking)}."
    if refused:
        raise GraderError(f"The mail server refused the mail to {list_names(refused)}. Check their addresses.")


def _describe_replaced(named: Sequence[Account]) -> Iterator[str]:
    if named:
        yield f"The earlier links of {list_names([account.id for account in named])} no longer work."
