"""Checkers and allowances. Students get this file, so it holds no search: it only follows a given ladder."""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from grader import Fault, Run, Step

SEARCHES = ("getWordLadderBFS", "getWordLadderDFS")
PROGRAM = ""  # the name of a step that runs the program
# The exact wording is for printLadder's group to judge, so these ask for little.
FOUND = re.compile(r"(?<![\w-])(-?\d{1,9})\W{0,3}rungs?\b.{0,40}?\bbetween\W+(\w+)\W+and\W+(\w+)")
NOT_FOUND = re.compile(r"\bno\b.{0,20}?ladder.{0,40}?\bbetween\W+(\w+)\W+and\W+(\w+)")
RULES = "A ladder runs from start to end through dictionary words, one letter at a time, and repeats no word."


@cache
def dictionary(data: Path) -> frozenset[str]:
    return frozenset((data / "five_letter_words.txt").read_text(encoding="utf-8-sig").lower().split())


def broken_rule(ladder: list[str], start: str, end: str, words: frozenset[str]) -> Fault | None:
    """The first rule that `ladder` breaks. Letter case is ignored."""
    ladder = [word.lower() for word in ladder]
    if not ladder:
        return Fault("but the list is empty. Even with no ladder, it must hold the start and the end.", "empty list")
    if (ladder[0], ladder[-1]) == (end, start):
        return Fault(f'but the ladder is reversed: it must run from "{start}" to "{end}".', "the ladder is reversed")
    if ladder[0] != start:
        return Fault(f'but it must start with "{start}".', "wrong first word", at=0)
    if ladder[-1] != end:
        return Fault(f'but it must end with "{end}".', "wrong last word", at=len(ladder) - 1)
    seen = {start}
    for index, word in enumerate(ladder[1:], 1):
        before = ladder[index - 1]
        if word not in words:
            return Fault(f'but in step {index}, "{word}" is not in the dictionary.', "not a word", at=index)
        if word in seen:
            return Fault(f'but step {index} repeats "{word}"; no word may be used twice.', "repeats a word", at=index)
        changes = sum(a != b for a, b in zip(before, word, strict=False)) + abs(len(before) - len(word))
        if changes != 1:
            reason = (
                f'but step {index}, "{before}" → "{word}", changes {changes} letters; each must change exactly one.'
            )
            return Fault(reason, "an illegal step", at=index)
        seen.add(word)
    return None


def _judge(ladder: list[str], start: str, end: str, exists: bool, data: Path) -> Fault | None:
    if [word.lower() for word in ladder] == [start, end]:
        reason = "which says that there is no ladder, but there is one."
        return Fault(reason, "gives up where a ladder exists") if exists else None
    fault = broken_rule(ladder, start, end, dictionary(data))
    if fault and not exists:
        return replace(fault, reason=f'{fault.reason} There is no ladder, so the answer is ["{start}", "{end}"].')
    if fault and ladder:  # The cases' own hints are about searches that give up.
        return replace(fault, hint=RULES)
    return fault


def valid_ladder(run: Run) -> Fault | None:
    """For a pair that has a ladder."""
    return _judge(run.returned, run.args["start"], run.args["end"], True, run.data)


def no_ladder(run: Run) -> Fault | None:
    """For a pair that has none."""
    return _judge(run.returned, run.args["start"], run.args["end"], False, run.data)


def shortest_ladder(run: Run, reference: Run) -> Fault | None:
    fault = valid_ladder(run)
    if not fault and len(run.returned) > len(reference.returned):
        reason = f"but that has {len(run.returned)} words, and the shortest ladder has {len(reference.returned)}."
        hint = "A breadth-first search takes words from the front of its queue, and marks each when it first sees it."
        return Fault(reason, "not a shortest ladder", hint=hint)
    return fault


def lower_case(run: Run) -> Fault | None:
    """Whether the steps are legal is for other groups to say."""
    if len(run.returned) < 3:
        return valid_ladder(run)
    for index, word in enumerate(run.returned):
        if not word.islower():
            return Fault(f'but "{word}" is not in lower case.', "not lower case", at=index)
    return None


def parsed(run: Run) -> Fault | None:
    typed = run.args["keyboard"].lower().split()
    if typed[0] == "/quit":
        return Fault("but for /quit it must return an empty list.", "misses /quit") if run.returned else None
    if [word.lower() for word in run.returned] != typed[:2]:
        reason = f'but the words are "{typed[0]}" and "{typed[1]}". Spaces, tabs and line ends all separate words.'
        return Fault(reason, "misreads the words")
    return None


def printed_ladder(run: Run) -> Fault | None:
    ladder = run.args["ladder"]
    rungs = len(ladder) - 2 if len(ladder) > 2 else None
    expected = _answer_text(Answer((ladder[0], ladder[-1]), rungs, ladder))
    if run.stdout == expected:
        return None
    printed = run.stdout.lower()
    names_both_ends = any(ladder[0] in line and ladder[-1] in line for line in printed.split("\n"))
    if names_both_ends and all(word in printed for word in ladder):
        return Fault("", expected=expected)
    return Fault("", expected=expected, hint="printLadder must work from its argument alone, with no search before it.")


class Answer(NamedTuple):
    pair: tuple[str, str]
    rungs: int | None  # None: it says that there is no ladder
    words: list[str]


def _answers(output: str) -> list[Answer]:
    """Prompts are skipped."""
    answers: list[Answer] = []
    for line in output.lower().split("\n"):
        if found := FOUND.search(line):
            answers.append(Answer((found[2], found[3]), int(found[1]), []))
        elif found := NOT_FOUND.search(line):
            answers.append(Answer((found[1], found[2]), None, [found[1], found[2]]))
        elif answers and not _is_complete(answers[-1]) and re.fullmatch(r"\s*[a-z]{5}", line):
            answers[-1].words.append(line.strip())
    return answers


def _is_complete(answer: Answer) -> bool:
    """Whether its words have reached the other end, in either direction."""
    return len(answer.words) > 1 and {answer.words[0], answer.words[-1]} == set(answer.pair)


def answered(run: Run, reference: Run) -> Fault | None:
    """Each pair before /quit has one or more answers, all of them valid, and nothing else has any."""
    if not run.stdout.strip():
        hint = "The program must read commands with parse, and print an answer for each with printLadder."
        return Fault("The program printed nothing.", "prints nothing", hint=hint)
    exists = {answer.pair: answer.rungs is not None for answer in _answers(reference.stdout)}
    answers = _answers(run.stdout)
    for pair, rungs, words in answers:
        about = f'It answered for "{pair[0]}" and "{pair[1]}",'
        if pair[::-1] in exists:
            return Fault(f"{about} but the ladder is reversed.", "the ladder is reversed", hint=RULES)
        if pair not in exists:
            return Fault(f"{about} which was not asked before /quit.", "answers what was not asked")
        if fault := _judge(words, *pair, exists[pair], run.data):
            return Fault(f"{about} {fault.reason}", fault.cause, hint=fault.hint)
        if rungs is not None and (rungs != len(words) - 2 or not exists[pair]):
            reason = f"{about} but called {len(words)} words a {rungs}-rung ladder."
            return Fault(reason, "wrong count", hint="Count the rungs without both ends.")
    for pair in exists:
        if all(answer.pair != pair for answer in answers):
            return Fault(f'There is no answer for "{pair[0]}" and "{pair[1]}".', "leaves a pair unanswered")
    return None


def upper_case_words(step: Step) -> Run | None:
    """For searches that take or give only upper-case words, as the dictionary has them."""
    if step.name == PROGRAM:
        return step.run(stdin=step.stdin.upper().replace("/QUIT", "/quit"))
    if step.name not in SEARCHES:
        return None
    run = step.run(args={name: word.upper() for name, word in step.args.items()})
    return replace(run, returned=[word.lower() for word in run.returned])


def reversed_ladders(step: Step) -> Run | None:
    """For ladders that run from the end to the start. Those that run the right way stay as they are."""
    if step.name == PROGRAM:
        run = step.run()
        typed = step.stdin.lower().split()
        asked = set(pairwise(typed))
        answers = [_turned_round(answer, asked) for answer in _answers(run.stdout)]
        return replace(run, stdout="".join(map(_answer_text, answers)))
    if step.name not in SEARCHES:
        return None
    run = step.run()
    if run.returned and run.returned[0].lower() == step.args["end"].lower():
        return replace(run, returned=run.returned[::-1])
    return run


def _turned_round(answer: Answer, asked: set[tuple[str, str]]) -> Answer:
    start, end = answer.pair
    if (end, start) in asked:
        start, end = end, start
    words = answer.words[::-1] if answer.words[:1] == [end] else answer.words
    return Answer((start, end), answer.rungs, words)


def _answer_text(answer: Answer) -> str:
    ends = f"between {answer.pair[0]} and {answer.pair[1]}."
    if answer.rungs is None:
        return f"no word ladder can be found {ends}\n"
    return "".join(f"{line}\n" for line in (f"a {answer.rungs}-rung word ladder exists {ends}", *answer.words))
