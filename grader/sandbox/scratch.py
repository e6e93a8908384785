"""All that a slot's processes can write to."""

import os
import shutil
import stat

from grader.sandbox import folders
from grader.sandbox.checkpoint import Checkpoint

Survey = dict[str, folders.FolderScan]  # by folder


class Scratch:
    """The scratch folder and, in a mount namespace, the slot's own /tmp. Paths are as the grader reaches them."""

    def __init__(self, path: str, tmp: str | None = None) -> None:
        self.path = path
        self._tmp = tmp
        self._emptied_tmp: object = None
        self._mounts = {path: frozenset[str]()}  # for each folder, its entries that the sandbox put there for good
        if tmp:
            self._mounts[tmp] = frozenset(os.listdir(tmp))

    def _used(self) -> list[str]:
        """The folders, without /tmp if it is as it was when it was last emptied."""
        if self._tmp and _outline(self._tmp) == self._emptied_tmp:
            return [self.path]
        return list(self._mounts)

    def empty(self, leftovers: Survey | None = None) -> None:
        """`leftovers` saves looking again. It must be a whole survey, made when no process was left."""
        for folder in leftovers or self._used():
            # The folder's own mode and times could carry something to the next case.
            os.chmod(folder, stat.S_IRWXU)
            if not (leftovers and folders.remove_entries(leftovers[folder].entries)):
                folders.empty(folder, keep=self._mounts[folder])
            os.utime(folder)
            if folder == self._tmp:
                self._emptied_tmp = _outline(folder)

    def survey(self, most: int) -> Survey:
        """It is whole unless its size is more than `most`."""
        return {folder: folders.survey(folder, most, skip=self._mounts[folder]) for folder in self._used()}

    def is_full(self) -> bool:
        return shutil.disk_usage(self.path).free < 2**16

    def fingerprint(self) -> object:
        """Differs from what it was if anything has changed, other than what was printed."""
        return [
            folders.fingerprint(folder, ("stdout", "stderr"), skip=mounts) for folder, mounts in self._mounts.items()
        ]

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self._mounts | {self.path: frozenset({"stdout", "stderr"})})


def _outline(folder: str) -> object:
    """On a tmpfs, a folder's size grows with each entry."""
    about = os.stat(folder)
    return about.st_size, about.st_mode, about.st_atime_ns, about.st_mtime_ns, about.st_ctime_ns
