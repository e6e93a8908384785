"""The tracer: a process outside the sandbox that follows the fork server and all that it starts.

It keeps the limit on processes, and handles the few system calls that the filter cannot decide alone. It uses ptrace
because a call that waits for a tracer cannot be interrupted. One that waits for a seccomp notification fails with
EINTR when a signal arrives, and shells do not try a fork again.
"""

import _signal  # type: ignore[import-not-found]
import errno
import os
import sys

from . import linux, messages, metadata, proc, ptrace, seccomp

assert sys.platform == "linux"

_MAX_ZOMBIES = 1000
_RED_ZONE = 128  # bytes below the stack pointer that a function may be using


def start(control: int, launch_file: int, reports: int, scratch: str, checks_signals: bool) -> bool:
    """Fork, and trace the child until it ends. Return only in the child, with whether the machine allows ptrace."""
    answer, answering = os.pipe()
    pid = os.fork()
    if not pid:
        os.close(reports)
        os.close(answering)
        traced = os.read(answer, 1) == b"y"
        os.close(answer)
        linux.prctl(linux.SET_PDEATHSIG, _signal.SIGKILL)
        return traced
    try:
        os.close(control)
        try:
            ptrace.seize(pid)
        except OSError:
            os.close(answering)
        else:
            os.write(answering, b"y")
        linux.drop_capabilities()
        Tracer(launch_file, reports, scratch, checks_signals).follow(pid)
    finally:
        os._exit(0)


class Tracer:
    def __init__(self, launch_file: int, reports: int, scratch: str, checks_signals: bool) -> None:
        self._launch_file = launch_file
        self._reports = reports
        self._scratch = scratch
        self._checks_signals = checks_signals
        self._server_pid = 0  # the fork server, known from its first fork
        self._begin_case(max_tasks=sys.maxsize)

    def _begin_case(self, max_tasks: int) -> None:
        """Reset the counts when the fork server forks a new case."""
        self._max_tasks = max_tasks
        self._tasks: set[int] = set()
        self._ended: set[int] = set()
        self._returning: dict[int, tuple[int, int]] = {}  # by task: why its call was stopped, and its second argument
        self._hit_process_limit = False
        self._kill_was_sent = False

    def follow(self, child: int) -> None:
        """Handle every stop, until `child` ends."""
        while True:
            event = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT | ptrace.ALL_TASKS)
            assert event
            task = event.si_pid
            if event.si_code == os.CLD_TRAPPED:
                try:
                    if stop := os.waitid(os.P_PID, task, os.WSTOPPED | os.WNOHANG | ptrace.ALL_TASKS):
                        self._on_stop(task, stop.si_status & 0xFF, stop.si_status >> 8)
                except (ChildProcessError, ProcessLookupError, FileNotFoundError):  # It has been killed meanwhile.
                    pass
            elif task == child:
                return
            else:
                self._on_exit(task, was_killed=(event.si_code, event.si_status) == (os.CLD_KILLED, _signal.SIGKILL))
                os.waitpid(task, ptrace.ALL_TASKS)  # Only now does its parent hear, so the report comes first.

    def _report(self, *words: object) -> None:
        """Send the grader these words as one datagram."""
        os.write(self._reports, " ".join(map(str, words)).encode())

    def _on_stop(self, task: int, signal: int, event: int) -> None:
        """Dispatch a task's ptrace stop: a filtered call, a new task, the return of a call, or a signal."""
        if event == ptrace.EVENT_SECCOMP:
            self._on_call(task, ptrace.event_message(task))
        elif event == ptrace.EVENT_STOP and signal != _signal.SIGTRAP:
            ptrace.leave_stopped(task)
        elif event == ptrace.EVENT_STOP:
            self._admit(task)
        elif event:  # A fork has succeeded. The new task stops by itself.
            ptrace.resume(task)
        elif signal == ptrace.CALL_RETURNED:
            self._on_return(ptrace.StoppedCall(task))
        elif task == self._server_pid:
            # The kernel shields a namespace's first process from SIGSTOP only while it is not traced.
            ptrace.resume(task)
        else:
            ptrace.resume(task, signal)

    def _on_exit(self, task: int, was_killed: bool) -> None:
        """Stop counting a task, and report it if it got a SIGKILL that did not come from inside the sandbox."""
        self._tasks.discard(task)
        self._returning.pop(task, None)
        self._ended.add(task)
        if was_killed and not self._kill_was_sent:
            self._kill_was_sent = True
            self._report(messages.KILLED)

    def _admit(self, task: int) -> None:
        """Count a new task, which is born stopped, and resume it unless the case is past its process limit."""
        if task != self._server_pid:
            self._tasks.add(task)
        if not self._hit_process_limit and self._is_past_limit():
            self._hit_process_limit = True
            self._report(messages.PROCESS_LIMIT_HIT)
        if not self._hit_process_limit:
            ptrace.resume(task)

    def _is_past_limit(self) -> bool:
        """Return whether the case has too many living tasks, or too many zombies."""
        if len(self._tasks) > self._max_tasks:  # Some may have ended, and not yet have been reported.
            self._tasks = set(filter(proc.is_alive, self._tasks))
        if len(self._ended) > 2 * _MAX_ZOMBIES:  # Until it is waited for, each still takes up a process id.
            self._ended = {task for task in self._ended if proc.stat(task)[:1] == [b"Z"]}
            if len(self._ended) > _MAX_ZOMBIES:
                return True
        return len(self._tasks) > self._max_tasks

    def _on_call(self, task: int, reason: int) -> None:
        """Handle a system call that the filter stopped for `reason`, and resume the task."""
        if reason == seccomp.FORK and self._server_pid in (0, task):
            self._server_pid = task
            self._begin_case(messages.read_max_tasks(self._launch_file))
        elif task == self._server_pid:
            self._kill_was_sent |= reason == seccomp.SIGNAL
        elif reason == seccomp.SIGNAL:
            self._on_signal(ptrace.StoppedCall(task))
        elif reason == seccomp.METADATA:
            self._on_metadata(ptrace.StoppedCall(task))
        else:
            self._run_until_return(ptrace.StoppedCall(task), reason)
            return
        ptrace.resume(task)

    def _on_signal(self, call: ptrace.StoppedCall) -> None:
        """Note whether a call sends SIGKILL. Where Landlock cannot, block a signal to a process outside the case."""
        self._kill_was_sent |= _signal.SIGKILL in (call.int_argument(1), call.int_argument(2))
        target = call.int_argument(0)
        if not self._checks_signals or self._belongs_to_case(target):
            return
        state = proc.stat(abs(target))[:1]
        if not state:
            call.skip(errno.ESRCH)
        elif state == [b"Z"]:  # It is no longer traced, and no signal affects it.
            call.skip(0)
        else:
            call.skip(errno.EPERM)

    def _belongs_to_case(self, target: int) -> bool:
        """Return whether the target of a `kill` is only the case's own processes.

        0 is the sender's own process group, -1 is every process, and any other number below 0 is a group.
        """
        if target == 0:
            return True
        if target > 0:
            return target != self._server_pid and proc.field(target, "status", b"TracerPid") == b"%d" % os.getpid()
        groups = [proc.stat(task)[2:3] for task in self._tasks]
        return target != -1 and (self._belongs_to_case(-target) or [b"%d" % -target] in groups)

    def _on_metadata(self, call: ptrace.StoppedCall) -> None:
        """Change a file's mode or times for the task, and skip its own call."""
        try:
            metadata.change(call, self._scratch)
        except OSError as error:
            call.skip(error.errno or errno.EPERM)
        else:
            call.skip(0)

    def _run_until_return(self, call: ptrace.StoppedCall, reason: int) -> None:
        """Let a call run, and stop it again on its return, for `_on_return`."""
        self._returning[call.task] = reason, call.argument(1)
        if reason == seccomp.TEMPORARY_FILE:
            self._redirect_to_scratch(call)
        ptrace.resume_until_return(call.task)

    def _redirect_to_scratch(self, call: ptrace.StoppedCall) -> None:
        """Make a call that opens an unnamed file in /tmp open it in the scratch folder instead.

        C's `tmpfile` ignores TMPDIR. Landlock still checks the call, so this gives no new right.
        """
        path = os.fsencode(self._scratch) + b"\0"
        address = call.stack_pointer - _RED_ZONE - len(path)
        try:
            if call.read(call.argument(1), 5) == b"/tmp\0":
                call.write(address, path)
                call.set_argument(1, address)
        except OSError:  # A bad address, which the call itself reports.
            pass

    def _on_return(self, call: ptrace.StoppedCall) -> None:
        """Report a failed fork or a new shared mapping, or restore a redirected argument. Then resume the task."""
        reason, second_argument = self._returning.pop(call.task)
        if reason == seccomp.FORK and -call.result in (errno.EAGAIN, errno.ENOMEM):
            self._report(messages.FORK_FAILED)
        elif reason == seccomp.TEMPORARY_FILE:
            call.set_argument(1, second_argument)
        elif reason == seccomp.SHARED_MEMORY:
            for start, inode, _ in proc.shared_memory(call.task):
                if start == call.result:
                    self._report(messages.SHARED_MAPPING, inode, second_argument)
        ptrace.resume(call.task)
