"""`grader doctor`."""

import sys

import click

from grader.cli.console import ExitStatus, echo
from grader.model.errors import GraderError, NotInstalled
from grader.model.text import escape_controls

_MARKS = {True: click.style("✓", fg="green"), False: click.style("✗", fg="red")}
_LIMITED = "going over its limits of time, memory, output, disk and processes"
_CONFINED = (
    "reading the cases, the reference, other submissions, reports, your home folder or environment",
    "writing outside its scratch folder, or leaving anything for the next case",
    "using the network",
    "signalling or tracing other processes",
    "outliving its case",
    "carrying a hidden case's inputs into what a student is shown",
)
_ALWAYS = ("attacks on the kernel itself",)
_STOPS = {
    "namespaces": ((*_CONFINED, _LIMITED), _ALWAYS),
    "landlock": (
        (*_CONFINED, _LIMITED),
        (
            "learning whether a file exists, and its size",
            "going over the disk limit between two measurements",
            *_ALWAYS,
        ),
    ),
    "basic": ((f"{_LIMITED}, by accident",), _CONFINED),
}
_HOW_TO_GET = {
    "namespaces": (
        "Allow user namespaces. On Ubuntu 24.04: sysctl kernel.apparmor_restrict_unprivileged_userns=0. Elsewhere, "
        "check user.max_user_namespaces. In Docker: --security-opt seccomp=unconfined --security-opt "
        "systempaths=unconfined."
    ),
    "landlock": "Use Linux 5.13 or newer on x86-64 or ARM64, with `landlock` in the kernel's lsm= list.",
}
_WITHOUT_LINUX = (
    "That is enough for checking your own work. The stronger levels need Linux, so `grader class` refuses this "
    "machine. Grade other people's work in WSL 2, in a container built from the project's Dockerfile, or in a Linux "
    "virtual machine."
)


@click.command(epilog="Example: grader doctor")
def doctor() -> ExitStatus:
    """Show how well this machine confines student code, and test each language."""
    from grader.engine import selftest
    from grader.languages import language_names

    level, refusals = selftest.strongest_level()
    echo(f"Python {sys.version.split()[0]} on {sys.platform}\nIsolation: {click.style(level, bold=True)}")
    for title, items in zip(("It stops student code from:", "It does not stop:"), _STOPS[level], strict=True):
        echo("\n".join([f"\n{title}", *(f"  - {item}" for item in items)]))
    echo(f"\n{_isolation_advice(refusals)}\n")
    results = [_test_language(name, level) for name in language_names()]
    return ExitStatus.PASSED if all(results) else ExitStatus.GRADER_ERROR


def _test_language(name: str, level: str) -> bool:
    """Run and print the self-tests of a language and its frameworks. Return False if an installed one fails."""
    from grader.engine import selftest
    from grader.frameworks import default_framework
    from grader.languages import language_named

    language = language_named(name)
    try:
        language.check_installed()
    except GraderError as error:  # The grader is still sound, for courses in other languages.
        echo(f"{_MARKS[False]} {name}: {escape_controls(str(error))}")
        return True
    if not language.sample:
        echo(f"- {name}: it has no self-test")
        return True
    result = selftest.self_test_language(name, language.sample, level)
    echo(f"{_MARKS[result.works]} {name}: {escape_controls(result.detail)}")
    all_work = result.works
    for framework, tests in default_framework(language).samples.items():
        try:
            result = selftest.self_test_suite(name, language.sample, tests, level)
        except NotInstalled as error:
            echo(f"- {framework}: {escape_controls(str(error))}")
            continue
        echo(f"{_MARKS[result.works]} {framework}: {escape_controls(result.detail)}")
        all_work = all_work and result.works
    return all_work


def _isolation_advice(refusals: dict[str, str]) -> str:
    """Explain how to get each stronger isolation level. `refusals` has the reason why each one failed."""
    if sys.platform != "linux":
        return _WITHOUT_LINUX
    paragraphs = [
        f"`{stronger}` is not available ({escape_controls(why)}).\n  {_HOW_TO_GET[stronger]}"
        for stronger, why in reversed(refusals.items())
    ]
    return "\n\n".join(paragraphs) or "This is the strongest level."
