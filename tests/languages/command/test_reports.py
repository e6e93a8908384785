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
    assert not Owners({"lab.s": b"_start: call print"}, library, "lab.s").may_be_driver(b"")
    assert Owners({"lab.s": b"square: ret"}, library, "lab.s").may_be_driver(b"")


@pytest.mark.parametrize(("rest", "is_held"), [("", True), ("7\treturn\t0\n", False), ("7\treturn\t1\n", False)])
def test_a_suite_doubts_a_driver_whose_end_was_not_logged(rest, is_held):
    log = f"7\tstart\t0\tcheck\t20\tcheck\t10\n{rest}"
    owners = Owners({"lab.c": b""}, {"check.c": CHECK.encode()}, "lab.c")
    found = exits.ExitLog(log, owners, {}, lambda stack: [SourceLine("check.c", 2, "main")]).exit_in_suite()
    assert bool(found and found.doubt) == is_held


def test_a_log_that_makes_no_sense_blames_nobody():
    log = "7\texit\t0\tcheck\tzz\n8\tfork\t9\n\x00\n8\texit\t0\tcheck\t10\n7\tstart\n"
    owners = Owners({"lab.c": b""}, {"check.c": CHECK.encode()}, "lab.c")
    parsed = exits.ExitLog(log, owners, {}, lambda stack: [SourceLine("lab.c", 1, "f")])
    assert parsed.exit_in_suite() is None
    assert parsed.exit_in_case(["./check"], [b"\x7fELF\x02 /lib/ld-linux.so"]).doubt


@pytest.mark.parametrize(
    ("name", "source", "line"),
    [
        ("a.c", "/* one\ntwo */\nexit (0);", 3),
        ("a.c", "exit(EXIT_SUCCESS);", 1),
        ("a.c", "_exit(1 - ok);", 1),
        ("a.c", "exit(256);", 1),
        ("a.c", 'errx(0, "done");', 1),
        ("a.c", 'execlp("true", "true", 0);', 1),
        ("a.c", '__asm__ volatile ("syscall");', 1),
        ("a.c", "ExitProcess(0);", 1),
        ("a.js", "process.exit()", 1),
        ("a.go", "os.Exit(0)", 1),
        ("a.rs", "std::process::exit(0);", 1),
        ("a.rb", "def f\n  exit\nend", 2),
        ("a.py", "raise SystemExit", 1),
        ("a.c", 'exit(1); exit (-1); exit(EXIT_FAILURE); err(2, "no");', None),
        ("a.c", '// exit(0);\nputs("3. Exit"); atexit(tidy); find_exit(maze); int exit = 0;', None),
        ("a.py", "if a // b: sys.exit(0)", 1),
        ("a.js", "get('https://a'); process.exit(0)", 1),
        ("a.sh", "ls ./*.txt\nexit $?\nls */", 2),
        ("a.sh", "[ $# = 0 ] && exit # later", 1),
        ("a.sh", "exit 1", None),
        ("a.js", "/a/.exec(text)", None),
        ("a.py", "# to exit\ninput('quit (y/n)')\nsys.exit('bad input')", None),
    ],
)
def test_a_call_that_may_end_a_program_with_status_0_is_found(name, source, line):
    found = Owners({name: source.encode(), "notes.txt": b"exit(0)"}, {}, name).possible_exit
    assert found == (line and (name, line))


@pytest.mark.parametrize(
    ("provided", "command", "expected"),
    [
        ("run(process.argv[2])", "node course.js lab.js", True),
        ("require('./lab')", "npm test", True),
        ("function main() {}", "npm test", True),
        ("", "node -e require('./lab')", True),
        ("require('./lab')", "node ./lab.js", False),
        ("// A helper for the lab, with no main().", "npm start", False),
        ("exports.pad = text => text", "npm start", False),
    ],
)
def test_a_provided_source_in_another_language_may_be_a_driver(provided, command, expected):
    owners = Owners({"lab.js": b""}, {"course.js": provided.encode()}, "lab.js")
    assert owners.may_run_driver(command.split()) == expected


def test_a_driver_may_be_in_another_language_than_the_entry():
    assert Owners({"lab.py": b""}, {"test.sh": b"python3 -c 'import lab'"}, "lab.py").may_run_driver(["./test.sh"])
    assert Owners({"lab.c": b"int f();"}, {"test.py": b"CDLL(name)"}, "lab.c").may_run_driver(["./test.py"])


def test_a_class_that_the_command_names_is_no_driver():
    owners = Owners({"Game.java": b""}, {"Draw.java": b"void main() {}"}, "Game.java")
    assert not owners.may_run_driver(["java", "Game"])


@pytest.mark.parametrize(("name", "built"), [("lab.js", {}), ("lab.c", {"lab.so": b""})])
def test_an_interpreter_that_loaded_the_library_is_still_unwatched(name, built):
    owners = Owners({name: b"exit(0);"}, {"lab.h": b"", "check.js": b""}, name)
    log = exits.ExitLog("7\tbegin\t0\n7\twatched\t0\n", owners, built, lambda stack: [])
    assert log.exit_in_case(["node", "check.js"], []).doubt
