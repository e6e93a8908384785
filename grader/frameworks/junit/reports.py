"""The harness's reports → outcomes. It shares a JVM with a student's code or tests, so nothing in one is trusted."""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from grader.frameworks.junit import outlines
from grader.frameworks.junit.build import Prepared
from grader.model.errors import Location
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import Statement, Test, TestOutcome, TestStatus
from grader.model.text import clip
from grader.protocol import replies

_MAX_PLACES, _MAX_LINES, _MAX_WANTED = 3, 8, 3
_NOT_FOUND = "The list of tests is made from values in your code. With yours, this test is not in it."
_PACKAGE = re.compile(r"\b(?:java|org\.junit|org\.opentest4j)(?:\.[a-z]\w*)*\.(?=[A-Z])")
_HASH = re.compile(r"(?<=[\w;])@[0-9a-f]{1,8}\b(?![.@-]\w)")  # as in `Node@1b6d`; it differs from run to run
_OTHER_JAVA = re.compile(r"\$\$Lambda[$/\w]*|/\S*rungrader-scratch-\w+/slot-\d+(?:/work)?/?")


def wanted_by_line(prepared: Prepared) -> dict[str, list[list[Any]]]:
    """What each line of a suite uses of the reference: a class, a member or "", its declaration, and its shapes."""
    wanted: dict[str, list[list[Any]]] = {}
    for path, line, owner, name, declaration in prepared.tests.uses:
        row = [owner, name, declaration, outlines.shapes(prepared.classes, owner, name)]
        wanted.setdefault(str(Location(path, line)), []).append(row)
    return wanted


class Reports:
    """For one suite on one code. `wanted` is what `wanted_by_line` gave."""

    def __init__(self, prepared: Prepared, wanted: Mapping[str, list[list[Any]]]) -> None:
        self._prepared = prepared
        self._wanted = wanted

    def outcome(self, report: Mapping[str, Any], test: Test) -> TestOutcome:
        """May raise any of `replies.PARSE_ERRORS`."""
        if report["status"] == "absent":
            return self._absent(test)
        if report["status"] != "failed":
            return TestOutcome(TestStatus[report["status"].upper()])
        places = [Location(self._prepared.tests.files[name], int(line)) for name, line in report["places"]]
        if "uncompiled" in report:
            return self.uncompiled(report["uncompiled"], places[:-1])
        statements = tuple(map(self._statement, places[:1] + places[1:][1 - _MAX_PLACES :] or [test.where]))
        code = StepOutcome()
        if "raised" in report or "stop" in report:
            code = replies.parse(
                json.dumps({key: report[key] for key in ("raised", "stop", "detail") if key in report})
            )
        if "time_out" in report:
            code = StepOutcome(raised=code.raised, stop=Stop.TIME, detail=f"{report['time_out']:g}")
        message = _plain(report.get("message", ""))
        return TestOutcome(
            TestStatus.FAILED,
            code,
            message=message,
            error=str(report.get("error", "")),
            statements=statements,
            explanations=(f"The test says: {message}",) if message and code.raised else (),
            subject=self._last_called(statements[-1]),
        )

    def uncompiled(self, number: int, callers: list[Location]) -> TestOutcome:
        """For a test that needs the part of the suite that has the compiler's error of this number."""
        path, line, message, *_ = self._prepared.tests.errors[number]
        where = Location(path, max(line, 1))
        said = _plain("; ".join(" ".join(row.split()) for row in message.split("\n")))
        lacking = self._lacking(where)
        lines = [f"The test does not compile with this code: {clip(said, 500)}"]
        if lacking and lacking[0][0] not in self._prepared.classes:
            lines = ["The test uses a class that is not there."]
        for owner, name, declaration in lacking:
            if problem := self._prepared.unbuilt.get(owner.partition("$")[0]):
                lines = [f"The test needs {_simple(owner)}. {problem}"]
                break
            lines.append(f"It needs `{declaration}`" + (f" in {_simple(owner)}." if name else "."))
        callers = [caller for caller in callers if caller != where]
        return TestOutcome(
            TestStatus.FAILED,
            StepOutcome(stop=Stop.MISSING, detail="\n".join(lines)),
            statements=tuple(map(self._statement, [*callers[:1], where])),
            subject=_title(*lacking[0][:2]) if lacking else "",
        )

    def _absent(self, test: Test) -> TestOutcome:
        errors = self._prepared.tests.errors
        lost = self._prepared.tests.lost or range(len(errors))
        if not lost:
            return TestOutcome(TestStatus.FAILED, message=_NOT_FOUND)

        def distance(number: int) -> tuple[bool, int]:
            return errors[number][0] != test.where.file, abs(errors[number][1] - test.where.line)

        return self.uncompiled(min(lost, key=distance), [])

    def _lacking(self, where: Location) -> list[tuple[str, str, str]]:
        """What a line uses that is declared otherwise than in the reference. A member says more than its class."""
        classes = self._prepared.classes
        found = []
        for owner, name, declaration, shapes in self._wanted.get(str(where), ()):
            if not set(shapes) <= set(outlines.shapes(classes, owner, name)):
                found.append((owner, name, declaration))
        missing_classes = [row for row in found if row[0] not in classes and not row[1]]
        return (missing_classes or [row for row in found if row[1]] or found)[:_MAX_WANTED]

    def _last_called(self, statement: Statement) -> str:
        lines = range(statement.where.line, statement.where.line + statement.source.count("\n") + 1)
        rows = [row for line in lines for row in self._wanted.get(str(statement.where._replace(line=line)), ())]
        calls = [_title(owner, name) for owner, name, declaration, _ in rows if "(" in declaration]
        return calls[-1] if calls else ""

    def _statement(self, where: Location) -> Statement:
        """From that line up to the one that closes its brackets."""
        following = self._prepared.sources[where.file].split("\n")[max(where.line - 1, 0) :][:_MAX_LINES]
        lines = []
        depth = 0
        for line in following:
            lines.append(line)
            code = re.sub(r""""(\\.|[^"\\])*"|'(\\.|[^'\\])'|//.*""", "", line)
            depth += code.count("(") - code.count(")")
            if depth <= 0:
                break
        return Statement(where, clip(textwrap.dedent("\n".join(lines)).strip(), 1000))


def _plain(text: object) -> str:
    return _OTHER_JAVA.sub("", _HASH.sub("@…", _PACKAGE.sub("", str(text))))


def _simple(name: str) -> str:
    return re.split(r"[.$]", name)[-1]


def _title(owner: str, name: str) -> str:
    return _simple(owner) if name in ("", "<init>") else f"{_simple(owner)}.{name}"
