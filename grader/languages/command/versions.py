"""What shows that the programs behind an entry's commands have changed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.sandbox import SandboxConfig
from grader.storage.digests import digest


def toolchain_digest(needs: SandboxConfig) -> str:
    """Return a digest of every program that a sandbox with these `needs` can start by name.

    The programs that the commands name are not enough: make, ccache and scripts start others, and a student's
    Makefile can name any.
    """
    environment = dict(needs.environment)
    places = [*map(Path, environment["PATH"].split(os.pathsep)), *needs.readable]
    settings = {}
    if "RUSTUP_HOME" in environment:
        home = Path(environment["RUSTUP_HOME"])
        places += [*home.glob("toolchains/*/bin"), *home.glob("toolchains/*/lib/rustlib")]
        with suppress(OSError):
            settings["rustup"] = (home / "settings.toml").read_bytes()  # It names the default toolchain.
    stamps = sorted({stamp for place in {os.path.realpath(place) for place in places} for stamp in _stamps(place)})
    return digest(settings, sorted(environment.items()), stamps)


def _stamps(place: str) -> Iterator[tuple[str, str, int, int]]:
    """Yield the path, target, size and time of a file, or of each file directly in a folder."""
    try:
        paths = [os.path.join(place, name) for name in os.listdir(place)]
    except OSError:
        paths = [place]
    for path in paths:
        with suppress(OSError):
            if os.path.isfile(path):
                about = os.stat(path)
                yield path, os.path.realpath(path) if os.path.islink(path) else "", about.st_size, about.st_mtime_ns
