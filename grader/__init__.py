"""An autograder for programming courses. `__all__` is the public API; everything else is internal."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grader.engine import grade
    from grader.hooks.allowances import Step
    from grader.hooks.evidence import Probe
    from grader.model.checkers import Fault, Run
    from grader.model.errors import AuthorError, UsageError
    from grader.model.result import Evidence, Picture, Result, Verdict

__all__ = [
    "AuthorError",
    "Evidence",
    "Fault",
    "Picture",
    "Probe",
    "Result",
    "Run",
    "Step",
    "UsageError",
    "Verdict",
    "grade",
]

_HOMES = {
    "AuthorError": "model.errors",
    "Evidence": "model.result",
    "Picture": "model.result",
    "Probe": "hooks.evidence",
    "Fault": "model.checkers",
    "Result": "model.result",
    "Run": "model.checkers",
    "Step": "hooks.allowances",
    "UsageError": "model.errors",
    "Verdict": "model.result",
    "grade": "engine",
}


def __getattr__(name: str) -> object:
    """Names are loaded when first used, so that importing the package costs next to nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(f"grader.{_HOMES[name]}"), name)
