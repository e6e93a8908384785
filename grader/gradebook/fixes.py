"""What a fix by staff does to a submission's result."""

from dataclasses import replace
from fractions import Fraction

from grader.gradebook.site_records import Fix
from grader.model import holds
from grader.model.result import ZERO, CaseResult, Feedback, Result, Verdict

FIX_ENTRY = "Fixed by staff"


def apply_fix(original: Result, fixed: Result, fix: Fix) -> Result:
    """Return the `fixed` result with an entry for the charge and the diff, or the `original` if that is no worse."""
    reason = f"Staff changed your code as shown here, and graded it again. {fix.reason}"
    feedback = Feedback(reason, mistake="is fixed by staff", trace=fix.diff)
    entry = CaseResult(FIX_ENTRY, FIX_ENTRY, False, Verdict.WRONG, -fix.charge, ZERO, feedback)
    charged = replace(
        fixed, cases=(*fixed.cases, entry), alternatives=tuple((*each, entry) for each in fixed.alternatives)
    )
    if original.withheld or fixed.withheld or _points(holds.accept_all(charged)) > _points(original):
        return charged
    note = f"The fix by {fix.author} is not used: after its charge, it gives no more points than the original."
    return replace(original, staff_notes=(*original.staff_notes, note))


def _points(result: Result) -> Fraction:
    return (result.score or ZERO) + result.bonus
