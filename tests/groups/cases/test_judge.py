"""The judge, on constructed outcomes."""

from fractions import Fraction

import pytest

from grader.model.errors import CodeTimeout, Location
from grader.model.observation import Frame, Raised, StepOutcome, Stop

F = "f() -> int"


def raised(text, name="ValueError"):
    return StepOutcome(raised=Raised((name, "Exception"), text, (Frame(Location("main.py", 1), "f"),)))


@pytest.mark.parametrize(
    ("match", "good", "bad"),
    [
        ("the jar is full", "the jar is full  ", "The jar is full"),
        ("{text: full, ignore_case: true}", "FULL", "full!"),
        ("{contains: full}", "it is full!", "it is Full!"),
        ("{contains: full, ignore_case: true}", "it is Full!", "ful"),
        (r"{regex: '^\d+ too many$'}", "x\n12 too many", "some too many"),
        ("{regex: full, ignore_case: true}", "FULL", "empty"),
        ("{tokens: 'a 1'}", " a\n1 ", "a 1.0"),
        ("{tokens: 'a 0.3333', tolerance: 1e-4}", "a .33333", "a 0.334"),
        ("{tokens: '1', tolerance: 0.1}", "1e0", "nan"),
        ("{tokens: '1e999', tolerance: 0.1}", "1e999", "2e999"),
        ("{tokens: a b}", "a b", "a b c"),
    ],
)
def test_a_text_match_means_the_same_under_each_key(judge, match, good, bad):
    outcomes = {
        f"{{call: f, raises: ValueError, message: {match}}}": raised,
        f"{{stdout: {match}}}": lambda text: StepOutcome(stdout=text, exit_code=0),
        f"{{stderr: {match}}}": lambda text: StepOutcome(stderr=text, exit_code=0),
        f"{{writes: {{out: {match}}}}}": lambda text: StepOutcome(files={"out": text}, exit_code=0),
    }
    for case, outcome in outcomes.items():
        assert judge(F, case, outcome(good)).verdict == "passed"
        assert judge(F, case, outcome(bad)).verdict == "wrong"


def test_a_wrong_message_is_shown_beside_what_it_lacks(judge):
    feedback = judge(F, "{call: f, raises: ValueError, message: {contains: full}}", raised("no room")).feedback
    assert feedback.reason == 'It raised ValueError: no room\nThe message must contain "full".'


def test_a_pattern_that_takes_for_ever_is_stopped(judge):
    case = "{call: f, raises: ValueError, message: {regex: '^(a+)+$'}}"
    with pytest.raises(CodeTimeout, match="The pattern"):
        judge(F, case, raised("a" * 31 + "!"), extra="code_time: 500ms")


def test_a_checker_may_follow_raises(judge):
    checks = "def says(run): return None if (run.raised, run.message) == ('ValueError', 'full') else 'Say why.'"
    case = "{call: f, raises: ValueError, check: says}"
    assert judge(F, case, raised("full"), checks=checks).verdict == "passed"
    assert judge(F, case, raised("?"), checks=checks).feedback.reason == "Say why."
    assert judge(F, case, StepOutcome(1), checks=checks).feedback.reason == "It must raise ValueError here."


CREDIT = """
    from grader import Fault
    def share(run): return None if run.returned == 100 else Fault('Only in part.', credit=run.returned / 100)
    """


@pytest.mark.parametrize(
    ("results", "verdict", "credit", "step"),
    [
        ((100, 100), "passed", 0, 0),
        ((50, 100), "wrong", Fraction(1, 2), 0),
        ((50, 10), "wrong", Fraction(1, 10), 1),
        ((10, 50), "wrong", Fraction(1, 10), 0),
        ((50, "text"), "wrong", 0, 1),
        ((150, 100), "grader_error", 0, 0),
    ],
)
def test_a_case_earns_the_least_credit_of_its_steps(judge, results, verdict, credit, step):
    case = "steps: [{call: f, check: share}, {call: f, check: share}]"
    judgement = judge(F, case, *map(StepOutcome, results), checks=CREDIT)
    assert (judgement.verdict, judgement.credit, judgement.feedback.step) == (verdict, credit, step)


@pytest.mark.parametrize(
    ("outcome", "hint"),
    [
        (StepOutcome("Yes."), ""),
        (StepOutcome("Yes"), "Mind the period."),
        (StepOutcome("No."), "Think again."),
        (StepOutcome(stop=Stop.TIME), "Be quick."),
        (raised("x"), ""),
    ],
)
def test_a_hint_appears_with_its_kind_of_failure(judge, outcome, hint):
    hints = "{near_miss: Mind the period., wrong: Think again., time_limit: Be quick.}"
    assert judge("f() -> str", f"{{call: f, returns: Yes., hint: {hints}}}", outcome).hint == hint


@pytest.mark.parametrize(
    ("language", "none", "exception"), [("python", "None", "ValueError"), ("java", "null", "IllegalArgumentException")]
)
def test_messages_use_the_terms_of_the_language(judge, language, none, exception):
    assert (
        judge(F, "{call: f, returns: 1}", StepOutcome(None), language=language).feedback.cause == f"f: returns {none}"
    )
    for name in ("ValueError", "IllegalArgumentException"):
        reason = judge(F, f"{{call: f, raises: {name}}}", StepOutcome(1), language=language).feedback.reason
        assert reason == f"It must raise {exception} here."


def test_printing_in_place_of_returning_is_explained_in_javas_terms(judge):
    feedback = judge(F, "{call: f, returns: 1}", StepOutcome(None, stdout="Bye"), language="java").feedback
    assert "returned null" in feedback.reason
    assert [text for text in ("None", "Use `return`") if text in feedback.message + feedback.cause] == []


def test_a_tolerance_reaches_attributes_and_constants(judge):
    assert (
        judge("PI: float", "{get: PI, returns: 3.14, tolerance: {absolute: 0.01}}", StepOutcome(3.1416)).verdict
        == "passed"
    )
    assert judge("PI: float", "{get: PI, returns: 3.14}", StepOutcome(3.1416)).verdict == "wrong"
