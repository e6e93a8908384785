"""The word ladder: what it accepts, and what the mistakes that students often make cost and are told."""

import importlib.util
import random
import shutil
import subprocess
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.faulty import write_faulty
from tests.support import ROOT, SAMPLES, cli, need, need_program, verdicts, write

DATA = ROOT / "testcases/wordladder/data"
FILES = {"python": "main.py", "java": "src/assignment3/Main.java"}
DICTIONARY = '"five_letter_words.txt"'

# For each mistake and language: the texts to replace in the sample, and their replacements.
UPPER_CASE_ONLY = {
    "python": {"first.upper()": "first", "last.upper()": "last", "word.lower() for": "word for"},
    "java": {"first.toUpperCase()": "first", "last.toUpperCase()": "last", "word.toLowerCase()": "word"},
}
REVERSED = {
    "python": {"for word in path]": "for word in reversed(path)]"},
    "java": {"result.add(word": "result.add(0, word"},
}
EMPTY_FOR_NO_LADDER = {
    "python": {"path = [first, last]": "path = []", "[first.lower(), last.lower()]": "[]"},
    "java": {
        "lower(List.of(first, last))": "new ArrayList<>()",
        "lower(Arrays.asList(first, last))": "new ArrayList<>()",
    },
}
NULL_FOR_NO_LADDER = {
    "python": {"path = [first, last]": "return None", "[first.lower(), last.lower()]": "None"},
    "java": {"lower(List.of(first, last))": "null", "lower(Arrays.asList(first, last))": "null"},
}
NO_PERIOD = {"python": {'and %s."': 'and %s"'}, "java": {' + ".";': ";"}}
SILENT = {
    "python": {'__name__ == "__main__"': "False"},
    "java": {"Scanner kb = new": "if (args != null) return;\nScanner kb = new"},
}
LOUD_EXIT = {
    "python": {"OSError:": "OSError as error:\n        print(error)"},
    "java": {"System.exit(1);": 'System.out.println("Not found!"); e.printStackTrace(); System.exit(1);'},
}
INSIDE_A_CLASS = {
    "python": {
        "class Main:": "def initialize(): pass\n\nclass Solver:",
        "@staticmethod\n    def printLadder(": "def printLadder(self, ",
    },
    "java": {
        "public static void printLadder(": "static void show(",
        "printLadder(get": "show(get",
        "class Digger {": "class Digger {\n    void printLadder(ArrayList<String> ladder) {}",
    },
}
JAVA_SLIPS = {
    "python": {},
    "java": {
        "import java.io.*;": "import java.io.*;\nimport java.nio.file.Paths;",
        "return new LinkedList<>();": "return null;",
    },
}
# Mistakes that do not affect each other share a submission. Each is graded once, on the cases with these names.
SUBMISSIONS = {
    "slips": (
        [EMPTY_FOR_NO_LADDER, NO_PERIOD, SILENT, JAVA_SLIPS, {"makeDictionary": "loadWords"}],
        ["BFS first", "DFS first", "One rung", "One pair", "No exit", "Allowed imports", "/quit"],
    ),
    "null": ([NULL_FOR_NO_LADDER], ["BFS first", "DFS first"]),
    "inside a class": ([INSIDE_A_CLASS], ["One rung"]),
    "folder and header": (
        [{DICTIONARY: '"src/assignment3/five_letter_words.txt"', " word ladder": " ladder"}],
        ["One pair", "Three pairs", "printLadder", "One rung"],
    ),
    "other dictionary": ([{DICTIONARY: '"short_dict.txt"'}], ["One rung", "One pair"]),
    "other dictionary, loud": ([{DICTIONARY: '"short_dict.txt"'}, LOUD_EXIT], ["One rung", "One pair"]),
}


def module(path):
    spec = importlib.util.spec_from_file_location(f"bundled_{path.stem}", path)
    loaded = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


checks = module(ROOT / "testcases/wordladder/checks.py")


@pytest.fixture(params=FILES)
def language(request):
    if request.param == "java":
        need_program("javac")
    return request.param


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A copy of the assignment with a thirteenth of the words, several on a line. No expected value depends on them."""
    course = tmp_path_factory.mktemp("small")
    for part in ("testcases", "reference", "student_template"):
        shutil.copytree(ROOT / part / "wordladder", course / part / "wordladder")
    words = [word for word in (DATA / "five_letter_words.txt").read_text().split() if set(word) <= set("aeilnorstz")]
    lines = [" ".join(words[at : at + 12]) for at in range(0, len(words), 12)]
    return write(course / "testcases/wordladder", {"data/five_letter_words.txt": "\r\n".join(lines)})


@pytest.fixture(scope="module")
def graded(grade, small, tmp_path_factory):
    """Grades the sample in a language after `edits`, a list of texts to replace, for all or for each language."""

    def graded(language, edits, *names, **options):
        source = (SAMPLES / "wordladder" / language / FILES[language]).read_text(encoding="utf-8")
        for old, new in (pair for each in edits for pair in each.get(language, each).items()):
            assert old in source
            source = source.replace(old, new)
        folder = write(tmp_path_factory.mktemp("edited"), {FILES[language]: source.encode()})
        return grade(small, folder, *names, **options)

    return graded


@pytest.fixture(scope="module")
def result_of(graded):
    """Takes a language and a key of `SUBMISSIONS`."""
    return cache(lambda language, key: graded(language, SUBMISSIONS[key][0], *SUBMISSIONS[key][1]))


def named(result, name):
    return next(case for case in result.cases if name in case.name)


def lost(result):
    return {case.group: case.max_score - case.score for case in result.cases if case.failed}


def test_a_solution_written_differently_from_the_reference_earns_everything(graded, language):
    result = graded(language, [], sample=language == "java")
    assert [case.message for case in result.cases if case.failed] == []
    assert result.score == result.max_score > 0
    assert not result.notes


def test_that_solution_also_finds_the_farthest_pairs_of_the_real_dictionary(grade, language):
    result = grade("wordladder", SAMPLES / "wordladder" / language, "BFS, far pairs", "DFS, far pairs")
    assert verdicts(result) == ["passed", "passed"]


def test_a_constant_answer_earns_at_most_a_fifth(grade, small, tmp_path):
    source = """
        def initialize(): pass
        def parse(keyboard): return []
        def getWordLadderBFS(a, b): return [a, b]
        def getWordLadderDFS(a, b): return [a, b]
        def printLadder(l): print(f"no word ladder can be found between {l[0]} and {l[-1]}.")
        """
    result = grade(small, write(tmp_path, {"main.py": source}))
    # Code that did not load or crashed would earn little too.
    assert set(verdicts(result)) - {"pending"} == {"passed", "wrong"}
    assert result.score <= result.max_score / 5


def test_the_reference_dfs_is_short_and_shallow_for_the_farthest_pairs(monkeypatch):
    monkeypatch.chdir(DATA)
    reference, generators = module(ROOT / "reference/wordladder/python/main.py"), module(DATA.parent / "generators.py")
    reference.initialize()
    assert len(reference.makeDictionary()) == 11_406
    lengths = []
    for seed in range(2):
        pair = generators.far_pair(random.Random(seed), DATA, 0)
        ladder = reference.getWordLadderDFS(**pair)
        assert checks.broken_rule(ladder, *pair.values(), checks.dictionary(DATA)) is None
        assert len(ladder) == len(reference.getWordLadderBFS(**pair))
        lengths.append(len(ladder))
    assert max(lengths) > 25


WORDS = frozenset({"aaa", "aab", "abb", "bbb", "aba", "bab"})


@given(st.lists(st.sampled_from([*sorted(WORDS), "baa", "AAB", "aa", ""]), max_size=4), st.booleans())
def test_the_ladder_checker_agrees_with_the_definition(middle, with_ends):
    ladder = ["aaa", *middle, "bbb"] if with_ends else middle
    lower = [word.lower() for word in ladder]
    valid = (
        lower[:1] + lower[-1:] == ["aaa", "bbb"]
        and set(lower) <= WORDS
        and len(set(lower)) == len(lower)
        and all(sum(x != y for x, y in zip(a, b, strict=True)) == 1 for a, b in pairwise(lower))
    )
    assert (checks.broken_rule(ladder, "aaa", "bbb", WORDS) is None) == valid


def test_the_ladder_checker_names_the_step_and_the_rule(grade, small, tmp_path):
    assert checks.broken_rule(["aaa", "aab", "abb", "bbb"], "aaa", "bbb", WORDS) is None
    (case,) = grade(small, write_faulty(tmp_path, "wordladder", "illegal-step"), "DFS finds").cases
    assert "changes 2 letters" in case.message
    assert "[" in case.message


@pytest.mark.parametrize(
    ("fault", "names", "said"),
    [
        ("state-leaks", ["BFS, there and back", "DFS, there and back"], "An earlier call changes a later one"),
        ("parse-exits", ["No exit"], "in parse: "),
    ],
)
def test_a_faulty_solutions_mistake_is_named(grade, small, tmp_path, language, fault, names, said):
    folder = write_faulty(tmp_path, "wordladder", f"java-{fault}" if language == "java" else fault)
    assert any(said in case.message for case in grade(small, folder, *names).cases)


@pytest.mark.parametrize(
    ("edits", "name", "cost", "said"),
    [
        (UPPER_CASE_ONLY, "The searches work with upper-case words only", 5, "says that there is no ladder"),
        (REVERSED, "The ladders run backwards", 8, "the ladder is reversed"),
    ],
    ids=["upper-case", "reversed"],
)
def test_a_systematic_mistake_is_named_and_charged_once(graded, language, edits, name, cost, said):
    result = graded(language, [edits], sample=True)
    assert lost(result) == {name: cost}
    assert said in named(result, name).message


def test_a_reversed_ladder_under_a_right_header_is_allowed(graded):
    edits = {"join(ladder)": "join(reversed(ladder))"}
    cases = graded("python", [edits], "One pair", "Three pairs").cases
    assert [case.feedback.advice for case in cases] == [
        "It would pass without this mistake: The ladders run backwards."
    ] * 2


def test_an_allowance_does_not_hide_another_mistake(graded):
    edits = {"for word in path]": "for word in reversed(path[:1] + path[2:])]"}
    (case,) = graded("python", [edits], "BFS finds").cases
    assert case.score == 0
    assert "would pass" not in case.message


def test_a_dictionary_under_a_folder_is_supplied_there(result_of, language):
    result = result_of(language, "folder and header")
    assert not named(result, "One pair").failed
    assert "Your code names src/assignment3/five_letter_words.txt, so" in " ".join(result.notes)


def test_a_header_without_the_word_word_costs_only_in_printladder(result_of, language):
    result = result_of(language, "folder and header")
    assert [(case.group, case.hint) for case in result.cases if case.failed] == [("printLadder", "")] * 2


@pytest.mark.parametrize("name", ["One rung", "One pair"])
@pytest.mark.parametrize("key", ["other dictionary", "other dictionary, loud"])
def test_a_dictionary_by_another_name_gets_the_files_that_exist(result_of, language, key, name):
    case = named(result_of(language, key), name)
    assert "working folder: five_letter_words.txt." in case.message
    assert case.hint == ""


@pytest.mark.parametrize("name", ["BFS first", "DFS first"])
@pytest.mark.parametrize("key", ["slips", "null"])
def test_another_answer_for_no_ladder_gets_its_own_hint(result_of, language, key, name):
    assert named(result_of(language, key), name).hint == "Where there is no ladder, return [start, end]."


def test_state_that_leaks_gets_the_hint_on_earlier_searches(graded):
    edits = {"words = set()": "words = set()\n    seen = set()", "]]), {start}": "]]), Main.seen"}
    (case,) = graded("python", [edits], "BFS first").cases
    assert "must not depend on an earlier one" in case.hint


def test_a_missing_period_gets_no_hint_on_earlier_searches(result_of, language):
    case = named(result_of(language, "slips"), "One rung")
    assert "a missing period" in case.message
    assert case.hint == ""


def test_printing_that_needs_a_search_gets_that_hint(graded):
    (case,) = graded("python", [{"ladder[0], ladder[-1]": "None, None"}], "One rung").cases
    assert "from its argument alone" in case.hint


def test_an_exit_in_a_renamed_makedictionary_says_to_rename_it(result_of, language):
    message = named(result_of(language, "slips"), "No exit").message
    assert "only in `makeDictionary`, which your code does not have. If you renamed it" in message


def test_a_program_that_prints_nothing_is_told_so(result_of, language):
    assert "The program printed nothing." in named(result_of(language, "slips"), "One pair").message


def test_a_function_written_as_a_method_is_said_to_be_inside_a_class(result_of, language):
    case = named(result_of(language, "inside a class"), "One rung")
    assert "`printLadder` is defined inside the class" in case.message
    assert case.hint == ""


def test_a_forbidden_java_import_is_charged_and_quoted(result_of):
    need_program("javac")
    case = named(result_of("java", "slips"), "Allowed imports")
    assert case.score == -5
    assert "import java.nio.file.Paths;" in case.message


def test_null_is_explained_in_javas_terms(result_of):
    need_program("javac")
    case = named(result_of("java", "slips"), "/quit")
    assert "returned null" in case.message
    assert [text for text in ("None", "Every path", "Use `return`") if text in case.message + case.feedback.cause] == []


def test_a_java_method_that_is_not_static_is_told_so(graded):
    need_program("javac")
    edits = {"static void printLadder(": "void printLadder(", "printLadder(get": "new Main().printLadder(get"}
    (case,) = graded("java", [edits], "One rung").cases
    assert "static" in case.feedback.reason


def test_word_ladders_get_lengths_and_documents(grade, small, tmp_path):
    write(
        tmp_path, {"main.py": (ROOT / "reference/wordladder/python/main.py").read_bytes(), "docs/Test Plan.PDF": "%PDF"}
    )
    lengths, *plans = grade(small, tmp_path, "keeps ladders", "Test plan", "Team plan").cases
    assert [case.evidence[0].holds for case in plans] == [True, False]
    assert lengths.evidence[1].holds and lengths.evidence[1].detail == "9 words; the shortest has 9."


def test_the_student_bundle_holds_no_secret(small, tmp_path):
    assert cli("export", small, "--for", "student", "--out", tmp_path).returncode == 0
    names = {path.name for path in tmp_path.rglob("*")}
    assert {"main.py", "README.md", "five_letter_words.txt", "NOTICE", "check.yml"} <= names
    assert not {"hidden.yaml", "generators.py"} & names
    text = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert not [secret for secret in ("cameFrom", "far pairs", "def near_pair") if secret in text]


def test_the_word_lists_are_what_the_script_builds(tmp_path):
    need(Path("/usr/share/dict/american-english-huge").exists(), "wamerican-huge")
    subprocess.run([sys.executable, ROOT / "scripts/build-word-lists", tmp_path], check=True)
    built = list(tmp_path.glob("testcases/*/data/*.txt"))
    assert len(built) == 2 and all(
        path.read_bytes() == (ROOT / path.relative_to(tmp_path)).read_bytes() for path in built
    )
