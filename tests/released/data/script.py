"""Prints what the public API says about a submission."""

import sys

import grader
from grader import AuthorError, Evidence, Fault, Picture, Probe, Result, Run, UsageError, Verdict

result = grader.grade("course/testcases/shop", "class/bo", isolation="auto")
print(isinstance(result, Result), result.assignment, result.title, result.submission, result.language)
print(result.score, result.max_score, result.manual_score, result.manual_max)
print(result.bonus, result.late_penalty, result.total, result.withheld, len(result.notes))
for case in result.cases:
    print(case.group, case.name, case.hidden, case.verdict, case.score, case.max_score, case.part, bool(case.message))
    print(*[(each.name, each.holds) for each in case.evidence], *[each.name for each in case.pictures])
print([case.name for case in result.for_student().cases if case.hidden])
print([verdict.value for verdict in Verdict])
print(Evidence("a", None, "b"), Picture("a", "<svg/>").svg, Fault("a", "b", 1, "c").at, Run(".", {"n": 1}, 2).returned)
print(issubclass(AuthorError, UsageError), callable(Probe.call), callable(Probe.script))
try:
    grader.grade("no such assignment", "class/bo")
except UsageError:
    print("UsageError", file=sys.stdout)
