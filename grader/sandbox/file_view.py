"""Which files confined code may read: the system's programs and libraries, less anything private among them."""

import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from grader.sandbox.child import PYTHON

# Not /usr as a whole: containers keep their work in /usr/src.
_SYSTEM = """/bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/local/lib
    /usr/share/zoneinfo /etc/ld.so.cache /etc/alternatives /etc/mime.types"""
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
STANDARD_LIBRARY = os.path.realpath(os.path.dirname(os.__file__))


class FileView:
    """The paths that confined code sees. The nearest path of `shown` above a file decides whether it is visible."""

    def __init__(self, readable: Iterable[Path], private: Iterable[Path]) -> None:
        self.links: dict[str, str] = {}
        secret = {
            os.path.realpath(str(path)) for path in (*private, Path(__file__).parents[1], os.path.expanduser("~"))
        }
        libraries = [path for path in os.environ.get("LD_LIBRARY_PATH", "").split(":") if os.path.isabs(path)]
        wanted = [*_SYSTEM.split(), *DEVICES, PYTHON[0], f"{sys.base_prefix}/lib", os.path.dirname(os.__file__)]
        wanted += [path for path in libraries if os.path.realpath(path) not in {*secret, "/"}]
        visible = {self._resolve(path) for path in (*wanted, *map(str, readable)) if os.path.exists(path)}
        for folder in visible:  # Any installation may hold a copy of the course.
            secret.update(_package_folders(folder))
        self.shown: list[tuple[str, bool]] = []
        for path in sorted(visible | set(filter(os.path.exists, secret))):
            above = [seen for other, seen in self.shown if path.startswith(other + "/")]
            inherits_visibility = above[-1] if above else False
            if (path in visible) != inherits_visibility:
                self.shown.append((path, path in visible))

    def _resolve(self, path: str) -> str:
        """Return the real path, and record the links on the way in `links`, so that they can be made again."""
        real = ""
        for part in filter(None, path.split("/")):
            real = os.path.normpath(f"{real.rstrip('/')}/{part}")
            if os.path.islink(real):
                self.links[real] = os.readlink(real)
                real = self._resolve(os.path.join(os.path.dirname(real), self.links[real]))
        return real or "/"

    def readable(self) -> list[str]:
        """Return the paths for Landlock to allow. It cannot exclude part of a folder, so such a folder is split."""
        covered = [path for path, visible in self.shown if not visible]
        return [part for path, visible in self.shown if visible for part in _split_around(path, covered)]


@cache
def _package_folders(folder: str) -> list[str]:
    """Return the `python*/*-packages` folders in `folder`. `glob` would stat each of its thousands of files."""
    pythons = [f"{folder}/{name}" for name in _list_or_empty(folder) if name.startswith("python")]
    paths = [f"{python}/{name}" for python in pythons for name in _list_or_empty(python) if name.endswith("-packages")]
    return list(map(os.path.realpath, paths))


def _list_or_empty(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _split_around(path: str, covered: list[str]) -> Iterator[str]:
    """Yield paths that together cover `path`, except for those below it that are `covered`."""
    if not any(other.startswith(path + "/") for other in covered):
        yield path
        return
    for name in _list_or_empty(path):
        if f"{path}/{name}" not in covered:
            yield from _split_around(f"{path}/{name}", covered)
