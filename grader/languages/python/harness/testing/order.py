"""What the grader tells the test process first."""

from typing import Any, NamedTuple


class Order(NamedTuple):
    paths: list[str]  # of the test files, from the working folder
    select: str
    unused_plugins: list[str]  # of pytest's own
    own_files: list[str]  # the suite's, which the code under test must not see
    modules: dict[str, list[str]]  # by each name that tests may import: the module's real name, and its file
    # By module, the names that `import *` gives, each with the library that it is, if any. None for all that it has.
    stars: dict[str, dict[str, str]] | None
    permitted: list[str] | None  # while the tests are imported; None if the code under test is trusted
    # The file and line of each statement at which an error of the code must not end the import. None for all.
    deferred: list[list[Any]] | None
    entry: str
    their_root: str  # the scratch folder of the code under test
    submitted: list[str]
    stage: str  # the code under test, if it is to run in this process
    loading: dict[str, Any]  # in that case, the request that would load it
    is_students: bool  # The tests are a student's, and the code under test is a solution.
