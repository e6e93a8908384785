"""The rule `require`, on code with syntax errors."""

import pytest

from grader import assignment, engine
from grader.model.submission import Submission
from tests.support import Course

REQUIRED = ("sorted", "sorted, max", "loop", "math.sqrt", "for")


@pytest.fixture(scope="module")
def penalty(tmp_path_factory):
    """Takes what is required and the text of main.py, and returns what the rule costs."""
    groups = [f"- {{group: '[{names}]', penalty: 3, rule: {{require: [{names}]}}}}" for names in REQUIRED]
    course = Course(tmp_path_factory.mktemp("require")).define(hidden="\n".join(groups))
    with engine.Grader(assignment.load(course.folder), slots=1) as grader:

        def penalty(required, source):
            files = {"main.py": source.encode(), "helper.py": b"def h(xs): return sorted(xs)"}
            (case,) = grader.grade(Submission("ann", files), grader.plan().matching(f"[{required}]")).cases
            return -case.score

        yield penalty


@pytest.mark.parametrize(
    ("required", "broken", "waived"),
    [
        ("sorted", "def g(:\n    return 1", False),
        ("sorted", "def g(:\n    '''Use sorted.'''\n    return 1  # not sorted", False),
        ("sorted", "def g(xs:\n    return sorted(xs)", True),
        ("sorted", 'def g(xs):\n    print("a, sorted(xs), "b")', True),
        ("sorted, max", "def g(xs:\n    return sorted(xs)", False),
        ("loop", "def g(n):\n    while n\n        n -= 1", True),
        ("loop", "def g(n):\n    if n\n        n -= 1", False),
        ("math.sqrt", "from math import sqrt as root\ndef g(n:\n    return root(n)", True),
        ("math.sqrt", "import math as m,\ndef g(n): return m.sqrt(n)", True),
        ("math.sqrt", "import math\ndef g(n:\n    return math.pi", False),
        ("sorted", "import helper,", True),
        ("sorted", "class A:\n    def g(self:\n        return sorted([])", True),
    ],
)
def test_require_is_waived_only_if_the_broken_part_could_hold_the_name(penalty, required, broken, waived):
    assert penalty(required, f"def f(n): return 2\n{broken}\n") == (0 if waived else 3)


def test_a_syntax_error_does_not_also_cost_a_penalty(penalty):
    assert penalty("for", "def f(n): return 2\ndef g()\n    for x in []: pass") == 0
    assert penalty("for", "def f(n): return 2") == 3
