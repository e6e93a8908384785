"""The system calls that Python does not offer."""

import ctypes
import os

from .numbers import number_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long
SET_PDEATHSIG, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS = 1, 36, 38


def call(function: str, *args: int | bytes | None) -> int:
    result: int = getattr(_libc, function)(*[ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args])
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def syscall(name: str, *args: int | bytes | None) -> int:
    try:
        return call("syscall", number_of(name), *args)
    except OSError as error:
        raise OSError(error.errno, f"{name}: {os.strerror(error.errno or 0)}") from None


def prepared(name: str, *args: int) -> "Callable[[], None]":
    """A system call that leaves a child as little as possible to do."""
    function, converted = _libc.syscall, [ctypes.c_long(arg or 0) for arg in (number_of(name), *args)]

    def make() -> None:
        if function(*converted):
            raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")

    return make


def words(*values: int) -> bytes:
    """A C structure of 64-bit fields."""
    return b"".join([value.to_bytes(8, "little") for value in values])


def drop_capabilities() -> None:
    syscall("capset", words(0x20080522), bytes(24))


def kill(pid: int) -> None:
    try:
        os.kill(pid, 9)
    except OSError:  # The filter may put `kill` to a grader that has died. Children cannot open what this needs.
        folder = os.open(f"/proc/{pid}", os.O_RDONLY)
        try:
            syscall("pidfd_send_signal", folder, 9, None, 0)
        finally:
            os.close(folder)


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def kill_children() -> None:
    me = os.readlink("/proc/self").encode()
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                if file.read().rpartition(b") ")[2].split()[1:2] == [me]:
                    kill(int(name))
        except OSError:
            continue
