"""Judging what the examples of a doctest did, by the rules of Python's doctest module."""

import builtins
import re
from dataclasses import replace
from doctest import BLANKLINE_MARKER, ELLIPSIS, IGNORE_EXCEPTION_DETAIL, NORMALIZE_WHITESPACE, OutputChecker
from typing import NamedTuple

from grader.judge.crashes import CrashExplainer, quote_frame
from grader.judge.texts import Difference, compare_texts, excerpt, output_lines
from grader.model.actions import FAILS_HERE, Execute
from grader.model.api import bare_name
from grader.model.assignment import Limits
from grader.model.doctests import Doctest, Example
from grader.model.errors import closest_match
from grader.model.hints import general_hint_keys, hint_keys_of
from grader.model.observation import Observation, StepOutcome, Stop
from grader.model.result import PASSED, Feedback, Judgement, Verdict
from grader.model.text import clip, compose_accents, without_addresses

_MAX_EARLIER_EXAMPLES = 12  # that a message shows
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined|ImportError: cannot import name '(\w+)'")
_NO_MEMBER = re.compile(r"AttributeError: [a-z ]*'([\w.]+)'(?: object)? has no attribute '(\w+)'")


def _fits(expected: str, got: str, flags: int) -> bool:
    return OutputChecker().check_output(compose_accents(expected), compose_accents(got), flags)


def passes(example: Example, outcome: StepOutcome) -> bool:
    if outcome.stop and not (outcome.stop is Stop.EXITED and outcome.raised):
        return False
    if not outcome.raised:
        return _fits(example.output, _output(outcome), example.flags)
    if example.exception is None:
        return False

    # An exit or a missing name counts only if the example spells it out, whatever its directives would let pass.
    if outcome.stop and _class_name(example.exception) != outcome.raised.names[0]:
        return False
    if (name := _missing_name(example, outcome)) and f"'{bare_name(name)}'" not in example.exception:
        return False

    if _fits(example.exception, outcome.summary, example.flags):
        return True
    ignores_detail = bool(example.flags & IGNORE_EXCEPTION_DETAIL)
    return ignores_detail and _fits(_class_name(example.exception), _class_name(outcome.summary), example.flags)


def judge(doctest: Doctest, observation: Observation, limits: Limits, accidents: CrashExplainer) -> Judgement:
    """The verdict on a run that ended with the first example that failed, or else with the last one."""
    if observation.failed_early:
        judgement = accidents.judge_early(observation, limits)
        return replace(judgement, hint_keys=general_hint_keys(judgement.verdict))
    index = len(observation.outcomes) - 1
    example, outcome = doctest.examples[index], observation.outcomes[index]
    if passes(example, outcome):
        return PASSED

    own = [name for name in example.calls if accidents.build.definition(name)]
    action = Execute(example.source, own[0] if own else doctest.name)
    judgement = _Explainer(doctest, example, action, limits, accidents).explain(outcome)
    feedback = judgement.feedback._replace(call=_transcript(doctest, index), step=index)
    return replace(judgement, feedback=feedback)


class _Explainer(NamedTuple):
    """Says why one example failed."""

    doctest: Doctest
    example: Example
    action: Execute
    limits: Limits
    accidents: CrashExplainer

    def explain(self, outcome: StepOutcome) -> Judgement:
        if name := _missing_name(self.example, outcome):
            return self._missing(name)
        expected = self.example.exception
        if outcome.has_result:
            return self._no_exception(expected, outcome) if expected else self._wrong_output(outcome)
        if expected and not outcome.stop and _class_name(expected) == _class_name(outcome.summary):
            return self._wrong_message(expected, outcome)
        judgement = self.accidents.judge(self.action, outcome, self.limits, _class_name(expected or ""))
        feedback = judgement.feedback._replace(expected=excerpt(expected or self.example.output))
        return Judgement(judgement.verdict, feedback, hint_keys_of(judgement.verdict))

    def _missing(self, name: str) -> Judgement:
        build = self.accidents.build
        detail = f"`{name}` is not defined."
        function = build.definition(name)
        if function and function.owner and "." not in name:
            detail = f"`{name}` is defined inside the class `{function.owner}`. {self.accidents.terms.inside_class}"
        else:
            defined = {each.name for each in build.functions} | {each.owner for each in build.functions}
            if near := closest_match(bare_name(name), sorted(defined - {bare_name(name)})):
                detail += f" You have `{near}`: check the spelling."
        action = Execute(self.action.source, name)
        judgement = self.accidents.judge(action, StepOutcome(stop=Stop.MISSING, detail=detail), self.limits)
        return replace(judgement, hint_keys=general_hint_keys(judgement.verdict))

    def _no_exception(self, expected: str, outcome: StepOutcome) -> Judgement:
        name = _class_name(expected)
        found = Difference(f"It must raise {name} here.", f"does not raise {name}")
        return self._wrong(found, _comparison(expected, outcome))

    def _wrong_message(self, expected: str, outcome: StepOutcome) -> Judgement:
        assert outcome.raised
        got = _masked(outcome.summary)
        found = _difference(expected, got, self.example.flags, "the exception")
        frames = outcome.raised.frames[-1:]
        feedback = Feedback(
            expected=excerpt(expected),
            trace=tuple(quote_frame(frame, self.accidents.build) for frame in frames),
            lines=tuple(frame.where for frame in frames),
        )
        return self._wrong(found._replace(reason=f"It raised {excerpt(got)}\n{found.reason}".strip()), feedback)

    def _wrong_output(self, outcome: StepOutcome) -> Judgement:
        expected = self.example.output
        feedback = _comparison(expected, outcome)
        terms = self.accidents.terms
        if not outcome.stdout:
            found = Difference(f"It printed nothing, and gave {terms.none}.", "gives nothing")
        elif not outcome.returned and expected.strip() == repr(outcome.stdout.strip()):
            reason = f"It printed the right answer but returned {terms.none}. {terms.printed_instead}"
            found = Difference(reason, "prints instead of returning")
        elif not expected:
            found = Difference(f"It must print nothing here, and give {terms.none}.", "gives something extra")
        else:
            got = _masked(_output(outcome))
            subject = "the result" if feedback.got else "the output"
            found = _difference(expected.replace(BLANKLINE_MARKER, ""), got, self.example.flags, subject)
        return self._wrong(found, feedback)

    def _wrong(self, found: Difference, feedback: Feedback) -> Judgement:
        feedback = feedback._replace(reason=found.reason, mistake=found.mistake, subject=self.action.title)
        feedback = self.accidents.with_definition(self.action, feedback)
        return Judgement(Verdict.WRONG, feedback, hint_keys_of(Verdict.WRONG, found.is_near_miss))


def _comparison(expected: str, outcome: StepOutcome) -> Feedback:
    shown = excerpt(_masked(outcome.stdout))
    is_only_a_value = outcome.returned and "\n" not in shown
    if is_only_a_value:
        return Feedback(expected=excerpt(expected), got=shown)
    return Feedback(expected=excerpt(expected), printed=shown)


def _difference(expected: str, got: str, flags: int, subject: str) -> Difference:
    differs = f"{subject} differs"
    if flags & ELLIPSIS and "..." in expected:
        return Difference("In what is expected, `...` stands for any text.", differs)
    if flags & NORMALIZE_WHITESPACE:
        return Difference("They differ in more than the amount of white space.", differs)
    found = compare_texts(expected, got, subject)
    if not found:
        reason = "They differ in spaces at the end of a line, or in blank lines at the very end."
        return Difference(reason, f"{differs} in white space", is_near_miss=True)
    is_plain_to_see = len(output_lines(expected)) == len(output_lines(got)) == 1 and max(len(expected), len(got)) < 80
    return Difference("", differs) if is_plain_to_see and not found.is_near_miss else found


def _transcript(doctest: Doctest, last: int) -> str:
    first = max(0, last - _MAX_EARLIER_EXAMPLES)
    lines = [f"The examples in {doctest.file}, up to line {doctest.examples[last].where.line}:"]
    if first:
        lines.append("…")
    for example in doctest.examples[first:last]:
        lines.append(Execute(example.source).describe(400))
        lines.append(excerpt(example.output, 4))
    lines.append(Execute(doctest.examples[last].source).describe() + (FAILS_HERE if last else ""))
    return "\n".join(filter(None, lines))


def _output(outcome: StepOutcome) -> str:
    """As doctest sees it, which cannot tell whether the last line was ended."""
    text = outcome.stdout.replace("\r\n", "\n")
    return text if not text or text.endswith("\n") else f"{text}\n"


def _class_name(summary: str) -> str:
    """The `Full` of `jar.Full: no room`."""
    qualified = summary.partition("\n")[0].partition(":")[0]
    return clip(qualified.rpartition(".")[2], 100)


def _missing_name(example: Example, outcome: StepOutcome) -> str:
    """The name that the example itself uses and the student has not defined, if that is why it failed."""
    if outcome.stop or not outcome.raised or outcome.raised.frames:
        return ""
    if found := _UNDEFINED.match(outcome.summary):
        return clip(found[1] or found[2], 100)
    if found := _NO_MEMBER.match(outcome.summary):
        owner, member = found.groups()
        is_built_in = owner == "NoneType" or hasattr(builtins, owner)  # Then a result was of the wrong type.
        if member in example.calls and not is_built_in:
            return clip(f"{owner}.{member}", 200)
    return ""


def _masked(text: str) -> str:
    return without_addresses(text, instead=" at 0x…")
