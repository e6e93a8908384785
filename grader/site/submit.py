"""`grader submit`: handing work in to a course's site, and waiting for its result."""

import asyncio
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import aiohttp

from grader.model.errors import GraderError, UsageError, suggest
from grader.model.result import Result
from grader.model.submission import Submission
from grader.model.text import clip, list_names
from grader.site import saved_links
from grader.site.address import parse_link
from grader.site.messages import OpenAssignment, UploadStatus
from grader.site.own_work import find_work, read_work
from grader.storage.archives import zip_files
from grader.storage.serialization import from_data

T = TypeVar("T")
Notify = Callable[[str], None]
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=30, sock_read=120)
_MAX_RETRIES, _RETRY_SECONDS = 20, 3  # while waiting for a result, as the site may be restarting


def submit_work(name: str | None, path: Path | None, link: str | None, is_check: bool, notify: Notify) -> Result:
    """Send the work, tell `notify` of its receipt and its place in the queue, and return its result."""
    name, path = find_work(name, path)
    submission = read_work(path)
    return asyncio.run(_submit(link or saved_links.find_link(path), name, path, submission, is_check, notify))


async def _submit(link: str, name: str | None, path: Path, work: Submission, is_check: bool, notify: Notify) -> Result:
    address, token = parse_link(link)
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
    async with aiohttp.ClientSession(headers=headers, timeout=_TIMEOUT, trust_env=address.is_https) as session:
        site = _Client(session, address.url)
        name = _choose_assignment(name, await site.ask(list[OpenAssignment], "GET", "/api/assignments"))
        saved_links.remember_link(path, link)
        for line in (f"Sending {list_names(list(work.files))} to `{name}` at {address.url}", *work.notes):
            notify(line)

        uploads = f"/api/assignments/{quote(name, safe='')}/{'checks' if is_check else 'hand-ins'}"
        form = aiohttp.FormData()
        form.add_field("files", zip_files(work.files), filename="work.zip")
        try:
            status = await site.ask(UploadStatus, "POST", uploads, data=form)
        except GraderError as error:
            raise GraderError(
                f"{error} You have no receipt, so run this again. That costs no second attempt."
            ) from None
        for line in status.receipt:
            notify(line)
        return await _await_result(site, f"/api/assignments/{quote(name, safe='')}/uploads", status, notify)


def _choose_assignment(name: str | None, available: Sequence[OpenAssignment]) -> str:
    ids = [each.id for each in available]
    if name in ids or (not name and len(ids) == 1):
        return name or ids[0]
    advice = suggest(name or "", ids)
    raise UsageError(
        f"The site has no open assignment `{name}`. {advice}" if name else f"Name the assignment. {advice}"
    )


async def _await_result(site: "_Client", uploads: str, status: UploadStatus, notify: Notify) -> Result:
    """Ask until the upload has a result. The site holds each answer back for a while, unless the result comes."""
    shown, failures = "", 0
    while True:
        if status.progress not in ("", shown):
            notify(shown := status.progress)
        if status.result:
            return status.result
        try:
            status, failures = await site.ask(UploadStatus, "GET", f"{uploads}/{status.number}"), 0
        except GraderError as error:
            if (failures := failures + 1) > _MAX_RETRIES:
                raise GraderError(f"{error} Your files have arrived, and the site will show their result.") from None
            await asyncio.sleep(_RETRY_SECONDS)


class _Client:
    def __init__(self, session: aiohttp.ClientSession, url: str) -> None:
        self._session, self._url = session, url

    async def ask(self, kind: type[T], method: str, path: str, **options: Any) -> T:
        """Return the site's answer. Raise UsageError if it refuses, and GraderError if it fails.

        No redirect is followed, so the token goes to no other place.
        """
        try:
            async with self._session.request(method, self._url + path, allow_redirects=False, **options) as response:
                text = await response.text(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise GraderError(f"{self._url} does not answer ({str(error) or 'timeout'}).") from None
        if response.status != 200:
            reason = (
                clip(text, 1000) if response.content_type == "text/plain" else f"{self._url} answers {response.status}."
            )
            raise GraderError(reason) if response.status >= 500 else UsageError(reason)
        with suppress(ValueError, RecursionError):
            return from_data(kind, json.loads(text))
        raise UsageError(f"The answer of {self._url} cannot be read. Upgrade the grader, or use the site in a browser.")
