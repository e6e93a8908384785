"""The system calls that Python does not offer."""

import ctypes
import os
import sys

from . import proc, syscalls

assert sys.platform == "linux"

libc = ctypes.CDLL(None, use_errno=True)
libc.syscall.restype = ctypes.c_long
SET_PDEATHSIG, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS = 1, 36, 38
CURRENT_PERSONALITY, NO_RANDOM_ADDRESSES = 0xFFFFFFFF, 0x40000
O_PATH = 0o10000000  # Some builds of Python lack `os.O_PATH`.


def call(function: str, *args: int | bytes | None) -> int:
    """Call a function of the C library, and raise `OSError` if it fails."""
    result: int = getattr(libc, function)(*[ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args])
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def syscall(name: str, *args: int | bytes | None) -> int:
    """Make the system call of this name, and raise `OSError` if it fails."""
    try:
        return call("syscall", syscalls.number_of(name), *args)
    except OSError as error:
        raise OSError(error.errno, f"{name}: {os.strerror(error.errno or 0)}") from None


def words(*values: int) -> bytes:
    """Pack integers as a C structure of 64-bit fields."""
    return b"".join([value.to_bytes(8, "little") for value in values])


def signal_descriptor(number: int) -> int:
    """Return a signalfd(2) descriptor that becomes readable when the blocked signal `number` arrives."""
    return call("signalfd", -1, words(1 << number - 1).ljust(128, b"\0"), os.O_CLOEXEC)


def drop_capabilities() -> None:
    syscall("capset", words(0x20080522), bytes(24))


def personality(value: int) -> int:
    """Set this thread's personality, and return the one before. Docker refuses most values, which is no error."""
    return max(0, int(libc.personality(ctypes.c_ulong(value))))


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def kill_children() -> None:
    """Send SIGKILL to each direct child of this process."""
    me = os.readlink("/proc/self").encode()
    for name in filter(str.isdigit, os.listdir("/proc")):
        if proc.stat(name)[1:2] == [me]:
            os.kill(int(name), 9)
