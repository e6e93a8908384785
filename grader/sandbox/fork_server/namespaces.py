"""Namespaces: a file system that holds only what student code may see, its own process ids, and no network."""

import os
import sys

from . import linux

assert sys.platform == "linux"

_NAMESPACES = 0x10000000 | 0x20000 | 0x20000000 | 0x40000000 | 0x8000000  # user, mount, PID, network, IPC
_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_EXEC = 1, 2, 4, 8
_REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 32, 4096, 16384, 1 << 18
_DETACH = 2
_STUDENT = 1000


def enter(control: int) -> None:
    """Enter new namespaces and fork. Return only in the child, whose end makes the kernel kill all others in them."""
    maps = {"setgroups": "deny", "uid_map": f"{_STUDENT} {os.geteuid()} 1", "gid_map": f"{_STUDENT} {os.getegid()} 1"}
    linux.call("unshare", _NAMESPACES)
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "wb") as file:
            file.write(text.encode())
    if pid := os.fork():
        os.close(control)
        os.waitpid(pid, 0)
        os._exit(0)
    linux.prctl(linux.SET_PDEATHSIG, 9)


def _mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    linux.call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), flags, options.encode())


def change_root(shown: list[tuple[str, bool]], links: dict[str, str], scratch: str, capacity: int) -> None:
    """Replace the root file system by a read-only one that has only what `shown` allows, and a writable `scratch`.

    `shown` lists paths, outer ones first, and whether each is visible or covered up.
    """
    root = scratch  # An empty folder, which serves as the mount point.
    _mount("", "/", "", _RECURSIVE | _PRIVATE)
    _mount("tmpfs", root, "tmpfs", _NO_SUID, "mode=755")
    for path, visible in shown:
        target = root + path
        _make_mount_point(target, like=path)
        if visible or not os.path.isdir(path):
            _mount(path if visible else "/dev/null", target, "", _BIND | _RECURSIVE)
        else:
            _mount("tmpfs", target, "tmpfs", _NO_SUID, "mode=755")
    streams = {f"/dev/{name}": f"/proc/self/fd/{number}" for number, name in enumerate(("stdin", "stdout", "stderr"))}
    for path, destination in (links | streams | {"/dev/fd": "/proc/self/fd", "/dev/shm": scratch}).items():
        if not os.path.lexists(root + path):
            os.makedirs(os.path.dirname(root + path), exist_ok=True)
            os.symlink(destination, root + path)
    os.makedirs(root + scratch, exist_ok=True)
    os.makedirs(f"{root}/tmp", exist_ok=True)
    os.mkdir(f"{root}/proc")
    _make_read_only(root)
    _mount("proc", f"{root}/proc", "proc", _READ_ONLY | _NO_SUID | _NO_DEVICES | _NO_EXEC, _proc_options())
    temporary = _mount_scratch(root + scratch, capacity)
    os.chdir(root)
    linux.syscall("pivot_root", b".", b".")
    linux.call("umount2", b".", _DETACH)
    os.chdir("/")
    _mount_tmp(temporary)


def _make_mount_point(target: str, like: str) -> None:
    """Create `target` as an empty folder or file, whichever `like` is, unless it exists."""
    if os.path.lexists(target):
        return
    if os.path.isdir(like):
        os.makedirs(target)
    else:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.close(os.open(target, os.O_CREAT))


def _mount_scratch(target: str, capacity: int) -> int:
    """Mount a tmpfs of `capacity` bytes for the scratch folder and /tmp. Return a descriptor of the folder for /tmp."""
    options = f"mode=700,size={capacity},nr_inodes={capacity // 4096}"
    _mount("tmpfs", target, "tmpfs", _NO_SUID | _NO_DEVICES, options)
    os.mkdir(f"{target}/scratch", 0o700)
    os.mkdir(f"{target}/tmp", 0o700)
    temporary = os.open(f"{target}/tmp", linux.O_PATH)
    _mount(f"{target}/scratch", target, "", _BIND)
    return temporary


def _mount_tmp(temporary: int) -> None:
    """Mount the folder `temporary` on /tmp. What was visible there stays as mounts, which code cannot remove."""
    inherited = {
        name: os.open(f"/tmp/{name}", linux.O_PATH) for name in os.listdir("/tmp") if os.path.exists(f"/tmp/{name}")
    }
    _mount(f"/proc/self/fd/{temporary}", "/tmp", "", _BIND)
    os.close(temporary)
    for name, descriptor in inherited.items():
        source = f"/proc/self/fd/{descriptor}"
        _make_mount_point(f"/tmp/{name}", like=source)
        _mount(source, f"/tmp/{name}", "", _BIND | _RECURSIVE)
        os.close(descriptor)


def _proc_options() -> str:
    """Return the mount option that hides all but the processes in /proc, if the kernel has it."""
    major, minor = os.uname().release.split(".")[:2]
    return "subset=pid" if (int(major), int(minor.partition("-")[0])) >= (5, 8) else ""


def _make_read_only(root: str) -> None:
    """Remount every mount at or below `root` as read-only."""
    with open("/proc/self/mountinfo", "rb") as file:
        points = [os.fsdecode(line.split()[4].decode("unicode_escape").encode("latin-1")) for line in file]
    for point in points:
        if f"{point}/".startswith(f"{root}/") and os.path.exists(point):
            # A mount from outside keeps these flags. Leaving out those about access times keeps them too.
            inherited = os.statvfs(point).f_flag & (_NO_DEVICES | _NO_EXEC)
            _mount("", point, "", _REMOUNT | _BIND | _READ_ONLY | _NO_SUID | inherited)
