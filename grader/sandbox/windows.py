"""A Windows Job Object: it caps a process tree's memory, and ends the tree even if the grader is killed."""

import ctypes
import struct
import sys
import time

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p
_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_LIMIT_JOB_MEMORY, _DIE_ON_UNHANDLED_EXCEPTION, _KILL_ON_JOB_CLOSE = 0x200, 0x400, 0x2000
_SET_QUOTA_AND_TERMINATE = 0x101


class JobObject:
    def __init__(self, pid: int, memory: int) -> None:
        self._handle = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
        flags = _LIMIT_JOB_MEMORY | _DIE_ON_UNHANDLED_EXCEPTION | _KILL_ON_JOB_CLOSE
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: basic limits, I/O counters, memory limits and peaks.
        limits = struct.pack("qqINNINII6Q4N", 0, 0, flags, *[0] * 12, 0, min(memory, sys.maxsize), 0, 0)
        if not _kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, limits, len(limits)):
            raise ctypes.WinError(ctypes.get_last_error())
        process = ctypes.c_void_p(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        _kernel.AssignProcessToJobObject(self._handle, process)  # Fails if it has ended already.
        _kernel.CloseHandle(process)

    def end(self) -> None:
        """Kill the tree and wait until it is gone, as its files cannot be removed before."""
        _kernel.TerminateJobObject(self._handle, 1)
        accounts = ctypes.create_string_buffer(48)  # JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
        for _ in range(500):
            _kernel.QueryInformationJobObject(self._handle, _ACCOUNTING, accounts, len(accounts), None)
            if not struct.unpack_from("I", accounts, 40)[0]:  # ActiveProcesses
                break
            time.sleep(0.01)
        _kernel.CloseHandle(self._handle)
