"""`grader serve`: checking that the site may run here, and running it."""

import logging
import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from aiohttp import web

from grader.engine import selftest
from grader.engine.batch import addresses
from grader.gradebook import privacy
from grader.model.course import Course
from grader.model.errors import UsageError
from grader.sandbox import folders
from grader.site import ports
from grader.site.address import Address
from grader.site.commands import PROXY_SECRET_VARIABLE
from grader.site.folders import state_folder
from grader.site.grading.messages import GradingSettings
from grader.site.http.app import create_app
from grader.site.http.services import Services, SingleSignOn
from grader.site.mail import Mailer
from grader.site.state import Site

_MIN_SECRET_LENGTH = 20
_LEVELS = ("basic", "landlock", "namespaces")  # the weakest first


def serve_course(
    settings: GradingSettings, host: str, port: int | None, announce: Callable[[str], None], warn: Callable[[str], None]
) -> None:
    """Run the site until Ctrl-C. `announce` gets its address once it listens."""
    addresses.validate(settings.cluster, settings.allow_unencrypted)
    _require_isolation(settings)
    site = Site(Path(settings.course))
    course = site.course
    sign_on, mailer = _single_sign_on(course), Mailer.from_environment()
    with ExitStack() as stack:
        if (lock := folders.try_lock(state_folder(course.folder))) is None:
            raise UsageError("This course's site is running already.")
        stack.callback(os.close, lock)
        listener, own_url = ports.listen(course, host, port)
        stack.enter_context(listener)
        address = Address(course.url or own_url)
        services = stack.enter_context(closing(Services(course.folder, address, settings, sign_on, mailer)))
        announce(f"{address.url}/" + ("" if address.origin == own_url else f" (listening on {own_url})"))
        for warning in (*_list_warnings(site), *privacy.restrict_permissions(course.out)):
            warn(warning)
        # aiohttp's own log would quote the headers of a malformed request, which may hold a token.
        silent = logging.getLogger("grader.site.protocol")
        silent.disabled = True
        web.run_app(create_app(services), sock=listener, print=None, access_log=None, logger=silent, shutdown_timeout=2)


def _require_isolation(settings: GradingSettings) -> None:
    """Raise UsageError unless student code will be confined."""
    strongest, _ = selftest.strongest_level()
    if "basic" in (strongest, settings.isolation):
        raise UsageError(
            "At the level `basic`, student code could read the gradebook and the hidden cases, so the site does not "
            "run there. It needs Linux 5.13 or newer. `grader doctor` says more."
        )
    is_local_level = settings.isolation != "auto" and not settings.cluster
    if is_local_level and _LEVELS.index(settings.isolation) > _LEVELS.index(strongest):
        raise UsageError(f"The level `{settings.isolation}` is not available here. `grader doctor` says why.")


def _single_sign_on(course: Course) -> SingleSignOn | None:
    """Return the settings of the school's proxy, if the course has one. Raise UsageError if it lacks its secret."""
    if not course.sso_header:
        return None
    if len(secret := os.environ.get(PROXY_SECRET_VARIABLE, "")) < _MIN_SECRET_LENGTH:
        raise UsageError(
            f"With `sso_header`, set {PROXY_SECRET_VARIABLE} to {_MIN_SECRET_LENGTH} or more random characters, which "
            "the proxy must send too. Otherwise anybody on this machine could send that header."
        )
    return SingleSignOn(course.sso_header, secret)


def _list_warnings(site: Site) -> list[str]:
    warnings = [f"Until this is mended, the last valid settings apply: {problem}" for problem in site.problems]
    warnings += [*map(str, site.course.warnings), *site.records.warnings, *site.warnings]
    if not site.course.staff:
        warnings.append("Nobody can mark or release on the site. Add `staff` to course.yaml.")
    if not any(policy.opens for policy in site.course.policies.values()):
        warnings.append("Students see no assignment yet. Add `opens` to the assignment.yaml of each that they should.")
    return warnings
