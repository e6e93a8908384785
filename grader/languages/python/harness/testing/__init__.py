"""The test process, which runs a suite under pytest. See docs/contributors/protocol.md.

`plain` has the code under test in the same process, and `proxied` reaches it through proxies. Each has a sandbox of
its own, whose fork server imports that module and with it pytest.
"""

import os
import sys

sys.path.insert(-1, os.environ.pop("GRADER_PACKAGES"))  # The last entry is there only while the harness is imported.
