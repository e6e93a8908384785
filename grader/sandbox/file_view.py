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
    """The nearest listed folder above a path decides whether it is visible."""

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
            if (path in visible) != bool(above and above[-1]):
                self.shown.append((path, path in visible))

    def _resolve(self, path: str) -> str:
        """The real path. The links on the way are noted, so that they can be made again."""
        real = ""
        for part in filter(None, path.split("/")):
            real = os.path.normpath(f"{real.rstrip('/')}/{part}")
            if os.path.islink(real):
                self.links[real] = os.readlink(real)
                real = self._resolve(os.path.join(os.path.dirname(real), self.links[real]))
        return real or "/"

    def readable(self) -> list[str]:
        """Landlock cannot leave part of a folder out, so such a folder is replaced by its other entries."""
        covered = [path for path, visible in self.shown if not visible]
        return [part for path, visible in self.shown if visible for part in _carve(path, covered)]


@cache
def _package_folders(folder: str) -> list[str]:
    """Those that fit `python*/*-packages`. `glob` would ask what each of a library folder's thousands of files is."""
    pythons = [f"{folder}/{name}" for name in _names(folder) if name.startswith("python")]
    paths = [f"{python}/{name}" for python in pythons for name in _names(python) if name.endswith("-packages")]
    return list(map(os.path.realpath, paths))


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _carve(path: str, covered: list[str]) -> Iterator[str]:
    if not any(other.startswith(path + "/") for other in covered):
        yield path
        return
    for name in _names(path):
        if f"{path}/{name}" not in covered:
            yield from _carve(f"{path}/{name}", covered)
