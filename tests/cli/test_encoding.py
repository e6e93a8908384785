import io
import os

import pytest

from grader.cli.console import use_ascii_fallbacks
from tests.support import cli


@pytest.mark.parametrize(
    ("encoding", "written"),
    [
        ("ascii", "+x a -> b... caf\\xe9 \\u0436"),
        ("cp1252", "+x a -> b… café \\u0436"),
        ("utf-8", "✓✗ a → b… café ж"),
    ],
)
def test_only_characters_that_the_encoding_lacks_are_replaced(encoding, written):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    use_ascii_fallbacks(stream)
    print("✓✗ a → b… café ж", end="", file=stream, flush=True)
    assert stream.buffer.getvalue().decode(encoding) == written


def test_passed_failed_and_pending_have_different_signs(course):
    hidden = "- {group: H, points: 1, rule: {require: sum}}\n- {group: M, points: 1, manual: Style}"
    course.define(hidden=hidden)
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = cli("grade", course.folder, course.submit("def f(n): return 2"), env=environment, encoding="ascii")
    assert "\n+ G " in done.stdout
    assert "\nx H " in done.stdout
    assert "\n? M: " in done.stdout
