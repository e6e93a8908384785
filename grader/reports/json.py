"""The result as JSON, in the format that docs/reference/results.md describes."""

import json
from fractions import Fraction
from typing import Any

from grader.model.result import CaseResult, Result, Verdict

FORMAT = 1


def _number(value: Fraction | None) -> int | float | None:
    """Convert points for JSON: an int if they are whole, and else a float."""
    if value is None:
        return None
    return int(value) if value.denominator == 1 else float(value)


def render(result: Result) -> str:
    """Return the result as indented JSON, with each case on one line."""
    fields: dict[str, Any] = {
        "format": FORMAT,
        "assignment": result.assignment,
        "submission": _escape_surrogates(result.submission),
        "language": result.language,
        "isolation": result.isolation,
        "score": _number(result.score),
        "max_score": _number(result.max_score),
        "manual": {"score": _number(result.manual_score), "max_score": _number(result.manual_max)},
        "bonus": _number(result.bonus),
        "late_penalty": _number(result.late_penalty),
        "total": _number(result.total),
    }
    if result.unseen:
        fields["hidden_max_score"] = _number(sum(result.unseen, Fraction(0)))
    fields["notes"] = list(map(_escape_surrogates, result.notes))
    if result.staff_notes:
        fields["staff_notes"] = list(map(_escape_surrogates, result.staff_notes))
    cases = ",\n".join(f"    {json.dumps(_case_data(case))}" for case in result.cases)
    return f'{json.dumps(fields, indent=2)[:-2]},\n  "cases": [\n{cases}\n  ]\n}}\n'


def _escape_surrogates(text: str) -> str:
    """Replace lone surrogates, which many JSON parsers reject, with backslash escapes."""
    return text.encode(errors="backslashreplace").decode()


def _case_data(case: CaseResult) -> dict[str, Any]:
    """Return one case as its JSON object. A case that is pending or hit a grader error has no score."""
    unknown = case.verdict in (Verdict.PENDING, Verdict.GRADER_ERROR)
    fields: dict[str, Any] = {
        "group": case.group,
        "name": case.name,
        "hidden": case.hidden,
        "verdict": case.verdict.value,
        "score": None if unknown else _number(case.score),
        "max_score": _number(case.max_score),
        "message": _escape_surrogates(case.message),
        "cpu_seconds": None if case.cpu_seconds is None else round(case.cpu_seconds, 4),
        "part": case.part.value,
    }
    if case.hold:
        fields["score_if_accepted"] = _number(case.hold.if_accepted)
    if case.evidence:
        fields["evidence"] = [each._replace(detail=_escape_surrogates(each.detail))._asdict() for each in case.evidence]
    return fields
