"""The fork server's main loop: it forks a child for each request, and kills all that the child started."""

import _signal  # type: ignore[import-not-found]
import _socket
import gc
import os
import resource
import select
import sys

from . import messages

assert sys.platform != "win32"

if sys.platform == "linux":
    from . import linux
    from .confinement import Confinement
    from .heap import Heap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_STACK_SIZE = 120 * 2**20  # Linux keeps this much free below the stack of a running process.
_MAX_OPEN_FILES = 1024
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def main() -> None:
    """Run the fork server. In each child, go on to confine the process, and run its command or the preloaded `main`.

    The arguments are three descriptors: the control socket, the launch file, and the socket for the tracer's reports.
    """
    control = _socket.socket(fileno=int(sys.argv[1]))
    launch_file, reports = int(sys.argv[2]), int(sys.argv[3])
    try:
        sys.path.pop()
        (environment, preload), _ = messages.receive(control)
        os.environ.clear()
        os.environ.update(environment)
        preloaded = _import_path(preload) if preload else None
        if sys.platform == "linux":
            heap = Heap()
            heap.suspend_pools()
        config, _ = messages.receive(control)
        confine_child = _set_up(config, control, launch_file, reports)
        wake = _watch_children()
        events = select.poll()
        events.register(control, select.POLLIN)
        events.register(wake, select.POLLIN)
        gc.collect()
        gc.freeze()
        if sys.platform == "linux":
            heap.fill_gaps()
        streams = _serve(control, events, wake)
    except Exception as error:
        try:
            messages.send(control, f"{type(error).__name__}: {error}")
        finally:
            os._exit(1)
    try:
        control.detach()
        if confine_child:
            confine_child()
        if config["user"]:
            os.setgroups([])
            os.setgid(config["user"])
            os.setuid(config["user"])
        if sys.platform == "linux" and config["level"] != "namespaces":  # There the kernel sees to it.
            linux.prctl(linux.SET_PDEATHSIG, _signal.SIGKILL)
        argv, in_this_process = _set_up_child(streams, launch_file, config["scratch"])
        if not in_this_process:
            os.set_inheritable(launch_file, False)
            for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
                _signal.signal(number, _signal.SIG_DFL)
            os.execvp(argv[0], argv)
        os.close(launch_file)
        if sys.platform == "linux":
            heap.resume_pools()
    except BaseException as error:
        os.pwrite(launch_file, messages.FAILED + f"{error}\0".encode(errors="replace"), 0)
        os._exit(messages.FAILED_STATUS)
    assert preloaded
    preloaded.main(list(argv))


def _set_up(
    config: "dict[str, Any]", control: _socket.socket, launch_file: int, reports: int
) -> "Callable[[], None] | None":
    """Enter the isolation level and greet the grader. Return what each child must call to confine itself."""
    os.umask(0o022)
    _set_rlimit(resource.RLIMIT_CORE, 0)
    _set_rlimit(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
    _reset_signals()
    if sys.platform == "linux":
        _set_rlimit(resource.RLIMIT_STACK, _STACK_SIZE, can_be_raised=True)
        if config["level"] != "basic":
            confinement = Confinement(config, control.fileno(), launch_file, reports)
            confinement.greet(control)
            return confinement.enter_child
        linux.prctl(linux.SET_CHILD_SUBREAPER, 1)
    os.close(reports)
    messages.send(control, {"pid": os.getpid(), "traced": False, "can_move_files": True})
    return None


def _reset_signals() -> None:
    """Restore the default signal handling. What the grader's caller ignored, as `nohup` does, must not reach a case."""
    _signal.pthread_sigmask(_signal.SIG_SETMASK, [_signal.SIGINT])  # Its handler is for the children only.
    for number in _signal.valid_signals() - {_signal.SIGPIPE, _signal.SIGXFSZ}:  # Python itself ignores those two.
        if _signal.getsignal(number) == _signal.SIG_IGN:
            _signal.signal(number, _signal.SIG_DFL)
    _signal.signal(_signal.SIGINT, _signal.default_int_handler)


def _import_path(path: str) -> "Any":
    """Import the Python file or package at `path`, and leave `sys.path` as it was."""
    folder, name = os.path.split(path)
    sys.path.append(folder)
    module = __import__(name.removesuffix(".py"))
    sys.path.pop()
    return module


def _serve(control: _socket.socket, events: "select.poll", wake: int) -> tuple[int, ...]:
    """Fork a child for each request, and report its exit. Return only in a child, with its three standard streams."""
    while True:
        streams = messages.receive_start(control)
        pid = os.fork()
        if not pid:
            _stop_watching_children()
            return streams
        for descriptor in streams:
            os.close(descriptor)
        messages.send(control, _supervise(pid, events, wake))


def _watch_children() -> int:
    """Return a descriptor that becomes readable when a child ends."""
    if sys.platform == "linux":  # A signal that is delivered would stop for the tracer, and a blocked one does not.
        _signal.pthread_sigmask(_signal.SIG_BLOCK, [_signal.SIGCHLD])
        return linux.signal_descriptor(_signal.SIGCHLD)
    wake, waker = os.pipe()
    os.set_blocking(waker, False)
    _signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    _signal.signal(_signal.SIGCHLD, lambda *_: None)
    return wake


def _stop_watching_children() -> None:
    """In a new child, undo what `_watch_children` did to the signal handling."""
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    if sys.platform != "linux":
        _signal.set_wakeup_fd(-1)
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)


def _supervise(pid: int, events: "select.poll", wake: int) -> tuple[int, float, int]:
    """Wait until the child ends, or the grader sends `KILL` or dies. Then kill all that is left.

    Return the child's exit code, and the CPU seconds and peak memory of its tree.
    """
    usages = []
    status = None
    while status is None and events.poll() == [(wake, select.POLLIN)]:
        os.read(wake, 4096)
        while status is None and (ended := os.wait4(-1, os.WNOHANG))[0]:  # Orphans too.
            usages.append(ended[2])
            if ended[0] == pid:
                status = ended[1]
    if status is None:
        os.kill(pid, _signal.SIGKILL)
        _, status, usage = os.wait4(pid, 0)
        usages.append(usage)
    usages += _kill_descendants(pid)
    cpu_seconds, peak = 0.0, 0
    for usage in usages:
        cpu_seconds += usage.ru_utime + usage.ru_stime
        peak = max(peak, usage.ru_maxrss)
    return os.waitstatus_to_exitcode(status), cpu_seconds, peak * _MAXRSS_UNIT


def _kill_descendants(group: int) -> list[resource.struct_rusage]:
    """Kill and reap every process that a child left behind, and return their resource usage.

    On Linux every orphan becomes a child of this process, so having no children means that nothing is left.
    """
    usages = []
    try:
        if sys.platform != "linux":
            os.killpg(group, _signal.SIGKILL)
        while True:
            pid, _, usage = os.wait4(-1, os.WNOHANG)
            if not pid and sys.platform == "linux":
                linux.kill_children()
                _, _, usage = os.wait4(-1, 0)
            usages.append(usage)
    except OSError:
        return usages


def _set_up_child(streams: tuple[int, ...], launch_file: int, scratch: str) -> tuple[tuple[str, ...], bool]:
    """Give this child its session, streams, folder and limits. Return its `argv`, and whether that is preloaded."""
    os.setsid()
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
    argv, preloaded, address_space, file_size = messages.read_launch(launch_file)
    os.chdir(f"{scratch}/work")
    os.closerange(3, launch_file)
    os.closerange(launch_file + 1, max(_MAX_OPEN_FILES, int(sys.argv[1]) + 1))
    _set_rlimit(resource.RLIMIT_FSIZE, file_size)
    if address_space and sys.platform == "linux":  # macOS refuses it.
        _set_rlimit(resource.RLIMIT_AS, address_space)
    return argv, preloaded


def _set_rlimit(kind: int, value: int, can_be_raised: bool = False) -> None:
    """Set a resource limit, as far as the hard limit allows. Unless it `can_be_raised`, lower the hard limit too."""
    ceiling = resource.getrlimit(kind)[1]
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(kind, (value, ceiling if can_be_raised else value))
