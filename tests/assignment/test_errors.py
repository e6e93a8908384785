import pytest

from grader import assignment
from grader.model.errors import AuthorError
from tests.support import cli, write


def errors(course):
    with pytest.raises(AuthorError) as caught:
        assignment.load(course.folder)
    return [str(problem).removeprefix(f"{course.folder}/") for problem in caught.value.problems]


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("{call: f, args: {n: 1}, retruns: 2}", "Did you mean `returns`?"),
        ("{call: ff, args: {n: 1}, returns: 2}", "Did you mean `f`?"),
        ("{call: f, args: {m: 1}, returns: 2}", "Unknown argument `m`"),
        ("{call: f, returns: 2}", "`args` is missing n"),
        ("{call: f, args: {n: one}, returns: 2}", "Expected a whole number, but found `one`"),
        ("{call: f, args: {n: 1}, returns: '2'}", "quoted text"),
        ("{call: f, args: {n: 1}, returns: !!str 2}", "quoted text"),
        ("{call: f, args: {n: 1}, returns: 2, hint: !ref x}", "only be used in an argument"),
        ("{call: f, args: {n: 1}}", "expects nothing"),
        ("{call: f, args: {n: 1}, returns: 2, returns: 3}", "already on line 4"),
        ("{call: f, args: {n: 1}, returns: 2, raises: E}", "cannot both"),
        ("{call: f, args: {n: !ref x}, returns: 2}", "No earlier step"),
        ("{call: f, args: {n: 1}, check: nope}", "checks.py"),
        ("{call: f, args: {n: 1}, unchanged: [x]}", "no argument `x`"),
        ("{call: f, args: {n: 1}, returns: 2, limits: {memory: 512}}", "with its unit"),
        ("{call: f, args: {n: 1}, returns: 2, limits: {time: 0s}}", "above 0"),
        ("{call: f, args: {n: 1}, returns: 2, hint: One, then two}", "needs quotes"),
        ("{call: f, args: {n: 1}, returns: !!python/object/apply:os.getpid []}", "Expected a whole number"),
        ("{call: s.push, returns: 2}", "No earlier step made `s`"),
        ("{stdin: x, returns: 2}", "needs a `call`"),
        ("{steps: []}", "empty"),
        ("&a [*a]", "needs a finished"),
        ("[" * 100_000, "nested more than"),
        ("{call: f, args: {n: 1}, returns: \x07}", "control character"),
    ],
    ids=lambda value: value[:50],
)
def test_a_slip_is_one_error_with_its_line_and_a_suggestion(course, case, said):
    (error,) = errors(course.define(tests=f"- {case}"))
    assert error.startswith("public.yaml:4: ") and said in error


@pytest.mark.parametrize(
    ("api", "said"),
    [
        ("f(n: integer) -> int", "Unknown type `integer`"),
        ("f(n: List[int]) -> int", "Did you mean `list`?"),
        ("f(n) -> int", "has no type"),
        ("f(n: int)", "no result type"),
        ("f(n: int", "Cannot read"),
        ("f(n: set[list[int]]) -> int", "cannot be a key"),
    ],
)
def test_a_slip_in_api_is_reported_once_on_its_own_line(course, api, said):
    (error,) = errors(course.define(api=f"g() -> int\n{api}"))
    assert error.startswith("assignment.yaml:7: ") and said in error


def test_an_alias_bomb_is_refused(course):
    layers = "".join(f"- &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    (error,) = errors(course.define(public=f"- &a0 x\n{layers}"))
    assert "expand to too much" in error


def test_a_misnamed_file_is_not_passed_over(course):
    write(course.define().folder, {"hidden.yml": ""})
    assert "Rename it to hidden.yaml" in errors(course)[0]


def test_every_error_is_shown_at_once_with_status_2(course):
    tests = "- {call: g, returns: 1}\n- {call: f, args: {n: x}, returns: 1}"
    course.define(tests=tests, extra="limitz: {}", hidden="- {group: H, points: many, rule: {recursiv: f}}")
    done = cli("grade", course.folder, course.submit(""))
    assert done.returncode == 2 and "Traceback" not in done.stderr
    places = [line.split(": ")[0].rpartition("/")[2] for line in done.stderr.splitlines()[:-1]]
    assert places == ["assignment.yaml:4", "hidden.yaml:1", "hidden.yaml:1", "public.yaml:4", "public.yaml:5"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("é", "e\u0301").encode(),
        lambda text: text.replace("points: ", "points:\xa0").encode(),
        lambda text: text.replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "  \n").encode(),
        lambda text: text.replace("\n  ", "\n\xa0\xa0").encode(),
    ],
)
def test_yaml_reads_the_same_however_it_was_saved(course, save):
    clean = assignment.load(course.define(tests="- {name: Café, call: f, args: {n: 1}, returns: 2}").folder)
    for file in course.folder.glob("*.yaml"):
        file.write_bytes(save(file.read_text()))
    assert assignment.load(course.folder) == clean
