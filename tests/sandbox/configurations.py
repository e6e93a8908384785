"""Parameters for the `machine` fixture: a level, a Landlock version that is forced on it, and the user who grades.

That is `root`, an ordinary `user`, or `anybody`: whoever runs the tests.
"""

import pytest


def configurations(*names):
    return pytest.mark.parametrize("machine", names, indirect=True)


_KERNELS = ["namespaces", "namespaces:0", "landlock", "landlock:1"]
# For access to files and processes, which depends on the kernel's features and the user's privileges together.
every_configuration = configurations(
    *(f"{kernel}-{user}" for kernel in _KERNELS for user in ("root", "user")), "basic-user"
)
# Each level with an old and a new kernel, and each confined level with both users.
each_kernel = configurations("namespaces-user", "namespaces:0-root", "landlock-root", "landlock:1-user", "basic-user")
# For what Landlock's version has no part in.
each_level = configurations("namespaces-user", "landlock-root", "basic-user")
each_level_as_user = configurations("namespaces-user", "landlock-user", "basic-user")
