"""Reading sanitizers' reports and the log of exits, without running a program."""

import pytest

from grader.languages.command import exits, sanitizers
from grader.languages.command.faults import SourceLine
from grader.languages.command.ownership import Owners
from grader.model.observation import StepOutcome

CHECK = "int f(int);\nint main(void) { return f(2) != 4; }"


def test_an_unknown_report_is_quoted_without_its_addresses():
    outcome = StepOutcome(stderr="==7==ERROR: AddressSanitizer: use-after-poison on address 0x61 at pc 0x55\n")
    assert sanitizers.with_report(outcome, (), has_ubsan=False).detail == "A sanitizer stopped it: use-after-poison."


def test_a_program_without_ubsan_may_print_its_own_runtime_error():
    outcome = StepOutcome(stdout="input.c:3:1: runtime error: division by zero\n", exit_code=0)
    assert sanitizers.with_report(outcome, (), has_ubsan=False) == outcome


@pytest.mark.parametrize(
    ("report", "lines"),
    [
        ("sum.calc:3:1: runtime error: division by zero\n", None),
        ("lab.c:3:1: runtime error: division by zero\n", [3]),
        ("lab.def:3:1: runtime error: division by zero\n    #0 0x1 in f lab.c:7\n", [7]),
    ],
)
def test_ubsans_report_is_told_from_an_interpreters_own(report, lines):
    raised = sanitizers.with_report(StepOutcome(stderr=report, exit_code=0), {"lab.c"}, has_ubsan=True).raised
    assert (raised and [frame.where.line for frame in raised.frames]) == lines


def test_assembly_with_its_own_entry_point_is_no_driver():
    library = {"print.s": b"print: ret"}
    assert not Owners({"lab.s": b"_start: call print"}, library).may_be_driver(b"")
    assert Owners({"lab.s": b"square: ret"}, library).may_be_driver(b"")


@pytest.mark.parametrize(("rest", "is_held"), [("", True), ("7\treturn\t0\n", False), ("7\treturn\t1\n", False)])
def test_a_suite_doubts_a_driver_whose_end_was_not_logged(rest, is_held):
    log = f"7\tstart\t0\tcheck\t20\tcheck\t10\n{rest}"
    owners = Owners({"lab.c": b""}, {"check.c": CHECK.encode()})
    found = exits.ExitLog(log, owners, {}, lambda stack: [SourceLine("check.c", 2, "main")]).exit_in_suite()
    assert bool(found and found.doubt) == is_held


def test_a_log_that_makes_no_sense_blames_nobody():
    log = "7\texit\t0\tcheck\tzz\n8\tfork\t9\n\x00\n8\texit\t0\tcheck\t10\n7\tstart\n"
    owners = Owners({"lab.c": b""}, {"check.c": CHECK.encode()})
    parsed = exits.ExitLog(log, owners, {}, lambda stack: [SourceLine("lab.c", 1, "f")])
    assert parsed.exit_in_suite() is None
    assert parsed.exit_in_case([b"\x7fELF\x02 /lib/ld-linux.so"]).doubt
