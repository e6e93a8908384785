"""What the files of a public suite may still hold for hidden tests, and what an ordinary suite may share with them."""

import pytest

from tests.authoring.test_leaks import TWO_SUITES, in_bundle

FIXTURE = "@pytest.fixture\ndef rows():\n    "
PAIR = "{'a': (3, 5), 'b': (287, 7838831)}"


def found(root, public, hidden, data=(), entry="{python: m.py}"):
    files = TWO_SUITES | {"test_open.py": public, "test_more.py": hidden} | dict(data)
    return in_bundle(root, files, {}, ["test_open.py", *dict(data)], entry)


@pytest.mark.parametrize(
    ("table", "read", "line"),
    [
        ("rows = {\n'a': 1,\n'b': 2}", "rows[%r]", 1),
        ("rows: dict = dict(a=1, b=2)", "rows.get(%r)", 1),
        ("rows = {}\nrows['a'] = 1\nrows['b'] = 2", "rows[%r]", 1),
        ("rows = {}\nrows.update(a=1)\nrows.update(b=2)", "rows[%r]", 1),
        (f"rows = {PAIR}\nclass Row:\n    def __init__(self, k): self.it = rows[k]", "Row(%r)", 1),
        (f"rows = {{'f': {PAIR}}}", "rows['f'][%r]", 1),
        (f"class T:\n    rows = {PAIR}", "T.rows[%r]", 2),
        (f"class T:\n    def setUp(self): self.rows = {PAIR}", "self.rows[%r]", 2),
        (f"class T:\n    rows = {PAIR}\n    def check(self, k): self.rows[k]", "self.check(%r)", 2),
        (f"rows = {PAIR}", "[rows[k] for k in [%r]]", 1),
        (f"{FIXTURE}return {PAIR}", "rows[%r]", 3),
        (f"def rows():\n    table = {PAIR}\n    return table", "rows()[%r]", 3),
    ],
)
def test_a_row_that_only_hidden_tests_pick_is_found(tmp_path, table, read, line):
    problems = found(tmp_path, f"{table}\ndef test_a(): {read % 'a'}", f"def test_b(): {read % 'b'}")
    assert f"test_open.py:{line}: The bundle would give away the rows of `rows`" in problems


def test_a_key_is_followed_from_a_parametrize(tmp_path):
    test = "@pytest.mark.parametrize('key, n', [(%r, 1)])\ndef test_it(key, n): rows[key]"
    assert "the rows of `rows`" in found(tmp_path, f"rows = {PAIR}\n" + test % "a", test % "b")


@pytest.mark.parametrize(
    ("public", "hidden"),
    [
        ("m.count(rows, 'a') == rows['a']", "m.count(rows, 'b') == rows['b']"),
        ("[rows[k] for k in rows]", "rows['b']"),
        ("rows[m.best()]", "m.f('b')"),
        ("rows['a']", "rows['a'][m.best()]"),
        ("rows['a'], rows['b']", "rows['b']"),
        ("rows['a']", "m.f('b'), rows['a']"),
        ("rows['a']", "rows = m.f(); rows['b']"),
    ],
)
def test_a_table_may_be_shared_if_no_row_is_for_hidden_tests_alone(tmp_path, public, hidden):
    assert found(tmp_path, f"rows = {PAIR}\ndef test_a(): {public}", f"def test_b(): {hidden}") == ""


@pytest.mark.parametrize(("row", "leaks_out"), [("m.Shop()", False), ("[]", False), ("BIG", True)])
def test_a_table_counts_only_if_it_has_data(tmp_path, row, leaks_out):
    public = f"BIG = 287\n{FIXTURE}return m.Shop(), {row}\ndef test_a(rows): rows[0]"
    assert ("the rows of `rows`" in found(tmp_path, public, "def test_b(rows): rows[1]")) is leaks_out


@pytest.mark.parametrize(("mark", "leaks_out"), [("", True), ("  # given n", True), ("  # given", False)])
def test_a_computed_key_that_hidden_tests_reach_needs_the_mark(tmp_path, mark, leaks_out):
    public = f"rows = {PAIR}{mark}\ndef row(k): return rows[k]\ndef check(k): row(k)\ndef test_a(): check(m.best())"
    assert ("the rows of `rows`" in found(tmp_path, public, "def test_b(): check('b')")) is leaks_out


def test_a_local_name_does_not_hide_an_attribute(tmp_path):
    public = f"class T:\n    rows = {PAIR}\n    def test_a(self): self.rows['a']"
    assert "the rows of `rows`" in found(tmp_path, public, "def test_b(self):\n    rows = self.rows")


def test_a_hidden_class_may_have_a_table_of_the_same_name(tmp_path):
    source = "class %s:\n    rows = [1, 2]\n    def test_it(self): self.rows[%d]"
    assert found(tmp_path, source % ("Open", 0), source % ("More", 1)) == ""


JSON = {"rows.json": '{\n\t"a": 5,\n\t"b": 7838831\n}'}
LOAD = FIXTURE + "return json.loads(Path('rows.json').read_text())"
READS = "\ndef test_a(rows): rows['a']", "def test_b(rows): rows['b']"


@pytest.mark.parametrize(
    ("table", "data", "line"),
    [
        (LOAD, JSON, 3),
        ("def load(name): return json.load(open(name))\nrows = load('rows.json')", JSON, 2),
        ("with open('r.yaml') as f: rows = yaml.safe_load(f)", {"r.yaml": "a: 5\nb: 7838831"}, 1),
        ("rows = {p.stem: p.read_text() for p in D.glob('*')}", {"d/a.txt": "5", "d/b.txt": "7"}, 1),
    ],
)
def test_data_that_only_hidden_tests_pick_is_found(tmp_path, table, data, line):
    problems = found(tmp_path, table + READS[0], READS[1], data)
    assert f"test_open.py:{line}: The bundle would give away the rows of `rows`" in problems


@pytest.mark.parametrize("table", [FIXTURE + "return m.load('rows.json')", LOAD + "\ndef test(): m.load('rows.json')"])
def test_a_file_that_the_code_under_test_reads_is_public(tmp_path, table):
    assert found(tmp_path, table + READS[0], READS[1], JSON) == ""


def test_data_that_is_listed_under_files_is_public(tmp_path):
    assert found(tmp_path, LOAD + READS[0], READS[1], JSON, "{python: m.py}, files: rows.json") == ""


@pytest.mark.parametrize(("parameter", "leaks_out"), [("other", True), ("case", False)])
def test_a_hook_must_not_have_values_that_only_hidden_tests_take(tmp_path, parameter, leaks_out):
    public = f"def pytest_generate_tests(meta):\n    meta.parametrize('case', [287])\ndef test_a({parameter}): pass"
    problems = found(tmp_path, public, "def test_b(case): pass")
    assert ("test_open.py:2: The bundle would give away the values of `case`" in problems) is leaks_out


@pytest.mark.parametrize(
    ("comment", "leaks_out"),
    [
        ("# def test_hidden_old(): assert f(287)", True),
        ("# @visibility('after_due_date')\n# def test_old():\n#     assert f(287)", True),
        ("# @pytest.mark.hidden\n# def test_old(): assert f(287)", True),
        ("# def test_old(): assert f(3)", False),
        ("# @visibility('hidden')", False),
        ("# The hidden tests assert more.", False),
    ],
)
def test_a_commented_out_hidden_test_is_found(tmp_path, comment, leaks_out):
    problems = found(tmp_path, f"{comment}\ndef test_a(): assert f(1)", "")
    assert ("test_open.py:1: The bundle would give away the hidden test in this comment" in problems) is leaks_out


@pytest.mark.parametrize(
    ("table", "public", "hidden", "leaks_out"),
    [
        ("int[][] ROWS = {{3, 5}, {287, 7838831}};", "ROWS[0][1]", "ROWS[1][1]", True),
        ("List<Integer> ROWS = List.of(3, 287);", "ROWS.get(0)", "ROWS.get(1)", True),
        ('Map<String, Integer> ROWS = Map.of("a", 5, "b", 7);', 'ROWS.get("a")', 'ROWS.get("b")', True),
        ("Map ROWS = new HashMap(); { ROWS.put(3, 5); ROWS.put(9, 7); }", "ROWS.get(3)", "ROWS.get(9)", True),
        ("int[] ROWS = {3, 287};", "ROWS, ROWS[0]", "ROWS[1]", False),
        ("int[] ROWS = {3, 287};", "ROWS[0], ROWS[i]", "ROWS[1]", False),
    ],
)
def test_a_java_table_must_have_no_row_that_only_hidden_tests_pick(tmp_path, table, public, hidden, leaks_out):
    shown = f"class T {{\n{table}\n@Test void open() {{ f({public}); }}\n"
    files = {"T.java": f"{shown}@Test void more() {{ f({hidden}); }}\n}}"}
    problems = in_bundle(tmp_path, files, {}, ["T.java"], cut={"T.java": shown + "}"})
    assert ("T.java:2: The bundle would give away the rows of `ROWS`" in problems) is leaks_out
