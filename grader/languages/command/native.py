"""The tools that look into a compiled program, in the sandbox: libraries to preload into it, and `addr2line`."""

import shutil
import sys
import threading
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from grader.languages.command import faults
from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.sandbox import Launch, Sandbox, Slot

_LIMITS = Limits(time=60, memory=2 * 2**30)
_ELF = b"\x7fELF"
_ELF_CLASS = slice(4, 5)  # 32 or 64 bits
_ELF_64 = b"\x02"
_ELF_TYPE = slice(16, 18)
_EXECUTABLE = (2).to_bytes(2, sys.byteorder)  # at a fixed address; any other has the type of a library
_built_libraries: dict[str, bytes] = {}
_lock = threading.Lock()


class CodeAddress(NamedTuple):
    binary: str
    offset: str  # in hexadecimal


Stack = tuple[CodeAddress, ...]  # the innermost first


def binaries(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the ELF files among `files`."""
    return {name: data for name, data in files.items() if data.startswith(_ELF)}


def is_static(binary: bytes) -> bool:
    """Return whether an ELF file has its own copy of the C library. A dynamic one names its loader near its start."""
    return b"GLIBC_TUNABLES" in binary and b"/ld-" not in binary[:4096]


def is_program(binary: bytes) -> bool:
    """Return whether an ELF file is a program, and neither an object file nor a library."""
    return binary[_ELF_TYPE] == _EXECUTABLE or b"/ld-" in binary[:4096] or is_static(binary)


def is_preloadable(program: bytes) -> bool:
    """Return whether a program is started by glibc's 64-bit loader, so that LD_PRELOAD applies to it."""
    return program[_ELF_CLASS] == _ELF_64 and b"/ld-linux" in program[:4096]


def stage_library(name: str, programs: Iterable[bytes], sandbox: Sandbox, slot: Slot) -> Path | None:
    """Stage the library built from NAME.c, and return its path. None unless it builds and fits all `programs`."""
    with _lock:
        if name not in _built_libraries:
            _built_libraries[name] = _build_library(name, slot)
    library = _built_libraries[name]
    if not library or any(each[_ELF_CLASS] != library[_ELF_CLASS] or b"/ld-musl" in each for each in programs):
        return None
    sandbox.add_staged({f"{name}.so": library})
    return sandbox.stage / f"{name}.so"


def _build_library(name: str, slot: Slot) -> bytes:
    """Compile NAME.c of this package to a shared library in the sandbox. Return b"" if that is not possible."""
    compiler = next(filter(shutil.which, ("cc", "gcc", "clang")), None)
    if not compiler or sys.platform != "linux":
        return b""
    source = {"source.c": Path(__file__).with_name(f"{name}.c").read_bytes()}
    command = f"{compiler} -w -shared -fPIC -pthread -Wl,-z,defs -o library source.c -ldl"
    with slot.start(Launch(("sh", "-c", command), stdin="", reserves_addresses=True), _LIMITS, source) as process:
        process.wait()
    return slot.read_file("library", _LIMITS.disk) or b""


def resolve(slot: Slot, files: Mapping[str, bytes], stack: Stack) -> list[faults.SourceLine]:
    """Return the source lines of a stack's addresses, the innermost first. `slot` must be free."""
    places = []
    for binary, addresses in groupby(stack, key=lambda address: address.binary):
        if files.get(binary, b"").startswith(_ELF):
            places += _addr2line(slot, files[binary], tuple(address.offset for address in addresses))
    return places


@lru_cache(maxsize=16)  # Most cases of a program end at the same few places.
def _addr2line(slot: Slot, binary: bytes, offsets: tuple[str, ...]) -> list[faults.SourceLine]:
    """Run `addr2line` in the sandbox, and return the source lines of these offsets in a binary."""
    launch = Launch(("addr2line", "--functions", "--inlines", "--demangle", "--exe", "binary", *offsets), stdin="")
    with slot.start(launch, _LIMITS, {"binary": binary}) as process:
        if process.wait().exceeded:
            raise GraderError("`addr2line` passed its limits while it looked for the code that ended the program.")
        return faults.parse_addr2line(process.read_output()[0].decode(errors="replace"))
