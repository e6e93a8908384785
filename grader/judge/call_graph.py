"""Which of a submission's functions may call which."""

from collections.abc import Collection

from grader.model.api import bare_name
from grader.model.submission import Build, Function


def possible_callees(build: Build) -> dict[str, list[str]]:
    """Map each function's id to the ids of the functions that it certainly or possibly calls."""
    return {each.id: [callee for callee, _ in each.calls] + list(each.may_call) for each in build.functions}


def reached_from(names: Collection[str], build: Build) -> list[Function]:
    """Return the functions that calling these names of `api` may lead to.

    A method that is only possibly called counts if its class is constructed or named on the way.
    """
    wanted = set(map(bare_name, names))
    callees = possible_callees(build)
    reached: list[Function] = []
    while True:
        inside = {(each.where.file, each.name) for each in reached}
        called = {callee for each in reached for callee, _ in each.calls}
        named = [use.names[0] for use in build.uses if use.own and (use.where.file, *use.inside[-1:]) in inside]
        classes = {"", *names, *named}  # "" is the owner of a plain function.
        possible = {callee for each in reached for callee in callees[each.id]}
        now = [
            each
            for each in build.functions
            if each.name in wanted
            or each.id in called
            or (each.owner in classes and (each.id in possible or each.name == "__init__"))
        ]
        if len(now) == len(reached):
            return reached
        reached = now
