from tests.faulty import write_faulty
from tests.support import grade


def test_three_people_not_thirty(tmp_path):
    result = grade("hw7", write_faulty(tmp_path, "hw7", "direct-friends-kept"), "A crowd")
    assert result.cases[0].feedback.call.count(": ") == 3
    assert "smallest" in result.cases[0].message
    assert result.cases[1].feedback.call.count(": ") == 30
    assert result.score == 0


def test_only_valid_inputs_are_shown(course):
    generators = (
        "def some(rng): return {'xs': list(range(50, 90))}\ndef is_long(xs): return len(xs) >= 3 and min(xs) > 0"
    )
    tests = "- {call: f, generate: {using: some, count: 1, valid: is_long}, oracle: reference}"
    course.define("f(xs: list[int]) -> int", tests, generators=generators, reference="def f(xs): return sum(xs)")
    assert course.grade("def f(xs): return sum(xs[1:])").cases[0].feedback.call == "f([1, 1, 1])"
