"""The harness's descriptions of tests → tests, each with a name of its own."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from grader.languages.java.suites.preparing import CompiledTests
from grader.model.errors import Where
from grader.model.suites import Test

_LONGEST_TITLE = 200


def classes_to_ask(compiled: CompiledTests, paths: tuple[str, ...]) -> list[str]:
    """Those of the files in `paths`, but for anonymous and local ones. Outer ones come first."""
    names = [name for name, path in compiled.files.items() if path in paths]
    return [name for name in names if not any(part[:1].isdigit() for part in name.split("$"))]


def test_of(row: Mapping[str, Any], framework: int, root: str, compiled: CompiledTests) -> Test:
    """Its `uses` say how the harness finds it again. May raise any of `replies.NONSENSE`."""
    file = compiled.files.get(row["class"]) or compiled.files[root]
    classes = row["class"].rpartition(".")[2].split("$")
    if classes[0] == PurePosixPath(file).stem:
        del classes[0]
    line = compiled.methods.get(f"{row['home']}#{row['name'].partition('[')[0]}", 1)
    grading = dict(row["grading"])
    return Test(
        id=f"{PurePosixPath(file).name}::{'.'.join([*classes, row['name']])}",
        where=Where(compiled.files.get(row["home"], file), line),
        title=str(grading.get("name") or row["title"])[:_LONGEST_TITLE],
        weight=str(grading.get("max_score") or grading.get("points") or ""),
        is_secret=str(grading.get("visibility", "visible")).lower() != "visible",
        uses=(str(framework), root, str(row["selector"])),
    )


def variant_of(test: Test, row: Mapping[str, Any]) -> Test:
    assert test.uses
    title = " ".join(filter(None, [test.title, str(row["title"])]))[:_LONGEST_TITLE]
    return test._replace(id=f"{test.id}{row['name']}", title=title, uses=(*test.uses[:2], str(row["selector"])))


def in_order(tests: list[Test]) -> Iterator[Test]:
    """As they stand in their files. Overloads of one method are numbered."""
    seen: Counter[str] = Counter()
    for test in sorted(tests, key=lambda test: (test.file, test.where)):
        seen[test.id] += 1
        yield test._replace(id=f"{test.id} ({seen[test.id]})") if seen[test.id] > 1 else test
