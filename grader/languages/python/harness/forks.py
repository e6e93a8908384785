"""Serving each case in a fork of this process. The grader's end is `ForkingProcess`."""

import _signal  # type: ignore[import-not-found]
import _thread
import gc
import os
import resource
import stat
import sys
import time

from .adjustments import GENERATORS
from .case_exit import NOTICES

assert sys.platform != "win32"

if sys.platform == "linux":
    import ctypes  # The fork server has it already.

_exit = os._exit  # Student code may replace it.
_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36
_MAX_DESCRIPTORS = 1024
_LEFTOVER_TIMEOUT = 0.2  # seconds in which the processes that a case left behind must end


def fork_for_each_case() -> bytes:
    """Fork once for each case. Return only in each fork, with the ready line that it must send to the grader.

    This process waits for the fork. If that ends by `end_case`, it forks again; otherwise it ends in the same way.
    Flush the output streams first, or every fork prints what they hold.
    """
    adopt_orphans()
    offsets = {
        number: os.lseek(number, 0, os.SEEK_CUR) for number, info in _open_files().items() if _is_named_file(info)
    }
    states = [(generator, generator.getstate()) for generator in GENERATORS]
    notices, notifier = os.pipe()
    NOTICES[:] = [notifier]
    os.set_blocking(notices, False)
    own_peak = _peak_memory(resource.RUSAGE_SELF)
    blocked = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
    gc.freeze()  # A collection in a fork would copy every page.

    case_peak = 0
    while pid := os.fork():
        status = _wait_for(pid)
        if not _case_ended_cleanly(notices):
            _exit_like(status)
        if not _end_leftover_processes():
            _exit(0)  # The sandbox ends them, and the grader starts again.
        case_peak = _peak_memory(resource.RUSAGE_CHILDREN)
        for number, offset in offsets.items():  # Its forks share them.
            os.lseek(number, offset, os.SEEK_SET)

    _prctl(_SET_PDEATHSIG, _signal.SIGKILL)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, blocked)
    for generator, state in states:  # Forking has seeded them anew.
        generator.setstate(state)
    return b'{"ready":[%d,%d]}\n' % (own_peak, case_peak)


def adopt_orphans() -> None:
    """Become a subreaper, so that all that this process starts stays below it, where it can be found."""
    _prctl(_SET_CHILD_SUBREAPER, 1)


def is_fork_safe(channel: tuple[int, ...]) -> bool:
    """Return whether a fork would be just like this process: it has no other thread, child, timer or pipe."""
    if _has_threads() or _has_children() or _signal.getsignal(_signal.SIGCHLD) == _signal.SIG_IGN:
        return False
    if any(_signal.getitimer(timer)[0] for timer in (_signal.ITIMER_REAL, _signal.ITIMER_VIRTUAL, _signal.ITIMER_PROF)):
        return False
    others = [info for number, info in _open_files().items() if number not in channel]
    return all(_is_named_file(info) or stat.S_ISCHR(info.st_mode) for info in others)


def _prctl(option: int, value: int) -> None:
    """Set an option of this process with Linux's `prctl`. On other systems, do nothing."""
    if sys.platform == "linux":
        ctypes.pythonapi.prctl(option, ctypes.c_ulong(value))


def _open_files() -> dict[int, os.stat_result]:
    """Return the status of each open file by descriptor, without the standard streams."""
    found = {}
    for number in range(3, _MAX_DESCRIPTORS):
        try:
            found[number] = os.fstat(number)
        except OSError:
            continue
    return found


def _is_named_file(info: os.stat_result) -> bool:
    """Return whether this is a regular file that still has a name, so that the grader sees any change to it."""
    return stat.S_ISREG(info.st_mode) and info.st_nlink > 0


def _has_threads() -> bool:
    try:  # This counts those of libraries too, and works where /proc cannot be read.
        return os.stat("/proc/self/task").st_nlink > 3
    except OSError:
        return _thread._count() > 0


def _has_children() -> bool:
    """Reap the children that have ended, and return whether any is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _peak_memory(whose: int) -> int:
    """Return the peak memory in bytes of `RUSAGE_SELF` or `RUSAGE_CHILDREN`."""
    return resource.getrusage(whose).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _wait_for(pid: int) -> int:
    """Wait for the child `pid`, and return its status. Orphans that end meanwhile are reaped."""
    while True:
        ended, status = os.waitpid(-1, 0)
        if ended == pid:
            return status


def _case_ended_cleanly(notices: int) -> bool:
    """Return whether the last fork wrote to the pipe `notices`, as `end_case` does."""
    try:
        return bool(os.read(notices, 4096))
    except BlockingIOError:
        return False


def _end_leftover_processes() -> bool:
    """Send SIGHUP to the processes that a case left behind, and return whether they have all ended.

    After a SIGKILL from here, the tracer could not tell one that comes from the machine.
    """
    if sys.platform == "linux" and not _has_children():
        return True
    os.killpg(0, _signal.SIGHUP)  # This process has it blocked.
    deadline = time.monotonic() + _LEFTOVER_TIMEOUT
    while _has_children():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True


def _exit_like(status: int) -> None:
    """End this process with the same exit code or signal as the wait status `status`."""
    code = os.waitstatus_to_exitcode(status)
    if code < 0:
        if -code != _signal.SIGKILL:
            _signal.signal(-code, _signal.SIG_DFL)
        _signal.pthread_sigmask(_signal.SIG_UNBLOCK, [-code])
        os.kill(os.getpid(), -code)
    _exit(code)
