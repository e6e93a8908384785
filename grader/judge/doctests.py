"""Judging what the examples of a doctest did, by the rules of Python's doctest module."""

import builtins
import re
from dataclasses import replace
from doctest import BLANKLINE_MARKER, ELLIPSIS, IGNORE_EXCEPTION_DETAIL, NORMALIZE_WHITESPACE, OutputChecker

from grader.judge.crashes import CrashExplainer, quote_frames
from grader.judge.texts import Difference, compare_texts, excerpt, output_lines
from grader.model.actions import FAILS_HERE, Execute
from grader.model.api import bare_name
from grader.model.assignment import Limits
from grader.model.doctests import Doctest, Example
from grader.model.observation import Observation, StepOutcome, Stop
from grader.model.result import PASSED, Judgement
from grader.model.text import clip, compose_accents, without_addresses

_MAX_EARLIER_EXAMPLES = 12  # that a message shows
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined|ImportError: cannot import name '(\w+)'")
_NO_MEMBER = re.compile(r"AttributeError: [a-z ]*'([\w.]+)'(?: object)? has no attribute '(\w+)'")


def _output_matches(expected: str, got: str, flags: int) -> bool:
    """Compare two texts as doctest does under its option `flags`, whatever the form of their accents."""
    return OutputChecker().check_output(compose_accents(expected), compose_accents(got), flags)


def passes(example: Example, outcome: StepOutcome) -> bool:
    """Return whether an example printed what is written below it, or raised the exception that is written there."""
    if outcome.stop and not (outcome.stop is Stop.EXITED and outcome.raised):
        return False
    if not outcome.raised:
        return _output_matches(example.output, _doctest_output(outcome), example.flags)
    if example.exception is None:
        return False

    # An exit or a missing name counts only if the example spells it out, whatever its directives would let pass.
    if outcome.stop and _class_name(example.exception) != outcome.raised.names[0]:
        return False
    if (name := _missing_name(example, outcome)) and f"'{bare_name(name)}'" not in example.exception:
        return False

    if _output_matches(example.exception, outcome.summary, example.flags):
        return True
    ignores_detail = bool(example.flags & IGNORE_EXCEPTION_DETAIL)
    return ignores_detail and _output_matches(
        _class_name(example.exception), _class_name(outcome.summary), example.flags
    )


def judge(doctest: Doctest, observation: Observation, limits: Limits, crashes: CrashExplainer) -> Judgement:
    """Judge a run of a doctest, which ended with the first example that failed, or else with the last one."""
    if observation.failed_early:
        return crashes.judge_early(observation, limits)
    index = len(observation.outcomes) - 1
    example, outcome = doctest.examples[index], observation.outcomes[index]
    if passes(example, outcome):
        return PASSED

    own = [name for name in example.calls if crashes.build.definition(name)]
    action = Execute(example.source, own[0] if own else doctest.name)
    wanted = _class_name(example.exception or "")
    if name := _missing_name(example, outcome):
        judgement = crashes.judge(Execute(example.source, name), StepOutcome(stop=Stop.MISSING), limits)
        feedback = judgement.feedback
    elif outcome.stop or (outcome.raised and (not wanted or wanted != _class_name(outcome.summary))):
        judgement = crashes.judge(action, outcome, limits, wanted)
        feedback = judgement.feedback._replace(expected=excerpt(example.exception or example.output))
    else:
        judgement = _judge_wrong(example, outcome, crashes)
        feedback = crashes.with_definition(action, judgement.feedback._replace(subject=action.title))
    return replace(judgement, feedback=feedback._replace(call=_transcript(doctest, index), step=index))


def _judge_wrong(example: Example, outcome: StepOutcome, crashes: CrashExplainer) -> Judgement:
    """Judge an example that did not crash, but has the wrong output, no exception, or one with another message."""
    expected = example.exception or example.output
    if outcome.raised:
        got = _mask_addresses(outcome.summary)
        found = _describe_difference(expected, got, example.flags, "the exception")
        found = found._replace(reason=f"It raised {excerpt(got)}\n{found.reason}".strip())
        return found.to_judgement(expected=excerpt(expected), **quote_frames(outcome.raised.frames[-1:], crashes.build))

    terms = crashes.terms
    shown = excerpt(_mask_addresses(outcome.stdout))
    value = shown if outcome.returned and "\n" not in shown else ""  # if that is all that the prompt showed
    if example.exception:
        found = Difference(f"It must raise {_class_name(expected)} here.", f"does not raise {_class_name(expected)}")
    elif not outcome.stdout:
        found = Difference(f"It printed nothing, and gave {terms.none}.", "gives nothing")
    elif not outcome.returned and expected.strip() == repr(outcome.stdout.strip()):
        reason = f"It printed the right answer but returned {terms.none}. {terms.printed_instead}"
        found = Difference(reason, "prints instead of returning")
    elif not expected:
        found = Difference(f"It must print nothing here, and give {terms.none}.", "gives something extra")
    else:
        got = _mask_addresses(_doctest_output(outcome))
        subject = "the result" if value else "the output"
        found = _describe_difference(expected.replace(BLANKLINE_MARKER, ""), got, example.flags, subject)
    return found.to_judgement(expected=excerpt(expected), got=value, printed="" if value else shown)


def _describe_difference(expected: str, got: str, flags: int, subject: str) -> Difference:
    """Describe how `got` differs from `expected`, under doctest's option `flags`. `subject` names `got`."""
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
    """Format the examples up to index `last`, the one that failed, as an interactive session."""
    first = max(0, last - _MAX_EARLIER_EXAMPLES)
    lines = [f"The examples in {doctest.file}, up to line {doctest.examples[last].where.line}:"]
    if first:
        lines.append("…")
    for example in doctest.examples[first:last]:
        lines.append(Execute(example.source).describe(400))
        lines.append(excerpt(example.output, 4))
    lines.append(Execute(doctest.examples[last].source).describe() + (FAILS_HERE if last else ""))
    return "\n".join(filter(None, lines))


def _doctest_output(outcome: StepOutcome) -> str:
    """Return the output as doctest sees it: with line feeds only, and one at the end."""
    text = outcome.stdout.replace("\r\n", "\n")
    return text if not text or text.endswith("\n") else f"{text}\n"


def _class_name(summary: str) -> str:
    """Return the unqualified class in an exception's text: `Full` for `jar.Full: no room`."""
    qualified = summary.partition("\n")[0].partition(":")[0]
    return clip(qualified.rpartition(".")[2], 100)


def _missing_name(example: Example, outcome: StepOutcome) -> str:
    """Return the name that the example uses and the student has not defined, if that is why it failed; else empty."""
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


def _mask_addresses(text: str) -> str:
    """Shorten each object's memory address to "0x…", so that the message is the same in every run."""
    return without_addresses(text, instead=" at 0x…")
