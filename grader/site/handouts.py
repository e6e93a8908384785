"""What a student gets to start an assignment: its statement, and a student bundle for each language."""

import asyncio
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.model.text import decode
from grader.site.commands import finish_command, start_command
from grader.site.errors import Missing, Refusal
from grader.site.folders import assignment_version, state_folder
from grader.storage.folders import is_clutter

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_STATEMENT = "README.md"
_INVALID_ASSIGNMENT = 2  # an exit status


def template_folder(course: Path, assignment: str) -> Path:
    return course / "student_template" / assignment


def statement_path(course: Path, assignment: str) -> Path:
    return template_folder(course, assignment) / _STATEMENT


def render_statement(path: Path, pictures: str) -> Markup:
    """Return a statement as HTML; empty if there is none. The address `pictures` serves the files beside it."""
    if not path.is_file():
        return Markup()
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(decode(path.read_bytes()))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # The page has headings of its own above them.
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"
        for image in (each for each in token.children or () if each.type == "image"):
            source = str(image.attrs["src"])
            image.attrs["src"] = source if urlsplit(source).scheme else f"{pictures}/{source.removeprefix('./')}"
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def find_picture(course: Path, assignment: str, name: str) -> Path:
    """Return a picture that lies beside the statement, and so is in the handout too. Raise Missing for any other."""
    for path in template_folder(course, assignment).glob("*"):
        if path.name == name and path.suffix.lower() in PICTURE_SUFFIXES and path.is_file():
            return path
    raise Missing


def handout_languages(course: Path, assignment: str) -> list[str]:
    folders = template_folder(course, assignment).glob("*/")
    return sorted(path.name for path in folders if not is_clutter(Path(path.name)))


class Handouts:
    """Makes each handout once for each version of its assignment, with `grader export`, which refuses leaks."""

    def __init__(self, course: Path) -> None:
        self._course = course
        self._lock = asyncio.Lock()
        self._failed: dict[str, Path] = {}  # the zip file that could not be made, by assignment
        self.problems: dict[str, str] = {}  # why, for staff

    async def read(self, assignment: str, language: str) -> bytes:
        """Return the handout as a zip file, which may take a while. Raise Refusal if it cannot be made."""
        if language not in handout_languages(self._course, assignment):
            raise Missing
        folder = state_folder(self._course) / "handouts" / assignment / language
        path = folder / f"{await asyncio.to_thread(assignment_version, self._course, assignment)}.zip"
        if not path.exists():
            async with self._lock:
                if not path.exists() and self._failed.get(assignment) != path:
                    await asyncio.to_thread(self._export, assignment, language, path)
        if not path.exists():
            raise Refusal("The handout is not available now. Staff can see why. Try again later.")
        return await asyncio.to_thread(path.read_bytes)

    def _export(self, assignment: str, language: str, target: Path) -> None:
        shutil.rmtree(target.parent, ignore_errors=True)
        target.parent.mkdir(parents=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            bundle = Path(scratch, assignment)
            args = ["export", "--for", "student", f"--language={language}", f"--out={bundle}", "--", assignment]
            process = start_command(self._course, args)
            result = finish_command(process)
            if result.succeeded:
                Path(shutil.make_archive(str(bundle), "zip", scratch, assignment)).replace(target)
                self.problems.pop(assignment, None)
            else:
                self.problems[assignment] = result.output
            if process.returncode == _INVALID_ASSIGNMENT:  # Any other fault may pass by itself.
                self._failed[assignment] = target
