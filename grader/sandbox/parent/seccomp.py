"""The system-call filter. It refuses what neither Landlock nor a namespace covers, and allows the rest.

It is installed once, in the warm parent, and every child inherits it. Calls that need a count or a look at their
target are put to the grader; see `sandbox.gate`.
"""

import ctypes
import errno
import os

from . import linux
from .numbers import number_of

ALLOW, ASK, _KILL, _ERROR = 0x7FFF0000, 0x7FC00000, 0x80000000, 0x00050000
_LOAD, _EQUAL, _AT_LEAST, _AND, _RETURN = 0x20, 0x15, 0x35, 0x54, 0x06
_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_NEW_NAMESPACES = 0x7E020000
_SPEC_ALLOW, _NEW_LISTENER = 4, 8

_REFUSED = """ptrace process_vm_readv process_vm_writev kcmp mount umount2 pivot_root chroot unshare setns bpf
    perf_event_open userfaultfd keyctl add_key request_key shmget shmat shmctl semget semop semtimedop semctl msgget
    msgsnd msgrcv msgctl mq_open mq_unlink inotify_add_watch fanotify_init name_to_handle_at open_by_handle_at
    ioprio_set sched_setscheduler sched_setparam sched_setattr migrate_pages move_pages syslog quotactl seccomp"""
# The filter cannot see paths, and refusing these would break an honest `shutil.copy`. They succeed and do nothing.
_IGNORED = """chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat utimensat setxattr
    lsetxattr fsetxattr removexattr lremovexattr fremovexattr setpriority sched_setaffinity sync syncfs"""
# All calls from `_FIRST_NEW` on, io_uring among them, are said not to exist, which C libraries cope with. Except:
_FIRST_NEW, _NEW_BUT_HARMLESS = 424, "pidfd_send_signal close_range faccessat2 epoll_pwait2 landlock_restrict_self"
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX. Others can change a file that is only open for reading.
_HARMLESS_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# F_SETOWN and F_SETOWN_EX send signals, F_SETLEASE holds up other readers, F_SETPIPE_SZ takes kernel memory.
_REFUSED_FCNTLS = (8, 15, 1024, 1031)

Code = list[tuple[int, int, int, int]]


def _give(action: int) -> Code:
    return [(_RETURN, 0, 0, action)]


def _fail(number: int) -> Code:
    return _give(_ERROR | number)


def _if(argument: int, values: tuple[int, ...], then: Code, otherwise: Code, mask: int = 0xFFFFFFFF) -> Code:
    """`then` if the low half of an argument, masked, is one of `values`."""
    tests = [(_EQUAL, len(values) - 1 - index + len(otherwise), 0, value) for index, value in enumerate(values)]
    return [(_LOAD, 0, 0, 16 + 8 * argument), (_AND, 0, 0, mask), *tests, *otherwise, *then]


def _rules(forks: int, signals: int, guards_truncation: bool) -> dict[str, Code]:
    allow, refuse = _give(ALLOW), _fail(errno.EPERM)
    rules = dict.fromkeys(_REFUSED.split(), refuse) | dict.fromkeys(_IGNORED.split(), _fail(0))
    rules |= dict.fromkeys(_NEW_BUT_HARMLESS.split(), allow) | dict.fromkeys(("fork", "vfork"), _give(forks))
    rules |= dict.fromkeys(("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"), _give(signals))
    rules |= {
        "clone": _if(0, (0,), _give(forks), refuse, mask=_NEW_NAMESPACES),
        "socket": _fail(errno.ENETDOWN),
        # A pair of AF_UNIX streams reaches nobody else. A datagram socket could send to any path.
        "socketpair": _if(0, (1,), _if(1, (1,), allow, refuse, mask=0xF), refuse),
        "ioctl": _if(1, _HARMLESS_IOCTLS, allow, _fail(errno.ENOTTY)),
        "fcntl": _if(1, _REFUSED_FCNTLS, refuse, allow),
        "prlimit64": _if(0, (0,), allow, refuse),
        "prctl": _if(0, (4,), refuse, allow),  # PR_SET_DUMPABLE would hide a process's files from the grader.
        "memfd_create": _fail(errno.ENOSYS),  # Memory that no limit sees.
        "fallocate": _fail(errno.EOPNOTSUPP),  # Disk that no limit sees.
    }
    if guards_truncation:
        mask = os.O_ACCMODE | os.O_TRUNC
        for name, flags in (("open", 1), ("openat", 2)):
            rules[name] = _if(flags, (os.O_RDONLY | os.O_TRUNC, mask), _fail(errno.EACCES), allow, mask)
        rules["truncate"] = _fail(errno.EACCES)
    return rules


def install(forks: int, signals: int, guards_truncation: bool) -> int:
    """`forks` and `signals` are `ALLOW` or `ASK`. Returns the descriptor on which the asking happens, if any does."""
    machine = os.uname().machine
    if machine not in _ARCHITECTURES or ctypes.sizeof(ctypes.c_long) != 8:
        raise OSError(f"there is no system-call filter for {machine}")
    code = [(_LOAD, 0, 0, 4), (_EQUAL, 1, 0, _ARCHITECTURES[machine]), *_give(_KILL), (_LOAD, 0, 0, 0)]
    for name, action in _rules(forks, signals, guards_truncation).items():
        if (number := number_of(name)) is not None:
            code += [(_EQUAL, 0, len(action), number), *action]
    code += [(_AT_LEAST, 0, 1, _FIRST_NEW), *_fail(errno.ENOSYS), *_give(ALLOW)]
    packed = b"".join([(op | yes << 16 | no << 24 | value << 32).to_bytes(8, "little") for op, yes, no, value in code])
    buffer = ctypes.create_string_buffer(packed)
    flags = _SPEC_ALLOW | (_NEW_LISTENER if ASK in (forks, signals) else 0)
    return linux.syscall("seccomp", 1, flags, linux.words(len(code), ctypes.addressof(buffer)))
