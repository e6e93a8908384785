"""All that a slot's processes can write to."""

import os
import shutil
import stat

from grader.sandbox import folders
from grader.sandbox.checkpoint import Checkpoint


class Scratch:
    """The scratch folder and, in a mount namespace, the slot's own /tmp. Paths are as the grader reaches them."""

    def __init__(self, path: str, tmp: str | None = None) -> None:
        self.path = path
        self._mounts = {path: frozenset[str]()}  # for each folder, its entries that the sandbox put there for good
        if tmp:
            self._mounts[tmp] = frozenset(os.listdir(tmp))

    def empty(self) -> None:
        """Remove all that the last process left in the writable folders."""
        for folder, mounts in self._mounts.items():
            # The folder's own mode and times could carry something to the next case.
            os.chmod(folder, stat.S_IRWXU)
            folders.empty(folder, keep=mounts)
            os.utime(folder)

    def size(self, max_size: int) -> int:
        """Return the bytes in use. The count may stop once it is past `max_size`."""
        return sum(folders.total_size(folder, max_size, skip=mounts) for folder, mounts in self._mounts.items())

    def is_full(self) -> bool:
        return shutil.disk_usage(self.path).free < 2**16

    def fingerprint(self) -> object:
        """Return a value that changes when any file does, other than those of the standard streams."""
        streams = ("stdin", "stdout", "stderr")
        return [folders.fingerprint(folder, streams, skip=mounts) for folder, mounts in self._mounts.items()]

    def checkpoint(self) -> Checkpoint:
        """Save the present contents, other than `stdout` and `stderr`, so that they can be restored."""
        return Checkpoint(self._mounts | {self.path: frozenset({"stdout", "stderr"})})
