"""Receiving a student's files, from a browser or from `grader submit`, and showing what became of them."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError
from markupsafe import Markup

from grader import submission as submissions
from grader.gradebook.database import now
from grader.gradebook.site_records import Upload
from grader.model.text import format_size
from grader.reports import html
from grader.site import results, uploads
from grader.site.errors import Refusal
from grader.site.http.students import schedule_of
from grader.site.http.visit import Access, Routes, Visit, download
from grader.site.messages import UploadStatus
from grader.site.state import Site
from grader.storage.archives import zip_files
from grader.storage.serialization import to_data
from grader.submission.reader import MAX_FILES

_UPLOAD = r"/assignments/{assignment}/uploads/{number:[0-9]{1,9}}"
_KINDS = "/assignments/{assignment}/{kind:hand-ins|checks}"
_MAX_OPEN_UPLOADS = 2  # of one student; one may be left from a broken connection
_UPLOAD_SECONDS = 600
# How long a question about an upload waits for its result. A rush then does not ask all at once, again and again.
_MIN_POLL_SECONDS, _POLL_SECONDS_PER_PLACE, _MAX_POLL_SECONDS = 3, 0.05, 45
_OVERHEAD = 2**20  # of a form, around its files
_TOO_LARGE = (
    f"An upload may have {format_size(uploads.MAX_UPLOAD_BYTES)} and {MAX_FILES:,} files at most. "
    "Send only your own work."
)
routes = Routes()


@routes.add("POST", _KINDS, Access.STUDENT)
async def upload_from_page(visit: Visit) -> web.Response:
    upload, _ = await _receive(visit)
    return visit.redirect("assignments", upload.assignment, "uploads", upload.number)


@routes.add("POST", f"/api{_KINDS}", Access.STUDENT)
async def upload_from_command(visit: Visit) -> web.Response:
    upload, is_new = await _receive(visit)
    status = await visit.services.quick.read(lambda site: _status(visit, site, upload.number))
    repeated = () if is_new else ("These are the files of your latest hand-in, so that one stands.",)
    return web.json_response(to_data(status._replace(receipt=(*repeated, *status.receipt))))


async def _receive(visit: Visit) -> tuple[Upload, bool]:
    """Store the request's files. Return their upload once it is on disk, and whether it is new."""
    services, student = visit.services, visit.account.id
    is_check = visit.request.match_info["kind"] == "checks"
    await services.quick.read(lambda site: schedule_of(visit, site))
    with _open_upload(visit), tempfile.TemporaryDirectory(dir=services.scratch.path) as scratch:
        parts = await _save_parts(visit.request, Path(scratch))
        time = (visit.received or now()).replace(microsecond=0)  # The receipt has whole seconds.
        async with services.unpacking:
            work = await asyncio.to_thread(submissions.read_upload, parts, uploads.MAX_UNPACKED_BYTES)
            return await services.write(
                lambda site: uploads.accept_upload(site, student, visit.assignment, work, time, is_check)
            )


@contextmanager
def _open_upload(visit: Visit) -> Iterator[None]:
    counts, student = visit.services.open_uploads, visit.account.id
    if counts[student] >= _MAX_OPEN_UPLOADS:
        raise Refusal("Other uploads of yours are still coming in. Wait for them.", HTTPStatus.TOO_MANY_REQUESTS)
    counts[student] += 1
    try:
        yield
    finally:
        counts[student] -= 1


async def _save_parts(request: web.Request, folder: Path) -> dict[str, Path]:
    """Write a form's files into `folder` under numbers, and return them by the paths that the student gave them."""
    if (request.content_length or 0) > uploads.MAX_UPLOAD_BYTES + _OVERHEAD:
        raise Refusal(_TOO_LARGE, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            return await _read_parts(request, folder)
    except TimeoutError:
        raise Refusal("The upload took too long, so it was not taken.", HTTPStatus.REQUEST_TIMEOUT) from None
    except (ValueError, AssertionError, LookupError, HttpProcessingError, web.RequestPayloadError):
        raise Refusal("The upload is damaged or incomplete. Send it again.", HTTPStatus.BAD_REQUEST) from None


async def _read_parts(request: web.Request, folder: Path) -> dict[str, Path]:
    parts: dict[str, Path] = {}
    size = count = 0
    async for part in await request.multipart():
        if (count := count + 1) > MAX_FILES + 2:  # The form's two fields are sent even if they are empty.
            raise Refusal(_TOO_LARGE, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        if not isinstance(part, BodyPartReader):
            raise ValueError("A part has parts of its own.")
        if part.filename in parts:
            raise Refusal(f"There are two files called {part.filename}. Send only one.", HTTPStatus.BAD_REQUEST)
        with (folder / str(count)).open("wb") as file:
            while chunk := await part.read_chunk(2**16):
                if (size := size + len(chunk)) > uploads.MAX_UPLOAD_BYTES:
                    raise Refusal(_TOO_LARGE, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
                file.write(chunk)
        parts |= {part.filename: folder / str(count)} if part.filename else {}
    if not parts:
        raise Refusal("Choose your files first.", HTTPStatus.BAD_REQUEST)
    return parts


def _status(visit: Visit, site: Site, number: int) -> UploadStatus:
    schedule = schedule_of(visit, site)
    upload = uploads.find_upload(site, schedule, number)
    return results.upload_status(site, schedule, upload, paused=visit.services.grading.report.problems)


@routes.add("GET", _UPLOAD, Access.STUDENT)
async def show_upload(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        schedule = schedule_of(visit, site)
        upload = uploads.find_upload(site, schedule, int(visit.request.match_info["number"]))
        status = results.upload_status(site, schedule, upload, paused=visit.services.grading.report.problems)
        report = Markup(html.render(status.result, is_fragment=True)) if status.result else None
        names = site.files.list_paths(upload.work)
        return {"schedule": schedule, "upload": upload, "status": status, "report": report, "names": names}

    return visit.page("upload", **await visit.services.quick.read(read))


@routes.add("GET", f"{_UPLOAD}/status", Access.STUDENT)
@routes.add("GET", f"/api{_UPLOAD}", Access.STUDENT)
async def await_result(visit: Visit) -> web.Response:
    """Reply with an upload's status as soon as it has a result, or else after a wait that grows with its place."""
    services, number = visit.services, int(visit.request.match_info["number"])

    def seconds_to_wait(site: Site) -> float:
        upload = uploads.find_upload(site, schedule_of(visit, site), number)
        if site.outcome_of(upload):
            return 0
        return min(_MIN_POLL_SECONDS + site.waiting().index(upload) * _POLL_SECONDS_PER_PLACE, _MAX_POLL_SECONDS)

    graded = services.grading.when_graded(visit.assignment, number)
    if seconds := await services.quick.read(seconds_to_wait):
        with suppress(TimeoutError):
            await asyncio.wait_for(graded.wait(), seconds)
    status = await services.quick.read(lambda site: _status(visit, site, number))
    return web.json_response(to_data(status))


@routes.add("GET", f"{_UPLOAD}/files", Access.STUDENT)
async def download_upload(visit: Visit) -> web.Response:
    def read(site: Site) -> web.Response:
        upload = uploads.find_upload(site, schedule_of(visit, site), int(visit.request.match_info["number"]))
        return download(zip_files(site.files.read(upload.work)), f"{upload.receipt}.zip")

    visit.services.count_request(visit.account.id, is_costly=True)
    return await visit.services.slow.read(read)
