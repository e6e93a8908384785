"""The JSON Schemas and the readers accept the same files.

A schema is never the stricter. It may be the more lenient only for a mistake that `BEYOND_A_SCHEMA` describes.
"""

import json
import re
from contextlib import closing
from functools import cache
from itertools import combinations

import pytest
import yaml
from jsonschema import Draft7Validator
from referencing import Registry

from grader import assignment
from grader.assignment.allowances import ALLOWANCE_KEYS
from grader.assignment.categories import CATEGORY_KEYS
from grader.assignment.course_file import COURSE_KEYS
from grader.assignment.entries import COMMAND_KEYS
from grader.assignment.groups import group_keys
from grader.assignment.load import HANDIN_KEYS, KEYS
from grader.assignment.policy import LATE_KEYS
from grader.groups import import_all_kinds
from grader.groups.cases.definitions import CASE_KEYS, GENERATE_KEYS, STEP_KEYS
from grader.groups.rules.rule import RULE_KEYS
from grader.hooks.client import Hooks
from grader.model.assignment import Limits, Tolerance
from grader.model.errors import AuthorError
from grader.model.hints import HINT_KEYS
from grader.model.policy import REVEALS
from grader.parsing import nodes
from grader.parsing.matches import MATCH_KEYS
from tests.support import ROOT, write

SCHEMAS = {path.name: json.loads(path.read_bytes()) for path in (ROOT / "grader/assignment/schema").glob("*.json")}
REGISTRY = Registry().with_contents(SCHEMAS.items())
HEAD, BODY = (Draft7Validator(SCHEMAS[f"{name}.schema.json"], registry=REGISTRY) for name in ("assignment", "cases"))
BEYOND_A_SCHEMA = re.compile(
    "|".join(
        [
            # It takes another file, another key or the machine to know.
            "is not declared in `api`|has no argument|is not passed|`args` lacks|Unknown argument|No earlier step made",
            "There is no (file|folder|faulty solution|earlier group)",
            "has no (file like|function|language)|Unknown language|is no call and no construct in|is in no library",
            "with a `timezone` beside it, but found the quoted text `2027-03-01T22:00:00`|`late` needs a `penalty`",
            "matches no assignment",
            # It takes a parser or arithmetic.
            "is not a regular expression|Cannot read|at least 32MB|from 1ms to 1d|to 365d",
            "The weights add up",
        ]
    )
)
TEXTS = {}
FILES = {
    "public.yaml": "",
    "checks.py": "def fine(run): pass",
    "generators.py": "def fine(random): pass",
    "evidence.py": "def fine(probe): pass",
    "data/a.txt": "a",
    "examples.txt": ">>> 1\n1",
    "test_a.py": "",
    "judge/1.in": "",
    "judge/1.ans": "",
    "../../reference/task/faulty/slow/hint.txt": "",
}

# Every key is tried with these, and with the values of its own kind.
SHAPES = [None, True, False, -1, 0, 1, 2.5, "", " ", "word", "3", [], ["word"], [""], [["word"]], {}, {"word": 1}]
TIMES = ["2s", "500 ms", "1MIN", "2sec", ".5h", "1d", "2d", "366d", "0s", "0.0", "-1s", "2 weeks", "s", "1.s"]
SIZES = ["64MB", "1gib", "40000 K", "99999999b", "1KB", "0MB", "64", "64 megabytes", "MB"]
POINTS = ["2.5", "5%", "-1", "five"]
BOUNDS = [1e-6, -1e-6, "near"]
PATHS = ["data", "data/a.txt", "data\\a.txt", "/data", "../data", "data/../data", "a..b"]
FILE_NAMES = ["out.txt", "a/b", "a\\b", "c:", ".", "..", "..."]
MATCHES = [{"text": "a"}, {"contains": "a", "ignore_case": True}, {"contains": ""}, {"ignore_case": True}]
HINTS = [{"wrong": "a", "otherwise": "b"}, {"passed": "a"}, {"wrong": ["a"]}]
COMMANDS = ["sh main.sh", ["sh", "main.sh", 1], "sh 'main.sh"]
DIALOGUES = [[{key: value}] for key in ("send", "expect", "waits", "end_input") for value in ("a", True, False, [])]
FUNCTIONS = ["fine"]
DATES = ["2027-03-01T22:00:00-05:00", "2027-03-01 22:00Z", "20270301T2200+0100", "2027-03-01T22:00:00", "2027-03-01"]

SETTINGS = {"format": 1, "title": "T", "entry": {"python": "main.py"}, "api": ["f(x: Any = 0) -> Any", "LIMIT: Any"]}
CALL = {"call": "f", "stdout": "a"}
RUN = {"stdout": "a"}
GROUP = {"group": "G", "points": 1, "tests": [RUN]}
ALLOWANCE = {"name": "Slip", "cost": 1, "using": "fine"}
GENERATE = {"using": "fine", "count": 1}


def in_settings(keys):
    return SETTINGS | keys, [GROUP]


def under(key, **others):
    return lambda keys: in_settings({key: others | keys})


def in_commands(keys):
    return in_settings({"entry": {"shell": {"file": "main.sh", "run": "sh"} | keys}})


def as_group(keys):
    return SETTINGS, [keys]


def in_group(**others):
    return lambda keys: as_group({"group": "G"} | others | keys)


def in_rule(**others):
    return lambda keys: as_group({"group": "G", "points": 1, "rule": others | keys})


def in_case(**others):
    return lambda keys: as_group(GROUP | {"tests": [others | keys]})


def in_case_with_commands(keys):
    return in_commands({})[0], [GROUP | {"tests": [RUN | keys]}]


def in_step(**others):
    return lambda keys: in_case()({"steps": [others | keys]})


def in_match(**others):
    return lambda keys: in_case()({"stdout": others | keys})


LIMITS = dict.fromkeys(Limits._fields, SIZES) | {"time": TIMES}
STEP_VALUES = {
    "call": ["f"],
    "args": [{"x": 1}],
    "as": [],
    "returns": [],
    "tolerance": [*BOUNDS, {"absolute": 1, "relative": 0}],
    "raises": [],
    "stdin": [],
    "stdout": MATCHES,
    "stderr": MATCHES,
    "check": FUNCTIONS,
    "oracle": ["reference"],
    "hint": HINTS,
}

# For each kind of mapping: the reader's keys, and rows of where to put a key and which values to try.
TABLE = {
    "settings": (
        KEYS,
        (in_settings, {"format": [2], "title": [], "lenient": ["yes"], "cut_at": [], "packages": [], "setup": ["f"]}),
        (in_settings, {"entry": [{"java": "Main"}], "files": [*PATHS, PATHS[1:2]], "provided": PATHS, "due": DATES}),
        (in_settings, {"api": ["f() -> int", ["f(", "N: int"]], "limits": [], "handin": [], "code_time": TIMES}),
        (in_settings, {"mutant_floor": ["90%", "9.5 %", "%"], "attempts": [], "late": [{"penalty": 1}]}),
        (in_settings, {"timezone": ["Europe/Oslo", "America/Argentina/Salta", "UTC", "EST", "+01:00"]}),
        (lambda keys: in_settings({"timezone": "Europe/Oslo"} | keys), {"due": DATES, "opens": DATES, "partners": []}),
        (in_settings, {"hidden_results": ["visible", "after_due_date", "after_published"], "reveal": REVEALS}),
        (in_settings, {"allow": [[ALLOWANCE | {"name": n} for n in range(size)] for size in (6, 7)]}),
    ),
    "entry": (
        ("python", "java", "other"),
        (under("entry"), {"python": ["a/b.py", "main.c", {"run": "python3 main.py"}], "other": [{"run": "sh a.sh"}]}),
        (under("entry"), {"java": ["a.Main", "Größe", "Main.java", "a/Main", "a b", {"run": "java Main.java"}]}),
    ),
    "commands": (COMMAND_KEYS, (in_commands, dict.fromkeys(COMMAND_KEYS, COMMANDS))),
    "allow": (
        ALLOWANCE_KEYS,
        (lambda keys: in_settings({"allow": [ALLOWANCE | keys]}), {"name": [], "cost": POINTS, "using": FUNCTIONS}),
    ),
    "limits": (Limits._fields, (under("limits"), LIMITS), (lambda keys: as_group(GROUP | {"limits": keys}), LIMITS)),
    "handin": (HANDIN_KEYS, (under("handin"), {"name": [], "files": [], "layout": [{"java": []}]})),
    "attempts": (
        ("most", "per_day", "counts"),
        (under("attempts"), {"most": [], "per_day": [], "counts": ["last", "best", "first"]}),
    ),
    "late": (
        LATE_KEYS,
        (under("late", penalty=1), {"penalty": POINTS, "per": TIMES, "grace": TIMES, "most": POINTS}),
        (under("late", penalty=1), {"free_days": [365, 366], "closes": TIMES}),
    ),
    "group": (
        group_keys(import_all_kinds()),
        (in_group(**GROUP), {"group": [], "tests": [[CALL]], "limits": [], "all_or_nothing": [], "hint": HINTS}),
        (in_group(rule={"forbid": "a"}), {"points": POINTS, "penalty": POINTS, "bonus": POINTS, "note": []}),
        (in_group(points=1), {"rule": [{"forbid": "a"}], "manual": []}),
        (in_group(points=1), {"doctests": ["examples.txt", "ex*.txt", ["examples.txt"], "../examples.txt", "/a"]}),
        (in_group(points=1), {"suite": ["test_a.py", "test_*.py", ["test_a.py"], "../test_a.py"], "student_tests": []}),
        (in_group(suite="test_a.py"), {"select": [], "same_process": []}),
        (in_group(points=1, student_tests="t.py"), {"against": ["slow", ["slow"]]}),
        (in_group(points=1), {"inputs": ["judge", "../judge"], "lint": [*COMMANDS, {"python": "a"}]}),
        (
            in_group(points=1, inputs="judge"),
            {
                "match": [{"ignore_case": False}, {"exact_spaces": True}, {"tolerance": -1}],
                "check": FUNCTIONS,
                "requires": [],
            },
        ),
        (in_group(points=1, lint="a"), {"per_finding": POINTS}),
        (in_group(points=1, manual="Neat"), {"evidence": FUNCTIONS}),
        (
            in_group(points=9, manual="Neat"),
            {"rubric": [[{"points": each, "text": "a"}] for each in [*POINTS, -2, "+1"]]},
        ),
    ),
    "rule": (
        RULE_KEYS,
        (in_rule(), {"recursive": ["f"], "not_recursive": ["f"], "forbid": [], "require": [], "imports": []}),
        (in_rule(), {"max_lines": [], "files": [], "header": ["("]}),
        (in_rule(forbid="a"), {"except_in": [], "at_most": [], "language": ["python"]}),
    ),
    "case": (
        CASE_KEYS,
        (in_case(**CALL), STEP_VALUES | {"name": [], "limits": [], "generate": [GENERATE, {"using": "fine"}]}),
        (in_case(**CALL, args={"x": 1}), {"unchanged": ["x", ["x"]]}),
        (in_case(**CALL, raises="E"), {"message": MATCHES}),
        (in_case(**RUN), {"get": ["LIMIT"], "argv": [], "exit_code": [255, 256, "nonzero"]}),
        (in_case(**RUN), {"files": [{"a": []}, *({name: "a"} for name in FILE_NAMES)]}),
        (in_case(**RUN), {"writes": [*FILE_NAMES, {"a/b": "a"}, *({"a": match} for match in MATCHES)]}),
        (in_case(**RUN), {"dialogue": [*DIALOGUES, [{"send": "a", "waits": True}]]}),
        (in_case_with_commands, {"run": COMMANDS, "memcheck": [], "may_exit": []}),
        (in_case(), {"doctest": [">>> 1\n1", ">>>1"]}),
        (in_case(), {"steps": [[CALL], [RUN], [CALL | {"argv": []}]]}),
    ),
    "step": (
        STEP_KEYS,
        (in_step(**CALL), STEP_VALUES),
        (in_step(**CALL, args={"x": 1}), {"unchanged": ["x", ["x"]]}),
        (in_step(**CALL, raises="E"), {"message": MATCHES}),
        (in_step(**RUN), {"get": ["LIMIT"]}),
    ),
    "generate": (
        GENERATE_KEYS,
        (
            lambda keys: in_case(**CALL)({"generate": GENERATE | keys}),
            {"using": FUNCTIONS, "count": [100_000, 100_001], "seed": [], "with": [], "valid": FUNCTIONS},
        ),
    ),
    "tolerance": (
        Tolerance._fields,
        (lambda keys: in_case(**CALL)({"tolerance": keys}), dict.fromkeys(Tolerance._fields, BOUNDS)),
    ),
    "match": (
        MATCH_KEYS,
        (in_match(), {"text": [], "contains": [], "regex": ["("], "tokens": [], "file": PATHS}),
        (in_match(tokens="1"), {"ignore_case": [], "tolerance": BOUNDS}),
        (in_match(regex="^"), {"example": []}),
    ),
    "hint": (HINT_KEYS, (lambda keys: as_group(GROUP | {"hint": keys}), {key: [] for key in HINT_KEYS})),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """All loads share one process for the author's code, read their YAML from `TEXTS`, and search no library."""
    made = write(tmp_path_factory.mktemp("course") / "testcases" / "task", FILES)
    with closing(Hooks(made, 30)) as code, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Hooks, "of", lambda *_, **__: code)
        patch.setattr(nodes, "read_text", lambda path: TEXTS[path.name])
        patch.setattr("grader.groups.rules.why_unknown", lambda *_: "")
        yield made


def mistakes(folder, settings, groups):
    TEXTS.update({"assignment.yaml": json.dumps(settings, ensure_ascii=False), "public.yaml": json.dumps(groups)})
    try:
        assignment.load(folder)
    except AuthorError as error:
        return [problem.text for problem in error.problems]
    return []


def without_refs(part, resolver):
    """Return a part of a schema with each `$ref` replaced by its target, which makes validating much faster."""
    if isinstance(part, list):
        return [without_refs(item, resolver) for item in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        target = resolver.lookup(part["$ref"])
        return without_refs(target.contents, target.resolver)
    return {key: without_refs(value, resolver) for key, value in part.items() if key not in ("$schema", "definitions")}


@cache
def validator(name):
    file = f"{name}.schema.json"
    return Draft7Validator(without_refs(SCHEMAS[file], REGISTRY.resolver(file)))


@cache
def fits_schema(name, text):
    """Most variants change only one of the two files."""
    return validator(name).is_valid(json.loads(text))


def assert_agreement(folder, place, variants):
    disagreements = []
    accepted = 0
    for keys in variants:
        settings, groups = place(keys)
        found = mistakes(folder, settings, groups)
        is_valid = fits_schema("assignment", json.dumps(settings)) and fits_schema("cases", json.dumps(groups))
        if not found and not is_valid:
            disagreements.append(f"Only the schema refuses {keys}")
        if is_valid and not all(map(BEYOND_A_SCHEMA.search, found)):
            disagreements.append(f"Only the reader refuses {keys}: {found}")
        accepted += not found
    assert not disagreements, "\n".join(disagreements)
    assert accepted, "Nothing was accepted, so the mistake may lie in the rest of the file."


@pytest.mark.parametrize("kind", TABLE)
def test_the_table_has_every_key_of_the_readers(kind):
    keys, *rows = TABLE[kind]
    assert {key for _, values in rows for key in values} == set(keys)


@pytest.mark.parametrize(
    ("place", "key", "values"),
    [
        pytest.param(place, key, values, id=f"{kind}.{key}")
        for kind, (_, *rows) in TABLE.items()
        for place, values_by_key in rows
        for key, values in values_by_key.items()
    ],
)
def test_they_agree_on_the_values_of_a_key(folder, place, key, values):
    variants = [{key: value} for value in [*SHAPES, *values]]
    assert_agreement(folder, place, [*variants, *({f"{key}_": value} for value in values[:1] or [1])])


GOOD_STEP = {"args": {"x": 1}, "as": "a", "returns": 1, "tolerance": 1, "raises": "E", "message": "a", "unchanged": "x"}
GOOD_STEP |= {"call": "f", "get": "LIMIT", "stdin": "a", "stderr": "a", "check": "fine", "oracle": "reference"}
GOOD_CASE = GOOD_STEP | {"argv": [], "exit_code": 0, "writes": "a", "steps": [CALL], "name": "A", "files": {}}
GOOD_CASE |= {"doctest": ">>> 1\n1"}
GOOD_GROUP = {"points": 1, "penalty": 1, "bonus": 1, "note": True, "tests": [RUN], "rule": {"forbid": "a"}}
GOOD_GROUP |= {"manual": "Neat", "evidence": "fine", "doctests": "examples.txt", "suite": "test_a.py"}
GOOD_GROUP |= {"select": "a", "student_tests": "t.py", "against": "slow"}
GOOD_RULE = dict.fromkeys(RULE_KEYS, "f") | {"max_lines": 1, "at_most": 1, "language": "python"}
GOOD_MATCH = dict.fromkeys(MATCH_KEYS, "data/a.txt") | {"ignore_case": True, "tolerance": 1}


@pytest.mark.parametrize(
    ("place", "good", "most"),
    [
        pytest.param(lambda keys: (keys, [GROUP]), SETTINGS, 4, id="settings"),
        pytest.param(lambda keys: in_settings({"allow": [keys]}), ALLOWANCE, 3, id="allow"),
        pytest.param(in_group(), GOOD_GROUP, 3, id="group"),
        pytest.param(in_rule(), GOOD_RULE, 2, id="rule"),
        pytest.param(in_case(), GOOD_CASE, 2, id="case"),
        pytest.param(in_case(**CALL), GOOD_CASE, 2, id="call"),
        pytest.param(in_step(**CALL), GOOD_STEP, 2, id="step"),
        pytest.param(in_match(), GOOD_MATCH, 2, id="match"),
    ],
)
def test_they_agree_on_which_keys_go_together(folder, place, good, most):
    choices = [keys for size in range(most + 1) for keys in combinations(good.items(), size)]
    assert_agreement(folder, place, map(dict, choices))


CATEGORY = {"assignments": "hw1", "weight": 100}
URLS = ["https://a.example", "HTTP://a.example:8080/cs/", "ftp://a.example", "a.example", "https://", "http://a/?b"]
COURSE_VALUES = {
    "format": [2],
    "title": [],
    "timezone": ["Europe/Oslo", "EST"],
    "roster": ["a.csv"],
    "staff": ["a.csv"],
    "exceptions": ["a.csv"],
    "late": [{"penalty": 1, "free_days": 1}, {"closes": 0}, {"closes": 0, "free_days": 1}, {"per": "1d"}],
    "reveal": REVEALS,
    "categories": [{"all": CATEGORY}, {"all": {"weight": 100}}, {"all": {"assignments": "hw1"}}],
    "url": URLS,
    "sso_header": ["X-Remote-User", "X Remote", "1st"],
}
CATEGORY_VALUES = {"assignments": ["hw*", ["hw1"]], "weight": [100, "100%", *POINTS], "drop_lowest": []}
COURSES = {
    key: [{"format": 1, "roster": "a.csv", key: value} for value in [*SHAPES, *values]]
    for key, values in COURSE_VALUES.items()
} | {
    key: [{"format": 1, "categories": {"all": CATEGORY | {key: value}}} for value in [*SHAPES, *values]]
    for key, values in CATEGORY_VALUES.items()
}
COURSES["together"] = [{}, {"format": 1}, {"format": 1, "exceptions": "a.csv"}, {"format": 1, "title_": "T"}]


@pytest.mark.parametrize("key", COURSES)
def test_they_agree_on_a_course(tmp_path, monkeypatch, key):
    write(tmp_path, {"a.csv": "", "testcases/hw1/assignment.yaml": ""})
    texts = {"assignment.yaml": json.dumps(SETTINGS)}
    monkeypatch.setattr(nodes, "read_text", lambda path: texts[path.name])
    accepted = 0
    for settings in COURSES[key]:
        texts["course.yaml"] = json.dumps(settings)
        is_valid = validator("course").is_valid(settings)
        try:
            assignment.load_course(tmp_path)
        except AuthorError as error:
            assert not is_valid or all(BEYOND_A_SCHEMA.search(each.text) for each in error.problems), settings
        else:
            assert is_valid, settings
            accepted += 1
    assert accepted


def test_the_course_schema_and_its_table_have_the_readers_keys():
    properties = SCHEMAS["course.schema.json"]["properties"]
    assert set(properties) == set(COURSE_VALUES) == set(COURSE_KEYS)
    category = properties["categories"]["additionalProperties"]
    assert set(category["properties"]) == set(CATEGORY_VALUES) == set(CATEGORY_KEYS)


def test_the_schemas_are_well_formed():
    Draft7Validator.check_schema(SCHEMAS["course.schema.json"])
    Draft7Validator.check_schema(HEAD.schema)
    Draft7Validator.check_schema(BODY.schema)


def test_the_schemas_have_no_key_that_the_readers_lack():
    definitions = BODY.schema["definitions"]
    assert set(HEAD.schema["properties"]) == set(KEYS)
    assert set(BODY.schema["items"]["properties"]) == set(group_keys(import_all_kinds()))
    assert set(definitions["case"]["properties"]) == set(CASE_KEYS)
    assert set(definitions["step"]["properties"]) == set(STEP_KEYS)
    assert set(definitions["rule"]["properties"]) == set(RULE_KEYS)


def test_the_schemas_accept_the_projects_own_assignments():
    folders = ["testcases/*", "examples/**/testcases/*", "tests/**/testcases/*", "grader/authoring/starter/testcases"]
    files = [file for folder in folders for file in ROOT.glob(f"{folder}/*.yaml")]
    assert files
    for file in files:
        document = yaml.safe_load(file.read_text(encoding="utf-8").replace("!ref", ""))
        # PyYAML makes a date of `due`, where an editor sees text.
        (HEAD if file.stem == "assignment" else BODY).validate(json.loads(json.dumps(document, default=str)))
