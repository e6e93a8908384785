"""Parsing the harness's reports into outcomes. It shares a JVM with a student's code, so nothing in one is trusted."""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from grader.frameworks.junit.build import BuiltSuite
from grader.frameworks.junit.info import ExpectedUse
from grader.languages.java.symbols import simple_name, top_level_class
from grader.model.errors import Location
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import Statement, Test, TestOutcome, TestStatus
from grader.model.text import clip
from grader.protocol import replies

_MAX_PLACES, _MAX_LINES, _MAX_WANTED = 3, 8, 3
_NOT_FOUND = "The list of tests is made from values in your code. With yours, this test is not in it."
_PACKAGE = re.compile(r"\b(?:java|org\.junit|org\.opentest4j)(?:\.[a-z]\w*)*\.(?=[A-Z])")
_HASH = re.compile(r"(?<=[\w;])@[0-9a-f]{1,8}\b(?![.@-]\w)")  # as in `Node@1b6d`; it differs from run to run
_UNSTABLE_NAME = re.compile(r"\$\$Lambda[$/\w]*|/\S*rungrader-scratch-\w+/slot-\d+(?:/work)?/?")


class ReportParser:
    """Parses the reports of one suite on one submission or solution."""

    def __init__(self, built: BuiltSuite) -> None:
        self._built = built

    def outcome(self, report: Mapping[str, Any], test: Test) -> TestOutcome:
        """Convert the report for a test. A malformed one raises any of `replies.PARSE_ERRORS`."""
        if report["status"] == "absent":
            return self._absent_outcome(test)
        if report["status"] != "failed":
            return TestOutcome(TestStatus[report["status"].upper()])
        places = [Location(self._built.tests.files[name], int(line)) for name, line in report["places"]]
        if "uncompiled" in report:
            return self.uncompiled(report["uncompiled"], places[:-1])
        del places[1 : 1 - _MAX_PLACES]  # The outermost and the innermost ones are shown.
        statements = tuple(map(self._statement, places or [test.where]))
        code = StepOutcome()
        if "raised" in report or "stop" in report:
            reply = {key: report[key] for key in ("raised", "stop", "detail") if key in report}
            code = replies.parse(json.dumps(reply))
        if "time_out" in report:
            code = StepOutcome(raised=code.raised, stop=Stop.TIME, detail=f"{report['time_out']:g}")
        message = _clean_message(report.get("message", ""))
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
        """Return the failure of a test that reached the suite's compile error of this number, by way of `callers`."""
        path, line, message, *_ = self._built.tests.errors[number]
        where = Location(path, max(line, 1))
        summary = _clean_message("; ".join(" ".join(row.split()) for row in message.split("\n")))
        lacking = self._lacking_uses(where)
        lines = [f"The test does not compile with this code: {clip(summary, 500)}"]
        if lacking and lacking[0].owner not in self._built.program.classes:
            lines = ["The test uses a class that is not there."]
        for use in lacking:
            owner = simple_name(use.owner)
            if problem := self._built.unbuilt.get(top_level_class(use.owner)):
                lines = [f"The test needs {owner}. {problem}"]
                break
            lines.append(f"It needs `{use.declaration}`" + (f" in {owner}." if use.member else "."))
        callers = [caller for caller in callers if caller != where]
        return TestOutcome(
            TestStatus.FAILED,
            StepOutcome(stop=Stop.MISSING, detail="\n".join(lines)),
            statements=tuple(map(self._statement, [*callers[:1], where])),
            subject=_title(lacking[0]) if lacking else "",
        )

    def _absent_outcome(self, test: Test) -> TestOutcome:
        """Return the failure of a test that JUnit did not find. If the suite has compile errors, blame the nearest."""
        errors = self._built.tests.errors
        lost = self._built.tests.lost or range(len(errors))
        if not lost:
            return TestOutcome(TestStatus.FAILED, message=_NOT_FOUND)

        def distance(number: int) -> tuple[bool, int]:
            path, line, *_ = errors[number]
            return path != test.where.file, abs(line - test.where.line)

        return self.uncompiled(min(lost, key=distance), [])

    def _lacking_uses(self, where: Location) -> list[ExpectedUse]:
        """Return what a line of the suite uses that the code lacks, or declares otherwise than the reference.

        Missing classes are the most telling, then members, and then classes whose headings differ.
        """
        classes = self._built.code.symbols.declarations
        uses = dict.fromkeys(self._built.expected_uses.get(str(where), ()))
        lacking = [
            use
            for use in uses
            if all(_shape(use.declaration) != _shape(declaration) for _, declaration in classes.get(use.owner, ()))
        ]
        missing_classes = [use for use in lacking if use.owner not in classes and not use.member]
        members = [use for use in lacking if use.member]
        return (missing_classes or members or lacking)[:_MAX_WANTED]

    def _last_called(self, statement: Statement) -> str:
        """Return the name of the last method or constructor of the tested code that a statement calls, or ""."""
        called = ""
        for offset in range(statement.source.count("\n") + 1):
            where = statement.where._replace(line=statement.where.line + offset)
            for use in self._built.expected_uses.get(str(where), ()):
                if "(" in use.declaration:
                    called = _title(use)
        return called

    def _statement(self, where: Location) -> Statement:
        """Return the suite's source from this line up to the one that closes its brackets."""
        following = self._built.sources[where.file].split("\n")[max(where.line - 1, 0) :][:_MAX_LINES]
        lines = []
        depth = 0
        for line in following:
            lines.append(line)
            code = re.sub(r""""(\\.|[^"\\])*"|'(\\.|[^'\\])'|//.*""", "", line)
            depth += code.count("(") - code.count(")")
            if depth <= 0:
                break
        return Statement(where, clip(textwrap.dedent("\n".join(lines)).strip(), 1000))


def _shape(declaration: str) -> str:
    """Return a declaration without what students may name freely: parameters, and type variables like `T`."""
    return re.sub(r" \w+(?=[,)])|\b[A-Z]\b(?!\(|$)", "", declaration)


def _title(use: ExpectedUse) -> str:
    """Return a name like `Box.size`, or just `Box` for the class or its constructor."""
    owner = simple_name(use.owner)
    return owner if use.member in ("", "<init>") else f"{owner}.{use.member}"


def _clean_message(text: object) -> str:
    """Return a message without the packages of Java and JUnit, and without what differs from run to run."""
    return _UNSTABLE_NAME.sub("", _HASH.sub("@…", _PACKAGE.sub("", str(text))))
