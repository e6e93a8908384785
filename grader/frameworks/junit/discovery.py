"""The harness's descriptions of tests → tests, each with a name of its own."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from grader.frameworks.junit.build import CompiledTests
from grader.frameworks.junit.order import Address
from grader.model.errors import Location
from grader.model.suites import Test

_LONGEST_TITLE = 200


def classes_to_ask(compiled: CompiledTests, paths: tuple[str, ...]) -> list[str]:
    """Those of the files in `paths`, but for anonymous and local ones. Outer ones come first."""
    names = [name for name, path in compiled.files.items() if path in paths]
    return [name for name in names if not any(part[:1].isdigit() for part in name.split("$"))]


def test_of(row: Mapping[str, Any], asked: Address, compiled: CompiledTests) -> Test:
    """Return the test that a row describes, with its address as `uses`. May raise any of `replies.NONSENSE`."""
    file = compiled.files.get(row["class"]) or compiled.files[asked.root]
    classes = row["class"].rpartition(".")[2].split("$")
    if classes[0] == PurePosixPath(file).stem:
        del classes[0]
    line = compiled.methods.get(f"{row['home']}#{row['name'].partition('[')[0]}", 1)
    grading = dict(row["grading"])
    return Test(
        id=f"{PurePosixPath(file).name}::{'.'.join([*classes, row['name']])}",
        where=Location(compiled.files.get(row["home"], file), line),
        title=" ".join(filter(None, [grading.get("name") or row["title"], row["variant_title"]]))[:_LONGEST_TITLE],
        weight=str(grading.get("max_score") or grading.get("points") or ""),
        is_secret=str(grading.get("visibility", "visible")).lower() != "visible",
        uses=tuple(asked._replace(selector=str(row["selector"]))),
    )


def with_own_ids(tests: Iterable[Test]) -> list[Test]:
    """Return the tests with a number on each id that an earlier one has, as the overloads of a method do."""
    seen: Counter[str] = Counter()
    named = []
    for test in tests:
        seen[test.id] += 1
        named.append(test._replace(id=f"{test.id} ({seen[test.id]})") if seen[test.id] > 1 else test)
    return named


def by_line(tests: Iterable[Test]) -> list[Test]:
    """Return the tests as they stand in their files."""
    return sorted(tests, key=lambda test: (test.file, test.where))
