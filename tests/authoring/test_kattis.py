"""Kattis problem packages: an imported one judges and scores as the format's specification says."""

from pathlib import PurePosixPath

import pytest

from grader import assignment, engine
from grader.authoring.importers import kattis
from grader.authoring.importers.draft import write_draft
from grader.engine import scores as scoring
from grader.groups.inputs.pairs import parse_validator_args
from grader.groups.kind import CaseOutcome
from grader.judge.texts import check_match
from grader.model.errors import AuthorError, UsageError
from grader.model.result import PASSED, Judgement, Verdict, sum_scores
from tests.held import BLANK
from tests.support import cli, cli_json, grade, need_program, verdicts, write

NEW = "problem_format_version: 2025-09\n"
ECHO = {"submissions/accepted/a.py": "print(input())"}


def cases(*names):
    return {f"data/{name}.{suffix}": "7\n" for name in names for suffix in ("in", "ans")}


def draft_of(files):
    return kattis.make_draft({PurePosixPath(name): text.encode() for name, text in files.items()})


@pytest.fixture
def imported(tmp_path):
    """Return the assignment's folder. Unlike `grader new`, it runs no solution."""

    def run(files):
        folders = [tmp_path / top / "p" for top in ("testcases", "reference", "student_template")]
        write_draft(draft_of(files), "p", folders)
        return folders[0]

    return run


def score_without(folder, failing):
    plan = engine.make_plan(assignment.load(folder))
    wrong = Judgement(Verdict.WRONG)
    findings = {case.key: CaseOutcome(wrong if case.name[-2:] in failing.split() else PASSED) for case in plan.cases}
    return sum_scores(scoring.score(BLANK, plan, findings).cases)


TREE = ECHO | cases("sample/s1", "secret/a/a1", "secret/a/a2", "secret/b/b1", "secret/b/b2")


def scored(a, b, secret=""):
    settings = {"secret/a": a, "secret/b": b, "secret": secret}
    files = {f"data/{folder}/test_group.yaml": f"{{{text}}}" for folder, text in settings.items() if text}
    return TREE | files | {"problem.yaml": f"{NEW}type: scoring"}


def legacy(root="", secret="", a="", b=""):
    settings = {"": root, "secret/": secret, "secret/a/": a, "secret/b/": b}
    files = {f"data/{folder}testdata.yaml": f"{{{text}}}" for folder, text in settings.items()}
    return TREE | files | {"problem.yaml": "type: scoring"}


ROOT = "on_reject: continue, grader_flags: ignore_sample"
PARTS = "grader_flags: first_error accept_if_any_accepted"
A, B = "grader_flags: min, accept_score: 30", "grader_flags: min, accept_score: 70"


@pytest.mark.parametrize(
    ("files", "scores"),
    [
        (scored("max_score: 10", "max_score: 90"), {"": 100, "s1": 100, "a1": 90, "b2": 10}),
        (scored("", ""), {"": 100, "b1": 75}),
        (scored("", "", "max_score: 8, score_aggregation: min"), {"": 8, "a1": 0}),
        (scored("max_score: 10, score_aggregation: sum", "max_score: 90"), {"a1": 95}),
        (scored("max_score: 10", "max_score: 90", "score_aggregation: pass-fail"), {"": 100, "a1": 0}),
        (scored("max_score: 10", "max_score: 90", "require_pass: sample"), {"s1": 0, "a1": 90}),
        (
            scored("max_score: 10, require_pass: sample", "max_score: 90, require_pass: [secret/a]"),
            {"": 100, "s1": 0, "a1": 0, "b1": 10},
        ),
        (
            legacy(ROOT, PARTS, A, B) | {"problem.yaml": "problem_format_version: 2023-07-draft\ntype: scoring"},
            {"a1": 70},
        ),
        (legacy(), {"": 5, "s1": 0, "b2": 0}),
        (legacy(ROOT, PARTS, A, B), {"": 100, "s1": 100, "a1": 70, "b1": 30}),
        (legacy(ROOT, f"{PARTS}, on_reject: break", A, B), {"a1": 0, "b1": 30}),
        (legacy("grader_flags: ignore_sample", f"{PARTS}, on_reject: continue", A, B), {"s1": 0, "a1": 70}),
        (legacy(ROOT, "grader_flags: always_accept avg, accept_score: 40"), {"": 40, "a1": 30}),
    ],
)
def test_scores(imported, files, scores):
    folder = imported(files)
    assert {failing: score_without(folder, failing) for failing in scores} == scores
    assert not [item for item in draft_of(files).to_do if "scor" in item]


@pytest.mark.parametrize(
    ("files", "text"),
    [
        (legacy(ROOT, "grading: custom"), "data/secret by hand. Its grader"),
        (legacy(ROOT, "grader_flags: sum", PARTS), "data/secret by hand"),
        (legacy(ROOT, "grader_flags: always_accept max"), "data/secret/a by hand"),
        (scored("max_score: unbounded", "max_score: 5", "max_score: unbounded"), "data/secret/a, whose score has no"),
    ],
)
def test_scoring_that_cannot_be_kept_is_named(files, text):
    assert text in " ".join(draft_of(files).to_do)


@pytest.mark.parametrize(
    ("files", "text"),
    [
        (scored("max_score: many", "max_score: 1"), "`max_score` of data/secret/a must be a number"),
        (scored("max_score: 1, require_pass: secret/b", "max_score: 1"), "no earlier group"),
        (scored("max_score: 1", ""), "cases outside them"),
        (legacy(ROOT, PARTS, A, B) | cases("secret/c1"), "cases outside them"),
        (scored("max_score: 10", "max_score: 90", "score_aggregation: min"), "min` over the groups"),
        (legacy(a="scoring: {score: 3}", b="scoring: {score: 4}"), "data/secret/a has `scoring`"),
    ],
)
def test_a_wrong_package_is_refused(files, text):
    with pytest.raises(UsageError, match=text):
        draft_of(files)


def test_wrong_arguments_of_the_validator_are_an_error_of_the_assignment(imported):
    folder = imported(scored("max_score: 1, output_validator_args: [float_tolerance]", "max_score: 1"))
    with pytest.raises(AuthorError, match="followed by a number"):
        engine.make_plan(assignment.load(folder))


@pytest.mark.parametrize(
    ("args", "answer", "accepted", "rejected"),
    [
        ("", "Yes 1.0", "yES\n\n1.0", "Yes 1"),
        ("case_sensitive", "Yes", " Yes", "yes"),
        ("float_absolute_tolerance 0.5", "1000", "1000.5", "1001"),
        ("float_relative_tolerance 0.5", "0.1", "0.14", "0.19"),
        ("float_absolute_tolerance 1 float_relative_tolerance 0.01", "1 1000", "2 1009", "2.5 1000"),
        ("float_tolerance 0", "1", "1.0", "1.01"),
        ("space_change_sensitive", "a b\n", "A b\n", "a  b\n"),
        ("space_change_sensitive", "a\n", "a\n", "a"),
        ("space_change_sensitive", "a\n", "a\n", " a\n"),
    ],
)
def test_the_default_validator(args, answer, accepted, rejected):
    match = parse_validator_args(args.split())._replace(text=answer)
    assert check_match(match, accepted, "the output", None) is None
    assert check_match(match, rejected, "the output", None) is not None


@pytest.mark.parametrize(
    "settings",
    [
        {
            "problem.yaml": NEW,
            "data/secret/a/test_group.yaml": "output_validator_args: [float_tolerance, '0.5']",
            "data/secret/a/a2.yaml": "output_validator_args: []",
            "data/secret/b/test_group.yaml": "",
            "data/secret/b/b2.yaml": "output_validator_args: [float_absolute_tolerance, '0.5']",
        },
        scored("max_score: 1, output_validator_args: [float_tolerance, '{{e}}']", "max_score: 1")
        | {
            "problem.yaml": f"{NEW}type: scoring\nconstants: {{e: 0.5}}",
            "data/secret/a/a2.yaml": "output_validator_args: [case_sensitive]",
            "data/secret/b/b2.yaml": "output_validator_args: [float_tolerance, '0.5']",
        },
    ],
)
def test_a_tolerance_holds_only_where_it_is_given(imported, tmp_path, settings):
    result = grade(imported(TREE | settings), write(tmp_path / "near", {"main.py": "print(7.25)"}))
    assert [case.name[-2:] for case in result.cases if not case.failed] == ["a1", "b2"]


def test_a_package_with_includes_arguments_and_files_works_in_a_student_bundle(tmp_path):
    source = "import sys, lib\nprint(lib.K * int(sys.argv[1]) * open('in/n.in', 'rb').read()[0])"
    files = cases("sample/1", "secret/1") | {
        "problem.yaml": f"{NEW}type: scoring",
        "include/default/lib.py": "K = 0",
        "include/python3/lib.py": "K = 1",
        "data/sample/test_group.yaml": "args: ['7']",
        "data/sample/1.files/in/n.in": b"\x01\xff",
        "data/secret/1.yaml": "{args: ['1'], hint: Read the file.}",
        "data/secret/1.files/in/n.in": b"\x07\xfe",
        "submissions/accepted/a.py": source,
    }
    course = write(tmp_path / "course", {})
    assert "passes 2 of 2" in cli("new", "p", "--from", write(tmp_path / "p", files), cwd=course).stdout
    assert cli("export", "p", "--for", "student", "--out", "b", cwd=course).returncode == 0
    assert not list((course / "b").rglob("secret"))
    write(course / "b", {"main.py": source})
    assert [case["verdict"] for case in cli_json("check", cwd=course / "b")["cases"]] == ["passed"]
    result = grade(course / "testcases/p", write(tmp_path / "wrong", {"main.py": "print(0)"}))
    assert result.cases[1].hint == "Read the file."


@pytest.mark.parametrize(
    ("program", "include", "name", "source"),
    [
        ("python3", {"python3/__main__.py": "import seven\nprint(seven.N)"}, "seven.py", "N = 7"),
        (
            "gcc",
            {"c/main.c": '#include <stdio.h>\nint seven(void);\nint main(void) { printf("%d", seven()); }'},
            "seven.c",
            "int seven(void) { return 7; }",
        ),
        (
            "javac",
            {"java/Main.java": "class Main { public static void main(String[] a) { System.out.print(Seven.N); } }"},
            "Seven.java",
            "class Seven { static int N = 7; }",
        ),
        ("g++", {}, "a.cxx", 'extern "C" int puts(const char *);\nint main() { if consteval {} else { puts("7"); } }'),
    ],
)
def test_a_solution_is_built_as_on_kattis(imported, tmp_path, program, include, name, source):
    need_program(program)
    files = {f"include/{path}": text for path, text in include.items()}
    folder = imported(files | cases("secret/1") | {"problem.yaml": NEW, f"submissions/accepted/{name}": source})
    assert verdicts(grade(folder, next((tmp_path / "reference/p").iterdir()))) == ["passed"]


def test_rust_has_the_edition_of_kattis():
    entry = kattis.programs.entry_settings(kattis.read_package({}), "rust")
    assert "--edition 2021" in entry["build"]
