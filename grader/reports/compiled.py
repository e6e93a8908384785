"""Keeping compiled templates between runs, as compiling takes longer than filling them in for a class."""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Jinja notices a changed template by itself. A folder that cannot be used only costs the time to compile."""

    def __init__(self, folder: Path, settings: bytes) -> None:
        """`settings` is whatever else the compiled code depends on."""
        version = hashlib.sha256(jinja2.__version__.encode() + settings).hexdigest()[:16]
        super().__init__(str(folder), f"{version}-%s")
        self._folder = folder

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            if self._is_private():
                super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            if self._is_private():
                super().dump_bytecode(bucket)

    def _is_private(self) -> bool:
        """What it holds is run, so nobody else may be able to write there."""
        about = self._folder.stat()
        return sys.platform == "win32" or (about.st_uid == os.geteuid() and not about.st_mode & 0o022)
