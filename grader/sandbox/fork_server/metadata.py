"""Changes a file's mode or times on behalf of confined code.

Landlock does not cover these calls, and seccomp cannot see their paths. So the tracer makes the change itself, and
only to a file that it has opened and found to be in the scratch folder.
"""

import errno
import os
import sys

from . import linux, ptrace, syscalls

assert sys.platform == "linux"

CALLS = ("chmod", "fchmod", "fchmodat", "fchmodat2", "utimensat")
_WORKING_FOLDER, _NO_FOLLOW = -100, 0x100  # AT_FDCWD and AT_SYMLINK_NOFOLLOW
_MAX_PATH, _TIMESPEC_PAIR_SIZE = 4096, 32
_PERMISSIONS = 0o1777  # Without set-user-ID and set-group-ID.


def change(call: ptrace.StoppedCall, scratch: str) -> None:
    """Perform a task's `chmod` or `utimensat` for it. Raise `OSError` with the errno that the call should fail with."""
    target = _open_target(call)
    path = f"/proc/self/fd/{target}"
    try:
        if not os.readlink(path).startswith(scratch + "/"):
            raise OSError(errno.EPERM, "outside the scratch folder")
        if call.number == syscalls.number_of("utimensat"):
            times = (
                call.read(call.argument(2), _TIMESPEC_PAIR_SIZE).ljust(_TIMESPEC_PAIR_SIZE, b"\0")
                if call.argument(2)
                else None
            )
            linux.syscall("utimensat", _WORKING_FOLDER, path.encode(), times, 0)
        elif call.number in (syscalls.number_of("chmod"), syscalls.number_of("fchmod")):
            os.chmod(path, call.argument(1) & _PERMISSIONS)
        else:
            os.chmod(path, call.argument(2) & _PERMISSIONS)
    finally:
        os.close(target)


def _open_target(call: ptrace.StoppedCall) -> int:
    """Return an `O_PATH` descriptor of the file that the stopped call wants to change."""
    if call.number == syscalls.number_of("chmod"):
        return _open(call, _WORKING_FOLDER, call.argument(0), 0)
    if call.number == syscalls.number_of("fchmod"):
        return _open(call, call.int_argument(0), 0, 0)
    flags = 0 if call.number == syscalls.number_of("fchmodat") else call.argument(3)
    return _open(call, call.int_argument(0), call.argument(1), flags)


def _open(call: ptrace.StoppedCall, base: int, address: int, flags: int) -> int:
    """Open the path at `address` as the task would, from its descriptor `base`. With no path, open `base` itself."""
    task = f"/proc/{call.task}"
    start = f"{task}/cwd" if base == _WORKING_FOLDER else f"{task}/fd/{base}"
    if not address:
        return os.open(start, linux.O_PATH)
    name = os.fsdecode(call.read(address, _MAX_PATH).partition(b"\0")[0])
    if name.startswith("/proc/self/"):
        name = task + name.removeprefix("/proc/self")
    return os.open(os.path.join(start, name), linux.O_PATH | (os.O_NOFOLLOW if flags & _NO_FOLLOW else 0))
