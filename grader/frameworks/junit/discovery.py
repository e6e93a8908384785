"""Turning the harness's descriptions of tests into `Test`s with unique ids."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from grader.frameworks.junit.build import CompiledTests
from grader.frameworks.junit.order import JUnitAddress
from grader.model.errors import Location
from grader.model.suites import Test

_MAX_TITLE_LENGTH = 200


def classes_to_ask(compiled: CompiledTests, paths: tuple[str, ...]) -> list[str]:
    """Return the classes of the files in `paths` that may have tests: all but anonymous and local ones."""
    names = [name for name, path in compiled.files.items() if path in paths]
    return [name for name in names if not any(part[:1].isdigit() for part in name.split("$"))]


def parse_test(row: Mapping[str, Any], asked: JUnitAddress, compiled: CompiledTests) -> Test:
    """Return the test that a row describes, with its address as `uses`. May raise any of `replies.PARSE_ERRORS`."""
    file = compiled.files.get(row["class"]) or compiled.files[asked.root]
    classes = row["class"].rpartition(".")[2].split("$")
    if classes[0] == PurePosixPath(file).stem:
        del classes[0]
    line = compiled.symbols.method_lines.get(f"{row['home']}#{row['name'].partition('[')[0]}", 1)
    grading = dict(row["grading"])
    return Test(
        id=f"{PurePosixPath(file).name}::{'.'.join([*classes, row['name']])}",
        where=Location(compiled.files.get(row["home"], file), line),
        title=" ".join(filter(None, [grading.get("name") or row["title"], row["variant_title"]]))[:_MAX_TITLE_LENGTH],
        weight=str(grading.get("max_score") or grading.get("points") or ""),
        is_secret=str(grading.get("visibility", "visible")).lower() != "visible",
        uses=tuple(asked._replace(selector=str(row["selector"]))),
    )


def with_unique_ids(tests: Iterable[Test]) -> list[Test]:
    """Return the tests with a number on each id that an earlier one has, as the overloads of a method do."""
    seen: Counter[str] = Counter()
    named = []
    for test in tests:
        seen[test.id] += 1
        named.append(test._replace(id=f"{test.id} ({seen[test.id]})") if seen[test.id] > 1 else test)
    return named
