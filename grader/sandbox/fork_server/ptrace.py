"""ptrace(2): attaching to a process, and reading or changing the system call at which it has stopped."""

import ctypes
import os
import sys

from . import linux

assert sys.platform == "linux"

_CONTINUE, _SYSCALL, _GET_EVENT_MESSAGE = 7, 24, 0x4201
_GET_REGISTERS, _SET_REGISTERS, _SEIZE, _LISTEN = 0x4204, 0x4205, 0x4206, 0x4208
# TRACESYSGOOD, TRACEFORK, TRACEVFORK, TRACECLONE, TRACESECCOMP and EXITKILL.
_OPTIONS = 0x1 | 0x2 | 0x4 | 0x8 | 0x80 | 0x100000
_GENERAL_REGISTERS, _ARM_CALL_NUMBER = 1, 0x404

EVENT_SECCOMP, EVENT_STOP = 7, 128
CALL_RETURNED = 0x85  # SIGTRAP, with the bit that TRACESYSGOOD sets
ALL_TASKS = 0x40000000  # __WALL

# Positions in `struct user_regs_struct`.
_ON_ARM = os.uname().machine == "aarch64"
if _ON_ARM:
    _COUNT, _NUMBER, _RESULT, _STACK, _ARGUMENTS = 34, 8, 0, 31, (0, 1, 2, 3)
else:
    _COUNT, _NUMBER, _RESULT, _STACK, _ARGUMENTS = 27, 15, 10, 19, (14, 13, 12, 7)


def seize(pid: int) -> None:
    """Trace a process and all that it starts. They are killed if this process ends."""
    linux.call("ptrace", _SEIZE, pid, 0, _OPTIONS)


def resume(task: int, signal: int = 0) -> None:
    linux.call("ptrace", _CONTINUE, task, 0, signal)


def resume_until_return(task: int) -> None:
    """Let the current system call run, and stop the task again when it returns."""
    linux.call("ptrace", _SYSCALL, task, 0, 0)


def leave_stopped(task: int) -> None:
    """Leave a task as SIGSTOP would, until it gets SIGCONT."""
    linux.call("ptrace", _LISTEN, task, 0, 0)


def event_message(task: int) -> int:
    """Return the data of the event at which a task has stopped, such as the reason that the filter gave."""
    message = ctypes.c_ulong()
    linux.call("ptrace", _GET_EVENT_MESSAGE, task, 0, ctypes.addressof(message))
    return message.value


class StoppedCall:
    """The system call at which a task has stopped."""

    def __init__(self, task: int) -> None:
        self.task = task
        self._registers = (ctypes.c_long * _COUNT)()
        self._transfer(_GET_REGISTERS, _GENERAL_REGISTERS, self._registers)
        self.number: int = self._registers[_NUMBER]
        self.result: int = self._registers[_RESULT]
        self.stack_pointer: int = self._registers[_STACK]

    def argument(self, index: int) -> int:
        return int(self._registers[_ARGUMENTS[index]])

    def int_argument(self, index: int) -> int:
        """Return an argument of C's type `int`, of which the kernel reads only the low half."""
        return ctypes.c_int(self.argument(index)).value

    def set_argument(self, index: int, value: int) -> None:
        self._registers[_ARGUMENTS[index]] = value
        self._transfer(_SET_REGISTERS, _GENERAL_REGISTERS, self._registers)

    def skip(self, error: int) -> None:
        """Make the call do nothing, and fail with the errno `error`, or succeed if that is 0."""
        if _ON_ARM:
            self._transfer(_SET_REGISTERS, _ARM_CALL_NUMBER, ctypes.c_int(-1))
        else:
            self._registers[_NUMBER] = -1
        self._registers[_RESULT] = -error
        self._transfer(_SET_REGISTERS, _GENERAL_REGISTERS, self._registers)

    def read(self, address: int, length: int) -> bytes:
        """Return up to `length` bytes of the task's memory."""
        with open(f"/proc/{self.task}/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), length, address)

    def write(self, address: int, data: bytes) -> None:
        with open(f"/proc/{self.task}/mem", "r+b", buffering=0) as memory:
            os.pwrite(memory.fileno(), data, address)

    def _transfer(self, request: int, register_set: int, data: "ctypes.Array[ctypes.c_long] | ctypes.c_int") -> None:
        """Copy one of the task's register sets to or from `data`, as `request` says."""
        vector = (ctypes.c_size_t * 2)(ctypes.addressof(data), ctypes.sizeof(data))
        linux.call("ptrace", request, self.task, register_set, ctypes.addressof(vector))
