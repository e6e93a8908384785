"""What /proc says of a task. Each function gives an empty answer for a task that is gone."""

_EXITING = 0x4  # PF_EXITING


def read(task: int | str, name: str) -> bytes:
    try:
        with open(f"/proc/{task}/{name}", "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def stat(task: int | str) -> list[bytes]:
    """Return the fields of a task's `stat` file from the third on; see proc_pid_stat(5)."""
    return read(task, "stat").rpartition(b") ")[2].split()


def field(task: int | str, name: str, key: bytes) -> bytes:
    """Return the first word after `key` in a task's /proc file `name`, such as `status`."""
    words = read(task, name).partition(b"\n" + key + b":")[2].split(maxsplit=1)
    return words[0] if words else b""


def is_alive(task: int) -> bool:
    fields = stat(task)
    return bool(fields) and not int(fields[6]) & _EXITING


def shared_memory(task: int | str) -> list[tuple[int, int, int]]:
    """Return the address, inode and end offset of each shared mapping of a task that no named file backs."""
    maps = read(task, "maps")
    if b" (deleted)" not in maps and b"[anon_shmem" not in maps:
        return []
    mappings = []
    for line in maps.splitlines():
        if line.endswith(b" (deleted)") or b"[anon_shmem" in line:
            addresses, permissions, offset, _, inode = line.split()[:5]
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            if permissions.endswith(b"s"):
                mappings.append((start, int(inode), int(offset, 16) + end - start))
    return mappings
