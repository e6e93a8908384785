"""Marks that a person gives: reading them, and applying them to a result."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.classroom import sheets
from grader.classroom.sheets import plain
from grader.classroom.students import Student
from grader.model.assignment import Assignment, Worth
from grader.model.errors import AuthorError, Problem, suggest
from grader.model.result import ZERO, CaseResult, Feedback, Result, Verdict, earned
from grader.model.text import points

LATE = "late penalty"
COLUMNS = ("student", "group", "score", "comment")


class Mark(NamedTuple):
    score: Fraction
    comment: str
    work: str = ""  # the digest of the submission that it was given for


Marks = dict[tuple[str, str], Mark]


class Span(NamedTuple):
    least: Fraction
    most: Fraction
    by_hand: bool


def spans(assignment: Assignment) -> dict[str, Span]:
    """What each group can be given. One that is in both YAML files counts as a whole."""
    found: dict[str, Span] = {}
    for group in assignment.groups:
        least, most, _ = found.get(group.name, Span(ZERO, ZERO, False))
        if group.worth is not Worth.NOTE:
            costs = group.worth is Worth.PENALTY
            found[group.name] = Span(
                least - group.amount * costs, most + group.amount * (not costs), bool(group.manual)
            )
    return {LATE: Span(ZERO, assignment.points, False)} | found


def read(path: Path, assignment: Assignment, students: list[Student]) -> dict[tuple[str, str], Mark | None]:
    """None takes a mark back. A row without a score says nothing."""
    sheet = sheets.read(path, lambda cells, _: set(COLUMNS[:3]) <= set(cells), f"the columns {', '.join(COLUMNS)}")
    known = {plain(name): (name, span) for name, span in spans(assignment).items()}
    names: dict[str, set[str]] = {}
    for student in students:
        for person in (student.person, student.member.person if student.member else student.person):
            for alias in filter(None, (person.key, person.name, *person.ids)):
                names.setdefault(plain(alias), set()).add(student.person.key)
    keys = {student.person.key for student in students}
    marks: dict[tuple[str, str], Mark | None] = {}
    problems = [
        Problem(sheet.body()[0][0]._replace(line=sheet.top + 1), f"There are two columns `{name}`. Remove one.")
        for name in COLUMNS
        if sheet.headings.count(name) > 1 and sheet.body()
    ]
    for where, row in sheet.body():
        who, what, score, comment = (
            dict(zip(sheet.headings, row, strict=False)).get(name, "").strip() for name in COLUMNS
        )
        try:
            if not score:
                continue
            if (
                sheet.delimiter == ","
                and score.lstrip("-").isdigit()
                and (comment.isdigit() or "".join(row[len(sheet.headings) :]).strip())
            ):
                raise ValueError(
                    f'A comma may have split a cell. Write a score like {score}.5, and put a comment in "quotes".'
                )
            matches = {who} & keys or names.get(plain(who), set())
            if len(matches) != 1:
                raise ValueError(
                    f"`{who}` could be {' or '.join(sorted(matches))}. Write which."
                    if matches
                    else f"There is no student `{who}`. {suggest(who, sorted(keys))}"
                )
            if plain(what) not in known:
                raise ValueError(f"There is no group `{what}`. {suggest(what, [name for name, _ in known.values()])}")
            group, span = known[plain(what)]
            mark = None if plain(score) == "none" else Mark(_score(score, span), comment)
            if mark and not span.by_hand and not comment:
                raise ValueError(f"`{group}` is automatic. To override it, give the reason as a comment.")
            if marks.setdefault((min(matches), group), mark) != mark:
                raise ValueError(f"`{who}` has another mark for `{group}` above. Remove one.")
        except ValueError as error:
            problems.append(Problem(where, str(error)))
    if problems:
        raise AuthorError(problems)
    return marks


def _score(text: str, span: Span) -> Fraction:
    number = plain(text).replace("−", "-")
    if not re.fullmatch(r"[-+]?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})", number):
        raise ValueError(f"`{text}` is not a number. Write one like 7.5, or `none` to take a mark back.")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number) and int(re.sub(r"\D", "", number)) <= span.most:
        raise ValueError(
            f"`{text}` could have decimals or thousands. Write it without a separator, or with two decimals."
        )
    score = Fraction(number.replace(",", "."))
    if not span.least <= score <= span.most:
        limit = (
            f"above the maximum of {points(span.most)}"
            if score > span.most
            else f"below the minimum of {points(span.least)}"
        )
        raise ValueError(f"{text} is {limit}.")
    return score


def applied(result: Result, marks: Mapping[str, Mark]) -> Result:
    cases = list(result.cases)
    for group, (score, comment, _) in marks.items():
        own = [index for index, case in enumerate(cases) if case.group == group]
        if not own:
            result = replace(
                result, late_penalty=score, notes=(*result.notes, f"The late penalty was set by staff: {comment}")
            )
        elif (first := cases[own[0]]).verdict is Verdict.PENDING:
            verdict = Verdict.PASSED if score == first.max_score else Verdict.WRONG
            cases[own[0]] = replace(first, verdict=verdict, score=score, feedback=Feedback(comment), comment=comment)
        else:  # The cases stay as they were, and one more entry makes up the difference.
            for index in own:
                if cases[index].verdict is Verdict.GRADER_ERROR:
                    cases[index] = replace(cases[index], verdict=Verdict.SKIPPED)
            change, said = (
                score - earned([cases[index] for index in own]),
                f"Set to {points(score)} by staff: {comment}",
            )
            entry = CaseResult(
                group,
                "Changed by staff",
                False,
                Verdict.PASSED,
                change,
                ZERO,
                Feedback(said),
                part=first.part,
                comment=said,
            )
            cases.insert(own[-1] + 1, entry)
    return replace(result, cases=tuple(cases))
