"""What shows that the programs behind an entry's commands have changed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.sandbox import SandboxConfig
from grader.storage.digests import digest


def toolchain_digest(config: SandboxConfig) -> str:
    """Return a digest of every program that a sandbox with this `config` can start by name.

    The programs that the commands name are not enough: make, ccache and scripts start others, and a student's
    Makefile can name any.
    """
    environment = dict(config.environment)
    locations = [*map(Path, environment["PATH"].split(os.pathsep)), *config.readable]
    settings = {}
    if "RUSTUP_HOME" in environment:
        home = Path(environment["RUSTUP_HOME"])
        locations += [*home.glob("toolchains/*/bin"), *home.glob("toolchains/*/lib/rustlib")]
        with suppress(OSError):
            settings["rustup"] = (home / "settings.toml").read_bytes()  # It names the default toolchain.
    real_paths = {os.path.realpath(location) for location in locations}
    stamps = sorted({stamp for path in real_paths for stamp in _file_stamps(path)})
    return digest(settings, sorted(environment.items()), stamps)


def _file_stamps(location: str) -> Iterator[tuple[str, str, int, int]]:
    """Yield the path, target, size and time of a file, or of each file directly in a folder."""
    try:
        paths = [os.path.join(location, name) for name in os.listdir(location)]
    except OSError:
        paths = [location]
    for path in paths:
        with suppress(OSError):
            if os.path.isfile(path):
                status = os.stat(path)
                yield path, os.path.realpath(path) if os.path.islink(path) else "", status.st_size, status.st_mtime_ns
