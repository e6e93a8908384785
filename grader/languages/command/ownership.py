"""Whose code is in a program: the student's, or that of the course's test driver."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath

from grader.languages.command.faults import SourceLine
from grader.languages.command.sources import find_exit, has_main, imports_any, suffix
from grader.model.errors import Location
from grader.storage.folders import read_course_files

_SOURCES = {".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".tpp", ".inl", ".s", ".y", ".l"}
_COMPILED = {".o", ".a", ".so"}


class Owners:
    """The files that a build was given, by whose they are."""

    def __init__(
        self, student: Mapping[str, bytes], course: Mapping[str, bytes], entry: str, needs_no_main: bool = False
    ) -> None:
        self.student = student
        self._suffixes = _SOURCES | {suffix(entry)}  # of source files
        self.course = course
        self.needs_no_main = needs_no_main  # The reference has none, so every program's is the course's.
        self.students_c = _c_sources(student)  # In other languages, the compiler writes `main`.

    def may_be_driver(self, binary: bytes) -> bool:
        """Return whether a program may have the course's `main`, where no line information says so."""
        if self.needs_no_main or (self.students_c and not self._students_mains):
            return True
        if b".symtab" not in binary:  # It is stripped.
            return bool(self._courses_mains)
        if _is_built_from(binary, self._courses_mains):
            return True
        lacks_students_main = bool(self._students_mains) and not _is_built_from(binary, self._students_mains)
        return lacks_students_main and _is_built_from(binary, _c_sources(self.course))  # Its `main` is a library's.

    def may_be_students(self, frame: SourceLine) -> bool:
        """Return whether a frame without a line number may be the student's: it is nameless, or their files name it."""
        if frame.line:
            return False
        if frame.function == "main":  # Their code may be inlined into it.
            return bool(self.possible_exit)
        name = re.split(r"[<.\[]", frame.function)[0].split("::")[-1].split(" ")[-1]
        word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(name.encode()))
        return name == "??" or any(word.search(data) for data in self.student.values() if b"\0" not in data)

    def may_run_driver(self, command: Collection[str], binary: bytes = b"") -> bool:
        """Return whether a command may run a test driver of the course's. `binary` is its program, if that is known."""
        if self.students_c and (has_native_code(self.course) or not self._students_mains):
            return self.may_be_driver(binary)
        named = {word.removeprefix("./") for word in command} | {f"{word}.java" for word in command}
        courses, students = self._sources(self.course), self._sources(self.student)
        if not named.isdisjoint(courses):
            return True
        if not named.isdisjoint(students):
            return False
        modules = {os.fsencode(PurePosixPath(name).stem) for name in students}
        texts = [os.fsencode(" ".join(command)), *self.course.values()]
        return bool(_files_with_main(courses)) or any(imports_any(text, modules) for text in texts)

    @cached_property
    def possible_exit(self) -> Location | None:
        """The first line of the student's sources that may end the program with status 0, or None."""
        for name, source in self._sources(self.student).items():
            if line := find_exit(name, source):
                return Location(name, line)
        return None

    def _sources(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the files that are in C, C++ or the entry's language."""
        return {name: data for name, data in files.items() if suffix(name) in self._suffixes}

    @cached_property
    def _students_mains(self) -> list[str]:
        return _files_with_main(self.students_c)

    @cached_property
    def _courses_mains(self) -> list[str]:
        return _files_with_main(_c_sources(self.course))


def has_native_code(course_files: Iterable[str]) -> bool:
    """Return whether the course provides any C, C++ or compiled file, which could be a test driver."""
    return any(suffix(name) in _SOURCES | _COMPILED for name in course_files)


def has_no_main(reference: Path, course_files: Collection[str]) -> bool:
    """Return whether there is a reference in C or C++ whose own files have no `main`."""
    files = read_course_files(reference) if reference.is_dir() else {}
    sources = {name: source for name, source in _c_sources(files).items() if name not in course_files}
    return bool(sources) and not _files_with_main(sources)


def _files_with_main(sources: Mapping[str, bytes]) -> list[str]:
    return [name for name, source in sources.items() if has_main(name, source)]


def _is_built_from(binary: bytes, sources: Iterable[str]) -> bool:
    """Return whether a binary's symbol table names one of these source files."""
    return any(os.fsencode(PurePosixPath(name).name) + b"\0" in binary for name in sources)


def _c_sources(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: data for name, data in files.items() if suffix(name) in _SOURCES}
