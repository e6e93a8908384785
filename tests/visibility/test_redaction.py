"""Which tests are hidden, and what is left of a file without them."""

from textwrap import dedent

import pytest

from grader.model import suites
from grader.model.errors import Location
from grader.visibility.redaction import generated_hidden_tests, redact_sources, remaining_hidden_tests
from grader.visibility.sources import SuiteSources
from grader.visibility.tests import GroupTests, split_tests, visibility_of


def sources_of(files):
    return SuiteSources({name: dedent(text).lstrip("\n").encode() for name, text in files.items()})


def listed(name, file="t.py", home=None, line=1, **more):
    return suites.Test(f"{file}::{name}", Location(home or file, line), **more)


def split(sources, public, hidden=(), has_select=True):
    return split_tests([GroupTests(public, False, False), GroupTests(hidden, True, has_select)], sources)


def cut(files, public=("test_open",), hidden=("test_secret",), file="t.py"):
    sources = sources_of(files if isinstance(files, dict) else {file: files})
    public, hidden = ([listed(t, file) if isinstance(t, str) else t for t in some] for some in (public, hidden))
    texts = redact_sources(split(sources, public, hidden), sources)
    for name, text in texts.items():
        if name.endswith(".py"):
            compile(text, name, "exec")
    return texts if isinstance(files, dict) else texts[file]


def names(tests):
    return sorted(test.name for test in tests.values())


THREE = sources_of({"t.py": "def test_a(): pass\ndef test_b(): pass\ndef test_c(): pass"})
A, B, C = map(listed, ["test_a", "test_b", "test_c"])


@pytest.mark.parametrize(
    ("public", "hidden", "has_select", "shown"),
    [
        ([A], [A, B], False, ["test_a"]),
        ([A, B], [B], False, ["test_a"]),
        ([A, B], [B, C], False, ["test_a"]),
        ([A], [A, B], True, []),
        ([A, B._replace(is_secret=True)], [A, B], False, ["test_a"]),
    ],
)
def test_a_test_in_both_kinds_of_group_is_public_only_if_the_hidden_one_repeats_them_all(
    public, hidden, has_select, shown
):
    assert names(split(THREE, public, hidden, has_select).public) == shown


def test_one_hidden_variant_hides_its_function():
    divided = split(THREE, [listed("test_a[1]"), B], [listed("test_a[2]")])
    assert names(divided.public) == ["test_b"]
    assert [test.name for test in divided.hidden_by_sharing] == ["test_a[1]"]


@pytest.mark.parametrize(
    ("mark", "is_secret", "visibility"),
    [("'after_due_date'", True, "after_due_date"), ("LATER", True, "hidden"), ("'visible'", False, "visible")],
)
def test_a_mark_says_when_a_result_is_shown(mark, is_secret, visibility):
    sources = sources_of({"t.py": f"@visibility({mark})\ndef test_a(): pass"})
    assert visibility_of(A._replace(is_secret=is_secret), sources) == visibility


def test_a_mark_on_a_class_hides_its_tests():
    sources = sources_of({"t.py": "@visibility('hidden')\nclass TestIt:\n    def test_a(self): pass"})
    assert names(split(sources, [listed("TestIt::test_a")]).hidden) == ["TestIt::test_a"]


def test_the_public_lines_keep_their_numbers():
    source = """
        import m
        # The zebra is 9.
        @slow
        def test_secret():
            assert m.f("zebra")  # nine
            # Or so.

        # About the open one.
        def test_open():
            assert m.f(1)
    """
    assert cut(source) == "import m\n\n\n\n\n\n\n# About the open one.\ndef test_open():\n    assert m.f(1)\n"


def test_what_only_hidden_tests_use_goes_from_every_file():
    files = {
        "t.py": """
            from helpers import check, zebra_check
            expected = ["zebra"]; SHARED = 1
            expected.append("zebra too")
            def test_secret(zebra, both): zebra_check(expected, SHARED)
            def test_open(both):
                expected = SHARED
                check(expected)
            def test_unselected(): print(expected)
        """,
        "conftest.py": """
            import pytest
            @pytest.fixture
            def zebra(inner): pass
            @pytest.fixture(name="inner")
            def make_zebra(): pass
            @pytest.fixture
            def both(): pass
            @pytest.fixture(autouse=True)
            def always(): pass
        """,
        "helpers.py": "ZEBRAS = 3\ndef check(x): pass\ndef zebra_check(*x): return ZEBRAS\ndef unused(): pass",
    }
    texts = cut(files)
    assert "zebra" not in "".join(texts.values()).lower()
    assert texts["t.py"].startswith("from helpers import check\nSHARED = 1\n")
    assert "test_unselected" not in texts["t.py"]
    assert "def both" in texts["conftest.py"]
    assert "def always" in texts["conftest.py"]
    assert texts["helpers.py"] == "\ndef check(x): pass\n\ndef unused(): pass\n"


def test_a_class_keeps_what_sets_its_tests_up():
    source = """
        class T(unittest.TestCase):
            ZEBRAS = [1]
            def setUp(self): self.n = START
            def zebra(self): return self.ZEBRAS
            def test_open(self): pass
            def test_secret(self): self.zebra(); self.setUp(); START
        START = 1
    """
    text = cut(source, ["T::test_open"], ["T::test_secret"])
    assert "zebra" not in text.lower()
    assert "def setUp" in text
    assert "START = 1" in text


def test_a_hidden_subclass_goes_and_the_inherited_test_stays():
    source = """
        class Contract:
            def test_it(self): assert f(self.n)
        class TestOpen(Contract):
            n = 1
        class TestSecret(Contract):
            n = 987654
    """
    text = cut(source, [listed("TestOpen::test_it", line=2)], [listed("TestSecret::test_it", line=2)])
    assert text == "class Contract:\n    def test_it(self): assert f(self.n)\nclass TestOpen(Contract):\n    n = 1\n"


def test_a_hidden_test_that_a_public_class_inherits_is_hidden_there_too():
    source = "class TestHard:\n    def test_it(self): assert f(987654)\n"
    source += "class TestEasy(TestHard):\n    def test_open(self): pass"
    public = [listed("TestEasy::test_it", line=2), "TestEasy::test_open"]
    assert "987654" not in cut(source, public, [listed("TestHard::test_it", line=2)])


def test_an_assertion_about_a_hidden_table_goes_with_it():
    source = "BIG = [987654]\nassert len(BIG) == 1\ndef test_open(): pass\ndef test_secret(): BIG"
    assert cut(source) == "\n\ndef test_open(): pass\n"


@pytest.mark.parametrize("mark", ["LATER", "val='hidden'"])
def test_a_mark_in_any_form_takes_a_test_out_that_no_group_selects(mark):
    assert "test_x" not in cut(f"def test_open(): pass\n@visibility({mark})\ndef test_x(): pass", hidden=[])


def test_a_hidden_test_that_is_still_there_is_found():
    divided = split(THREE, [A, B], [C])
    assert remaining_hidden_tests(divided, THREE, THREE) == [C]
    assert remaining_hidden_tests(divided, THREE, sources_of(redact_sources(divided, THREE))) == []


def test_a_class_that_loses_all_its_members_is_still_one():
    source = "class Base:\n    def test_secret(self): pass\nclass T(Base):\n    def test_open(self): pass"
    assert cut(source, ["T::test_open"], [listed("T::test_secret", line=2)]).startswith("class Base:\n    pass\n")


def test_a_marked_test_goes_even_if_no_group_selects_it():
    assert (
        cut("def test_open(): pass\n@visibility('hidden')\ndef test_x(): pass", hidden=[]) == "def test_open(): pass\n"
    )


def test_a_public_file_beside_a_hidden_one_is_unchanged():
    files = {"t.py": "import os\nN = 1\ndef test_open(): pass", "h.py": "import os\nN = 2\ndef test_secret(): os, N"}
    assert "t.py" not in cut(files, hidden=[listed("test_secret", "h.py")])


def test_a_generated_test_cannot_be_cut():
    sources = sources_of({"t.py": "def test_open(): pass\nfor n in (1, 2): globals()[f'test_{n}'] = make(n)"})
    divided = split(sources, [listed("test_open"), listed("test_1")], [listed("test_2")])
    assert [test.name for test in generated_hidden_tests(divided, sources, ["t.py"])] == ["test_2"]


JAVA = """
    import java.util.List;
    import java.util.Map;
    class ShopTest {
        private static final int[] expected = {987654};
        static final Map<String, Integer> ZEBRAS = new java.util.HashMap<String, Integer>();
        static { ZEBRAS.put("}", 1); }
        private Shop shop;
        @BeforeEach void start() { shop = new Shop(); }

        /** The zebra. */
        @ParameterizedTest @MethodSource("zebras")
        void secret(int n) { check(shop, expected, ZEBRAS, Helper.zebra()); } // zebra
        static List<Integer> zebras() { return List.of(1); }
        @Test void open() { int expected = 2; check(shop, expected, List.of(), Helper.plain()); }
        private void check(Object... all) {}
        @Nested class Zebra { @Test void deep() {} }
    }
"""


def test_java_loses_its_hidden_tests_and_what_only_they_use():
    helper = "class Helper {\n  static int zebra() { return 1; }\n  static int plain() { return 2; }\n}"
    files = {"tests/ShopTest.java": JAVA, "tests/Helper.java": helper}
    public, *hidden = (listed(n, "ShopTest.java", "tests/ShopTest.java") for n in ("open", "secret[1]", "Zebra.deep"))
    texts = cut(files, [public], hidden)
    lines = dedent(JAVA).lstrip("\n").split("\n")
    kept = [line if number in (1, 3, 7, 8, 14, 15, 17) else "" for number, line in enumerate(lines, 1)]
    assert texts["tests/ShopTest.java"] == "\n".join(kept)
    assert texts["tests/Helper.java"] == "class Helper {\n\n  static int plain() { return 2; }\n}\n"


def test_java_marks_are_read():
    source = "class T { @ValueSource(ints = {1}) @GradedTest(visibility = Visibility.AFTER_DUE_DATE) void a() {} }"
    assert visibility_of(listed("a", "T.java"), sources_of({"T.java": source})) == "after_due_date"


def test_an_object_that_a_public_test_makes_keeps_the_methods_that_the_code_may_call():
    source = "class Fake:\n    def read(self): pass\ndef test_open(): f(Fake())\ndef test_secret(): Fake().read()"
    assert "def read" in cut(source)


def test_in_java_so_does_an_annotation():
    source = """
        @interface Graded { int points() default 1; }
        class Fake { public String toString() { return ""; } }
        class T {
            @Test @Graded void open() { f(new Fake()); }
            @Test @Graded(points = 2) void secret() { new Fake().toString(); }
        }
    """
    text = cut(source, ["open"], ["secret"], "T.java")
    assert "int points()" in text
    assert "String toString()" in text
    assert "secret" not in text


@pytest.mark.parametrize(
    "source",
    [
        "def test_open(): pass\n# zebra\n\n# zebra\ndef test_secret(): pass\n",
        "def test_open(): pass\ndef test_secret(): pass\n\n# def test_old(): zebra\n",
        "def test_open(): pass\ndef test_secret(): pass\n\n# zebra",
        "def test_secret(): pass\n\n# zebra\n\ndef test_open(): pass\n",
    ],
)
def test_a_comment_that_stands_apart_beside_a_hidden_test_goes(source):
    assert "zebra" not in cut(source)


def test_a_comment_inside_a_public_test_stays():
    source = "def test_open():\n    pass\n\n    # More to come.\n"
    assert cut(source + "def test_secret(): pass") == source


@pytest.mark.parametrize("comment", ["// zebra", "/* zebra\n\n zebra */"])
def test_in_java_a_comment_below_a_hidden_test_goes(comment):
    source = "class T {\n@Test void a() {}\n\n%s\n\n// Kept.\n@Test void open() {}\n@Test void b() {}\n%s\n}"
    text = cut(source % (comment, comment), ["open"], ["a", "b"], "T.java")
    assert text.split() == ["class", "T", "{", "//", "Kept.", "@Test", "void", "open()", "{}", "}"]


def test_an_assignment_to_several_names_loses_the_hidden_ones_and_keeps_its_line():
    source = "X = 0\n\n# Sizes.\nA, B, C = 3, 987654, 4\ndef test_open(): A, C\ndef test_secret(): B, X"
    assert cut(source) == "\n\n\nA = 3; C = 4\ndef test_open(): A, C\n"


def test_an_assignment_that_reads_its_own_names_stays_whole():
    assert "A, B = B, A" in cut("A = 1\nB = 2\nA, B = B, A\ndef test_open(): A\ndef test_secret(): B")
