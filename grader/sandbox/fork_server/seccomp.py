"""The system-call filter. It refuses what neither Landlock nor a namespace covers, and allows the rest.

It is installed once, in the fork server, and every child inherits it. A call that needs a count, or a look at its
target, stops for the tracer.
"""

import ctypes
import errno
import os
import sys

from . import linux, metadata, syscalls

assert sys.platform == "linux"

# Why a call stops for the tracer.
FORK, SIGNAL, SHARED_MEMORY, METADATA, TEMPORARY_FILE = range(5)

_ALLOW, _TRACE, _KILL, _ERROR = 0x7FFF0000, 0x7FF00000, 0x80000000, 0x00050000
_LOAD, _EQUAL, _AT_LEAST, _AND, _RETURN = 0x20, 0x15, 0x35, 0x54, 0x06
_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_NEW_NAMESPACES, _UNTRACED = 0x7E020000, 0x800000  # flags of `clone`
_MAP_SHARED, _TMPFILE, _RLIMIT_NPROC, _SIGKILL = 1, 0o20000000, 6, 9
_AF_UNIX, _STREAM, _SEQPACKET = 1, 1, 5
_SPEC_ALLOW = 4  # Without it, older kernels slow a filtered process down with mitigations.

_REFUSED = """ptrace process_vm_readv process_vm_writev kcmp mount umount2 pivot_root chroot unshare setns bpf
    perf_event_open userfaultfd keyctl add_key request_key shmget shmat shmctl semget semop semtimedop semctl msgget
    msgsnd msgrcv msgctl mq_open mq_unlink inotify_add_watch fanotify_init name_to_handle_at open_by_handle_at
    ioprio_set sched_setscheduler sched_setparam sched_setattr migrate_pages move_pages syslog quotactl seccomp"""
# Refusing these would break an honest `shutil.copy` or `nice`. They succeed and do nothing.
_IGNORED = "chown fchown lchown fchownat setpriority sched_setaffinity sync syncfs"
# As on a file system without extended attributes. If they seemed to work, `cp -p` would leave out its `chmod`.
_UNSUPPORTED = "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
_OLD_TIME_CALLS = ("utime", "utimes", "futimesat")
# Each call that sends a signal, and which of its arguments that is.
_SIGNAL_CALLS = {"kill": 1, "tkill": 1, "tgkill": 2, "rt_sigqueueinfo": 1, "rt_tgsigqueueinfo": 2}
# All calls from `_FIRST_NEW` on, io_uring among them, are said not to exist, which C libraries cope with. Except:
_FIRST_NEW, _NEW_BUT_HARMLESS = 424, "close_range faccessat2 epoll_pwait2 landlock_restrict_self"
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX. Others can change a file that is only open for reading.
_HARMLESS_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# TCSETS, TCSETSW and TCSETSF, then those of `termios2`. The only terminal within reach is the case's own.
_TERMINAL_IOCTLS = (0x5402, 0x5403, 0x5404, 0x802C542A, 0x402C542B, 0x402C542C, 0x402C542D)
# F_SETOWN and F_SETOWN_EX send signals, F_SETLEASE holds up other readers, F_SETPIPE_SZ takes kernel memory.
_REFUSED_FCNTLS = (8, 15, 1024, 1031)
_RULESET_CALLS = ("landlock_create_ruleset", "landlock_add_rule")
_SET_SECCOMP, _FILTER_MODE = 22, 2

Instructions = list[tuple[int, int, int, int]]


def _return(action: int) -> Instructions:
    """Return BPF code that ends the filter with `action`."""
    return [(_RETURN, 0, 0, action)]


def _fail(number: int) -> Instructions:
    """Return BPF code that makes the call fail with the errno `number`, or do nothing and succeed if that is 0."""
    return _return(_ERROR | number)


def _if_argument(
    argument: int, values: tuple[int, ...], then: Instructions, otherwise: Instructions, mask: int = 0xFFFFFFFF
) -> Instructions:
    """Return BPF code that runs `then` if an argument's masked low half is in `values`, or else `otherwise`."""
    tests = [(_EQUAL, len(values) - 1 - index + len(otherwise), 0, value) for index, value in enumerate(values)]
    return [(_LOAD, 0, 0, 16 + 8 * argument), (_AND, 0, 0, mask), *tests, *otherwise, *then]


def _rules(
    traced: bool, own_namespaces: bool, checks_signals: bool, guards_truncation: bool
) -> dict[str, Instructions]:
    """Return the BPF code for each system call that is not simply allowed, by the call's name."""
    allow, refuse, ignore = _return(_ALLOW), _fail(errno.EPERM), _fail(0)

    def trace(reason: int) -> Instructions:
        """Return BPF code that stops the call for the tracer, or allows it if there is none."""
        return _return(_TRACE | reason) if traced else allow

    rules = dict.fromkeys(_REFUSED.split(), refuse)
    rules |= dict.fromkeys(_IGNORED.split(), ignore)
    rules |= dict.fromkeys(_UNSUPPORTED.split(), _fail(errno.EOPNOTSUPP))
    rules |= dict.fromkeys((*_NEW_BUT_HARMLESS.split(), "fchmodat2"), allow)
    # With a limit of its own on processes, code could make a fork fail as if the machine had.
    set_own_limit = _if_argument(1, (_RLIMIT_NPROC,), _if_argument(2, (0,), allow, ignore), allow)
    rules |= {
        "fork": trace(FORK),
        "vfork": trace(FORK),
        "clone": _if_argument(0, (0,), trace(FORK), refuse, mask=_NEW_NAMESPACES | _UNTRACED),
        "mmap": _if_argument(3, (_MAP_SHARED,), trace(SHARED_MEMORY), allow, mask=_MAP_SHARED),
        "socket": _fail(errno.ENETDOWN),
        "connect": _fail(errno.ENETDOWN),
        # A connected pair reaches nobody else. A datagram socket could send to any path.
        "socketpair": _if_argument(
            0, (_AF_UNIX,), _if_argument(1, (_STREAM, _SEQPACKET), allow, refuse, mask=0xF), refuse
        ),
        "ioctl": _if_argument(1, _HARMLESS_IOCTLS + _TERMINAL_IOCTLS, allow, _fail(errno.ENOTTY)),
        "fcntl": _if_argument(1, _REFUSED_FCNTLS, refuse, allow),
        "prlimit64": _if_argument(0, (0,), set_own_limit, refuse),
        "setrlimit": _if_argument(0, (_RLIMIT_NPROC,), ignore, allow),
        "prctl": _if_argument(0, (4,), refuse, allow),  # PR_SET_DUMPABLE would hide a process's files from the grader.
        "memfd_create": _fail(errno.ENOSYS),  # Memory that no limit sees.
        "fallocate": _fail(errno.EOPNOTSUPP),  # Disk that no limit sees.
    }
    for name, position in _SIGNAL_CALLS.items():
        # The tracer always hears of SIGKILL, to tell a process that ended itself from one that the machine ended.
        rules[name] = trace(SIGNAL) if checks_signals else _if_argument(position, (_SIGKILL,), trace(SIGNAL), allow)
    if not own_namespaces:  # In a mount namespace, all but the scratch folder is read-only.
        rules |= dict.fromkeys(_OLD_TIME_CALLS, ignore)
        rules |= dict.fromkeys(metadata.CALLS, trace(METADATA) if traced else ignore)
        rules["openat"] = _if_argument(2, (_TMPFILE,), trace(TEMPORARY_FILE), allow, mask=_TMPFILE)
        # Landlock lets a file be opened for neither reading nor writing, which is enough to reset a terminal.
        for name, position in (("open", 1), ("openat", 2)):
            rules[name] = _if_argument(
                position, (os.O_ACCMODE,), _fail(errno.EACCES), rules.get(name, allow), os.O_ACCMODE
            )
    if guards_truncation:
        mask = os.O_ACCMODE | os.O_TRUNC
        for name, position in (("open", 1), ("openat", 2)):
            otherwise = rules.get(name, allow)
            rules[name] = _if_argument(position, (os.O_RDONLY | os.O_TRUNC, mask), _fail(errno.EACCES), otherwise, mask)
        rules["truncate"] = _fail(errno.EACCES)
    return rules


def install(
    *, traced: bool, own_namespaces: bool, checks_signals: bool, guards_truncation: bool, allows_rulesets: bool
) -> None:
    """Install the filter in this process, and so in all that it starts."""
    machine = os.uname().machine
    if machine not in _ARCHITECTURES or ctypes.sizeof(ctypes.c_long) != 8:
        raise OSError(f"there is no system-call filter for {machine}")
    rules = _rules(traced, own_namespaces, checks_signals, guards_truncation)
    if allows_rulesets:
        rules |= dict.fromkeys(_RULESET_CALLS, _return(_ALLOW))
    _load(_assemble(rules, otherwise=[(_AT_LEAST, 0, 1, _FIRST_NEW), *_fail(errno.ENOSYS), *_return(_ALLOW)]))


def refuse_rulesets() -> None:
    """Add a filter that takes back what `allows_rulesets` gave, as a Landlock ruleset is memory that no limit sees."""
    _load(_assemble(dict.fromkeys(_RULESET_CALLS, _fail(errno.ENOSYS)), otherwise=_return(_ALLOW)))


def _assemble(rules: dict[str, Instructions], otherwise: Instructions) -> Instructions:
    """Return a whole BPF program: it checks the architecture, and runs a call's rule, or `otherwise` if it has none."""
    code = [(_LOAD, 0, 0, 4), (_EQUAL, 1, 0, _ARCHITECTURES[os.uname().machine]), *_return(_KILL), (_LOAD, 0, 0, 0)]
    for name, action in rules.items():
        if (number := syscalls.number_of(name)) is not None:
            code += [(_EQUAL, 0, len(action), number), *action]
    return code + otherwise


def _load(code: Instructions) -> None:
    """Install a BPF program as a seccomp filter of this process."""
    packed = b"".join([(op | yes << 16 | no << 24 | value << 32).to_bytes(8, "little") for op, yes, no, value in code])
    buffer = ctypes.create_string_buffer(packed)  # an array of `struct sock_filter`
    program = linux.words(len(code), ctypes.addressof(buffer))
    try:
        linux.syscall("seccomp", 1, _SPEC_ALLOW, program)
    except OSError:  # gVisor, and Linux before 4.17, do not know the flag. Our own filter refuses the call.
        linux.call("prctl", _SET_SECCOMP, _FILTER_MODE, program, 0, 0)
