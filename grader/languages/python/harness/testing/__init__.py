"""The test process: runs a suite under pytest, with stand-ins for the code under test. See docs/protocol.md.

It has a sandbox of its own, whose warm parent imports this package and with it pytest.
"""

import os
import sys

sys.path.insert(-1, os.environ.pop("GRADER_PACKAGES"))  # The last entry is there only while the harness is imported.

from .host import serve

__all__ = ["serve"]
