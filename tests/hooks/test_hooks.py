"""Each runaway function here ends by itself within a minute or so, in case the limit fails."""

import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

import grader
from grader import assignment, engine
from grader.hooks.client import Hooks
from grader.model.api import Api, Signature
from grader.model.checkers import CheckerFailed, Run
from grader.model.errors import AuthorError, CodeTimeout, GraderError
from grader.model.values import ANY
from tests.support import cli, cli_process, verdicts, write

GOOD = "def f(n): return n + 1"
CHECKED = "- {call: f, args: {n: 1}, check: c}"
GENERATED = "- {call: f, generate: {using: numbers, count: 1, valid: is_fine}, oracle: reference}"
API = Api({"f": Signature("f", (), ANY)})
MANUAL = "- {group: M, points: 1, manual: Look, evidence: look}"
SHORT = "code_time: 1s"
SLEEP = "__import__('time').sleep(60)"
BACKTRACK = "__import__('re').match('(a+)+$', 'a' * 30 + 'b')"


def hooks_in(folder, seconds=30, **files):
    return Hooks(write(folder, {f"{name}.py": text for name, text in files.items()}), seconds, API)


@pytest.mark.parametrize("runaway", [SLEEP, BACKTRACK])
def test_a_checker_is_stopped_from_any_thread_and_the_next_call_works(tmp_path, runaway):
    code = hooks_in(tmp_path / "my café", 1, checks=f"def c(run):\n    if run.returned:\n        {runaway}")
    with ThreadPoolExecutor(1) as pool, pytest.raises(CodeTimeout, match=r"`c` was still running at checks\.py:3"):
        pool.submit(code.check, "c", Run(tmp_path, returned=True), None).result()
    assert code.check("c", Run(tmp_path, returned=False), None) is None


def test_a_checker_that_hangs_withholds_the_score_without_trying_every_case(course, tmp_path):
    log = tmp_path / "log"
    checks = f"def c(run):\n    open({str(log)!r}, 'a').write('x')\n    {SLEEP}"
    result = course.define(tests="\n".join([CHECKED] * 20), extra=SHORT, checks=checks).grade(GOOD, slots=4)
    assert result.score is None
    assert "checks.py:3" in result.cases[0].message
    assert len(log.read_text()) <= 4


def test_a_checker_that_ends_its_process_has_crashed(tmp_path):
    code = hooks_in(tmp_path, checks="import os\ndef c(run): os._exit(0)\ndef fine(run): pass")
    with pytest.raises(CheckerFailed, match="its Python process ended"):
        code.check("c", Run(tmp_path), None)
    assert code.check("fine", Run(tmp_path), None) is None


def test_a_crash_names_the_line_in_a_neighbour(tmp_path):
    code = hooks_in(tmp_path, checks="import other\ndef c(run): other.g()", other="def g():\n    1 / 0")
    with pytest.raises(CheckerFailed, match=r"crashed at other\.py:2: ZeroDivisionError"):
        code.check("c", Run(tmp_path), None)


def test_a_checker_may_return_its_own_kind_of_fault(tmp_path):
    checks = "import grader\nclass Mine(grader.Fault): pass\ndef c(run): return Mine('no', at=1)"
    assert hooks_in(tmp_path, checks=checks).check("c", Run(tmp_path), None) == grader.Fault("no", at=1)


def test_a_file_that_hangs_as_it_loads_is_the_authors_error(course):
    course.define(tests=f"{CHECKED}\n{CHECKED}", extra=SHORT, checks=f"def c(run): pass\n{SLEEP}")
    with pytest.raises(AuthorError, match=r"checks\.py:2: This file does not load: it was still running after 1 s"):
        assignment.load(course.folder)


def test_a_generator_that_hangs_is_the_authors_error(course):
    generators = f"def is_fine(n): pass\ndef numbers(rng):\n    {SLEEP}"
    course.define(tests=GENERATED, extra=SHORT, generators=generators, reference=GOOD)
    with pytest.raises(AuthorError, match=r"generators\.py:3: The generator `numbers` failed: it was still running"):
        course.grade(GOOD)


def test_generators_that_keep_state_give_the_same_cases_each_time(course):
    generators = "made = []\ndef is_fine(n): pass\ndef numbers(rng):\n    made.append(1)\n    return {'n': len(made)}"
    loaded = assignment.load(course.define(tests=GENERATED, generators=generators).folder)
    assert list(engine.make_plan(loaded).generated.values()) == [[{"n": 1}]]
    assert list(engine.make_plan(loaded).generated.values()) == [[{"n": 1}]]


def test_a_valid_function_that_hangs_withholds_the_score(course):
    generators = f"def numbers(rng): return {{'n': 9}}\ndef is_fine(n):\n    {SLEEP}"
    course.define(tests=GENERATED, extra=SHORT, generators=generators, reference=GOOD)
    result = course.grade("def f(n): return 0")
    assert verdicts(result) == ["grader_error"]
    assert "generators.py:3" in result.cases[0].message


def test_evidence_that_hangs_withholds_the_score(course):
    evidence = f"def look(probe):\n    probe.call('f', n=1)\n    yield {SLEEP}"
    result = course.define(extra=SHORT, hidden=MANUAL, evidence=evidence).grade(GOOD)
    assert result.score is None
    assert "`look` was still running at evidence.py:3" in result.cases[0].message


def test_evidence_that_never_stops_probing_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.hooks.client._EVIDENCE_FACTOR", 0)
    code = hooks_in(tmp_path, evidence="def look(probe):\n    for _ in range(1000):\n        probe.call('f')")
    with pytest.raises(CodeTimeout, match=r"evidence\.py:3"):
        code.gather("look", {}, lambda request: Run(tmp_path))


def test_the_next_call_works_after_a_probe_could_not_be_served(tmp_path):
    code = hooks_in(tmp_path, evidence="def look(probe):\n    yield probe.call('f')", checks="def c(run): return 'no'")
    with pytest.raises(ZeroDivisionError):
        code.gather("look", {}, lambda request: 1 / 0)
    assert code.check("c", Run(tmp_path), None).reason == "no"


def test_graders_that_work_side_by_side_can_have_their_own_worker(course):
    loaded = assignment.load(course.define().folder)
    assert Hooks.of(replace(loaded, title="Copy")) is Hooks.of(loaded)
    assert Hooks.of(loaded.with_own_hooks()) is not Hooks.of(loaded)


def test_checks_are_loaded_once_and_may_import_a_neighbour_late(course):
    checks = "print('loading checks')\ndef c(run):\n    import helper\n    return helper.VERDICT"
    evidence = "import checks\ndef look(probe): return []"
    course.define(tests=CHECKED, hidden=MANUAL, checks=checks, helper="VERDICT = None", evidence=evidence)
    done = cli_process("grade", course.folder, course.submit(GOOD))
    assert "Score: 10 / 10" in done.stdout
    assert done.stderr.count("loading checks") == 1


def test_a_checker_does_not_depend_on_the_hash_seed_or_on_chance(tmp_path, monkeypatch):
    checks = "import random\ndef c(run): return f'{hash(\"a\")} {random.random()}'"
    faults = []
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        faults.append(hooks_in(tmp_path, checks=checks).check("c", Run(tmp_path), None))
    assert faults[0] == faults[1]


@pytest.mark.parametrize(("audience", "gathered"), [("staff", True), ("student", False)])
def test_evidence_is_gathered_only_for_staff(course, audience, gathered):
    evidence = "def look(probe):\n    (probe.data.parent / 'gathered').touch()\n    return []"
    cli("grade", course.define(hidden=MANUAL, evidence=evidence).folder, course.submit(GOOD), "--audience", audience)
    assert (course.folder / "gathered").exists() == gathered


@pytest.mark.parametrize("answer", ["True", "''"])
def test_a_checker_that_returns_neither_none_nor_a_reason_has_failed(tmp_path, answer):
    with pytest.raises(CheckerFailed, match=f"it returned {answer}, but must return None to pass, or a reason"):
        hooks_in(tmp_path, checks=f"def c(run): return {answer}").check("c", Run(tmp_path), None)


def test_an_assignment_without_code_starts_no_process(course, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert assignment.load(course.define().folder).points == 10


def test_a_worker_that_does_not_start_is_not_the_authors_error(course, monkeypatch):
    monkeypatch.setattr("grader.hooks.process._START", "raise SystemExit(1)")
    with pytest.raises(GraderError, match="did not start"):
        assignment.load(course.define(tests=CHECKED, checks="def c(run): pass").folder)


def test_grading_from_python_reads_the_current_file_and_leaves_no_worker(course):
    for reason in ("first", "second"):
        course.define(tests=CHECKED, checks=f"import os\ndef c(run): return f'{reason} {{os.getpid()}}'")
        word, pid = grader.grade(course.folder, course.submit(GOOD)).cases[0].feedback.reason.split()
        assert word == reason
        assert not psutil.pid_exists(int(pid))


def test_an_assignment_can_be_sent_to_another_machine(course):
    loaded = assignment.load(course.define(tests=CHECKED, checks="def c(run): return 'no'").folder)
    copy = pickle.loads(pickle.dumps(loaded))
    assert Hooks.of(copy).check("c", Run(course.folder), None).reason == "no"


def test_verify_names_a_checker_that_hangs_on_junk(course):
    checks = f"def c(run):\n    if run.returned != 2:\n        {SLEEP}"
    done = cli("verify", course.define(tests=CHECKED, extra=SHORT, checks=checks, reference=GOOD).folder)
    assert done.returncode == 1
    assert "still running at checks.py:3" in done.stdout


def test_evidence_that_crashes_never_changes_a_score(course):
    hidden = "- {group: M, points: 1, manual: Look, evidence: look}"
    result = course.define(hidden=hidden, evidence="def look(probe): return 1 / 0").grade("def f(n): return 2")
    assert result.score == 10 and result.cases[1].evidence[0].holds is None
