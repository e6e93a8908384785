"""All that a lane's processes can write to."""

import os
import shutil
import stat

from grader.sandbox import folders


class Scratch:
    """The scratch folder and, in a mount namespace, the lane's own /tmp. Paths are as the grader reaches them."""

    def __init__(self, path: str, tmp: str | None = None) -> None:
        self.path = path
        self._mounts = {path: frozenset[str]()}  # for each folder, its entries that the sandbox put there for good
        if tmp:
            self._mounts[tmp] = frozenset(os.listdir(tmp))

    def empty(self) -> None:
        for folder, mounts in self._mounts.items():
            # The folder's own mode and times could carry something to the next case.
            os.chmod(folder, stat.S_IRWXU)
            folders.empty(folder, keep=mounts)
            os.utime(folder)

    def occupied(self, most: int) -> int:
        return sum(folders.occupied(folder, most, skip=mounts) for folder, mounts in self._mounts.items())

    def is_full(self) -> bool:
        return shutil.disk_usage(self.path).free < 2**16

    def state(self) -> object:
        """Differs from what it was if anything has changed, other than what was printed."""
        return [folders.state(folder, ("stdout", "stderr"), skip=mounts) for folder, mounts in self._mounts.items()]
