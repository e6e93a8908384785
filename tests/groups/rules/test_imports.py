"""The rule `imports`."""

import pytest

from tests.support import Course

FORMS = ["import os", "from os import sep as slash", "from os import sep, name", "import os.path", "from os import *"]


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("imports"))
    course.define(public="- {group: Imports, penalty: 1, rule: {imports: [math]}}")
    return course.grade("\n".join([*FORMS, "import math", "def f(n): return len(sep + os.sep)"])).cases[0]


@pytest.mark.parametrize(("number", "line"), list(enumerate(FORMS, 1)))
def test_each_form_of_a_forbidden_python_import_is_quoted(case, number, line):
    assert f"main.py line {number}:    {line}" in case.feedback.trace


def test_the_rule_is_charged_once_and_spares_what_it_allows(case):
    assert case.score == -1
    assert "import math" not in case.message
