"""The personal links that `grader submit` remembers. They are kept apart from the work, which may be shared."""

import json
from contextlib import suppress
from pathlib import Path

import click

from grader.model.errors import UsageError
from grader.site.address import parse_link
from grader.storage.output_files import write_file
from grader.storage.serialization import from_data

_PRIVATE_FILE = 0o600


def remember_link(work: Path, link: str) -> None:
    """Store the link for the folder of `work`. It replaces every earlier one to the same site."""
    site = parse_link(link)[0]
    links = {folder: link if parse_link(old)[0] == site else old for folder, old in _read_links().items()}
    write_file(_file(), json.dumps(links | {str(_folder_of(work)): link}, indent=2).encode(), mode=_PRIVATE_FILE)


def find_link(work: Path) -> str:
    """Return the link that was given for this folder or one above it, or else the only one. Or raise UsageError."""
    links, folder = _read_links(), _folder_of(work)
    for each in map(str, (folder, *folder.parents)):
        if each in links:
            return links[each]
    if len(set(links.values())) == 1:
        return next(iter(links.values()))
    reason = "You have links to several courses" if links else "The course's site is not known yet"
    raise UsageError(f"{reason}. Give your personal link once, in quotes: grader submit --link 'LINK'")


def _folder_of(work: Path) -> Path:
    return work.resolve() if work.is_dir() else work.resolve().parent


def _file() -> Path:
    return Path(click.get_app_dir("rungrader")) / "links.json"


def _read_links() -> dict[str, str]:
    with suppress(OSError, ValueError):
        return from_data(dict[str, str], json.loads(_file().read_bytes()))
    return {}
