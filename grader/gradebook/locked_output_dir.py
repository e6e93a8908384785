"""The lock that one run of `grader class` has on its output folder."""

import os
from contextlib import suppress
from pathlib import Path

from grader.gradebook.database import Database
from grader.gradebook.output_dir import EXPORTS_LOCK, STATE, OutputDir, make_private_folder
from grader.model.errors import UsageError
from grader.sandbox import folders
from grader.storage.files import PARTIAL_FILE


class LockedOutputDir(OutputDir):
    """An output folder that one run of `grader class` holds until `close`, so that no second run can start."""

    def __init__(self, out: Path, assignment: str, database: Database | None = None) -> None:
        """Lock the folder, clear up after a killed run, and check that its gradebook is this assignment's."""
        super().__init__(out, assignment, database)
        self._created = [folder for folder in (self.database.path.parent, out, out.parent) if not folder.exists()]
        self._lock = self._acquire_run_lock()
        try:
            with self.lock_exports():
                for partial_file in out.rglob(PARTIAL_FILE):  # left by a run that was killed
                    partial_file.unlink()
            if not database and (others := set(self.database.assignments()) - {assignment}):
                raise UsageError(f"{out} holds the grades of `{min(others)}`. Give another --out.")
        except BaseException:
            self.close()
            raise

    def _acquire_run_lock(self) -> int:
        """Create the folder and return the descriptor of its lock. Raise UsageError if it is in use or not ours."""
        if self.out.exists() and not self.out.is_dir():
            raise UsageError(f"--out must be a folder, but {self.out} is a file.")
        if not self.state.is_dir():
            for name in ("grades.csv", "index.html", "junit.xml"):
                if (self.out / name).exists():
                    raise UsageError(f"{self.out / name} was not written by this command. Give another --out.")
        make_private_folder(self.out, parents=True)
        lock = folders.try_lock(self.subfolder(STATE))
        if lock is None:
            raise UsageError(f"Another run is writing to {self.out}. Wait for it, or give another --out.")
        return lock

    def close(self) -> None:
        """Release the lock. If this run created the folder but stored nothing, remove the folder again."""
        os.close(self._lock)
        if self.out not in self._created or self.book.revision():
            return
        if self.database.path.parent in self._created and not self.database.revision():
            self.database.close()
            self.database.path.unlink(missing_ok=True)
        for folder in (self.state / EXPORTS_LOCK, self.state, *self._created):
            with suppress(OSError):
                if folder.is_relative_to(self.state):
                    (folder / "lock").unlink(missing_ok=True)
                folder.rmdir()
