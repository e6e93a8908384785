"""What the grader tells a test process first: a `SuiteRequest`, and the setup of its kind of run."""

from typing import Any, NamedTuple

AUDIT_FACTOR = 10  # The audit has this many times the limits, as proxies are slow.
PLAIN_IMPORT = "plain import"  # the use of importing the entry while `input` and `sys.stdin` are not replaced
SUBMISSION_FOLDER = "autograder/submission"  # in the scratch folder
Modules = dict[str, list[str]]  # by each name that tests may import: the module's real name, and its file


class SuiteRequest(NamedTuple):
    paths: list[str]  # of the test files, from the working folder
    select: str
    suite_files: list[str]
    modules: Modules  # those of the reference, which only the code under test may supply
    entry: str
    submitted: list[str]  # the paths that were handed in
    autograder_files: list[str]  # those of the working folder that belong in Gradescope's submission folder too
    is_listing: bool  # The grader does not know the tests yet.
    is_lenient: bool  # A statement that fails while the tests are imported costs only the tests that need it.
    discounts_time: bool  # The suite's clocks and timers leave out what is not the code's fault; see `clocks`.


class PlainSetup(NamedTuple):
    """How a plain run imports the code under test."""

    modules: Modules  # those that the code under test has
    provided: list[str]  # the paths of the course's files among them
    stage: str  # where the modules lie compiled, statement by statement
    loading: dict[str, Any]  # the request that names the statements to leave out
    is_notebook: bool
    is_cut: bool  # Part of the entry is below `cut_at`.
    setup: list[str]  # a module and a function in it, to call after the first import


class ProxySetup(NamedTuple):
    """What a run through proxies allows the code under test."""

    # By module, the names that `import *` gives, each with the library that it is, if any. None for all that it has.
    stars: dict[str, dict[str, str]] | None
    permitted: list[str] | None  # while the tests are imported; None if the code under test is trusted
    their_root: str  # the scratch folder of the code under test
    tests_are_students: bool  # The code under test is a solution.
    packages: list[str]  # in which those tests expect its modules, like `src`


Setup = PlainSetup | ProxySetup
