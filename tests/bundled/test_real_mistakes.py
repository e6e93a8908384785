"""Mistakes that students often make, each as an edit of a made-up solution: what it costs, and what is said."""

import pytest

from tests.support import ROOT, SAMPLES, need_program, write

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


@pytest.fixture(params=FILES)
def language(request):
    if request.param == "java":
        need_program("javac")
    return request.param


@pytest.fixture
def graded(grade, tmp_path):
    def graded(language, edits, keyword=""):
        source = (SAMPLES / "wordladder" / language / FILES[language]).read_text(encoding="utf-8")
        for old, new in edits.items():
            assert old in source
            source = source.replace(old, new)
        return grade("wordladder", write(tmp_path, {FILES[language]: source.encode()}), keyword)

    return graded


def failures(result):
    return [case for case in result.cases if case.failed]


def lost(result):
    return {case.group: case.max_score - case.score for case in failures(result)}


@pytest.mark.parametrize(
    ("edits", "name", "score"),
    [
        (UPPER_CASE_ONLY, "The searches work with upper-case words only", 80),
        (REVERSED, "The ladders run backwards", 77),
    ],
    ids=["upper-case", "reversed"],
)
def test_a_systematic_mistake_is_charged_once(graded, edits, name, score):
    result = graded("python", edits["python"])
    assert result.score == score
    assert [case.group for case in failures(result)] == [name]


@pytest.mark.parametrize("keyword", ["finds a ladder", "The program"])
@pytest.mark.parametrize(("edits", "cost"), [(UPPER_CASE_ONLY, 5), (REVERSED, 8)], ids=["upper-case", "reversed"])
def test_the_allowances_work_in_java(graded, edits, cost, keyword):
    need_program("javac")
    result = graded("java", edits["java"], keyword)
    assert result.score == result.max_score - cost


def test_a_reversed_ladder_under_a_right_header_is_allowed(graded):
    result = graded("python", {"join(ladder)": "join(reversed(ladder))"}, "The program")
    assert lost(result) == {"The ladders run backwards": 8}


def test_an_allowance_does_not_hide_another_mistake(graded):
    edits = {"for word in path]": "for word in reversed(path[:1] + path[2:])]"}
    assert graded("python", edits, "BFS finds").score == 0


def test_a_dictionary_under_a_folder_is_supplied_there(graded, language):
    result = graded(language, {DICTIONARY: '"src/assignment3/five_letter_words.txt"'}, "One pair")
    assert result.score == result.max_score > 0
    assert "Your code names src/assignment3/five_letter_words.txt, so" in " ".join(result.notes)


@pytest.mark.parametrize("keyword", ["One rung", "One pair"])
@pytest.mark.parametrize("is_loud", [False, True])
def test_a_dictionary_by_another_name_gets_the_files_that_exist(graded, language, is_loud, keyword):
    edits = {DICTIONARY: '"short_dict.txt"'} | (LOUD_EXIT[language] if is_loud else {})
    (case,) = graded(language, edits, keyword).cases
    assert "working folder: five_letter_words.txt." in case.message
    assert case.hint == ""


def test_a_header_without_the_word_word_costs_only_in_printladder(graded, language):
    edits = {" word ladder": " ladder"}
    assert lost(graded(language, edits, "The program")) == {}
    result = graded(language, edits, "printLadder")
    assert result.score == 0
    assert {case.hint for case in result.cases} == {""}


@pytest.mark.parametrize("edits", [EMPTY_FOR_NO_LADDER, NULL_FOR_NO_LADDER], ids=["empty", "null"])
def test_another_answer_for_no_ladder_gets_its_own_hint(graded, language, edits):
    result = graded(language, edits[language], "after a failed one")
    assert [case.hint for case in result.cases] == ["Where there is no ladder, return [start, end]."] * 2


def test_state_that_leaks_gets_the_hint_on_earlier_searches(graded):
    edits = {"words = set()": "words = set()\n    seen = set()", "]]), {start}": "]]), Main.seen"}
    (case,) = graded("python", edits, "BFS first").cases
    assert "must not depend on an earlier one" in case.hint


def test_a_missing_period_gets_no_hint_on_earlier_searches(graded, language):
    (case,) = graded(language, NO_PERIOD[language], "One rung").cases
    assert "a missing period" in case.message
    assert case.hint == ""


def test_printing_that_needs_a_search_gets_that_hint(graded):
    (case,) = graded("python", {"ladder[0], ladder[-1]": "None, None"}, "One rung").cases
    assert "from its argument alone" in case.hint


@pytest.mark.parametrize("prints", ["", 'System.out.println("Bye");'])
def test_null_is_explained_in_javas_terms(graded, prints):
    need_program("javac")
    (case,) = graded("java", {"return new LinkedList<>();": f"{{ {prints} return null; }}"}, "/quit").cases[:1]
    assert "returned null" in case.message
    assert [text for text in ("None", "Every path", "Use `return`") if text in case.message + case.feedback.cause] == []


def test_an_exit_in_a_renamed_makedictionary_says_to_rename_it(graded, language):
    (case,) = graded(language, {"makeDictionary": "loadWords"}, "No exit").cases
    assert "only in `makeDictionary`, which your code does not have. If you renamed it" in case.message


def test_a_forbidden_java_import_is_charged_and_quoted(graded):
    need_program("javac")
    edits = {"import java.io.*;": "import java.io.*;\nimport java.nio.file.Paths;"}
    (case,) = graded("java", edits, "Allowed imports").cases
    assert case.score == -5
    assert "import java.nio.file.Paths;" in case.message


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("import os", "2"),
        ("from os import sep as slash", "2"),
        ("from os import sep, name", "len(sep)"),
        ("import os.path", "len(os.sep)"),
        ("from os import *", "len(sep)"),
    ],
)
def test_each_form_of_a_forbidden_python_import_is_charged_and_quoted(course, line, result):
    course.define(hidden="- {group: Imports, penalty: 1, rule: {imports: [math]}}")
    case = course.grade(f"{line}\ndef f(n): return {result}").cases[-1]
    assert case.score == -1
    assert line in case.message


def test_a_function_written_as_a_method_is_said_to_be_inside_a_class(graded, language):
    edits = {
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
    (case,) = graded(language, edits[language], "One rung").cases
    assert "`printLadder` is defined inside the class" in case.message
    assert case.hint == ""


def test_a_java_method_that_is_not_static_is_told_so(graded):
    need_program("javac")
    edits = {"static void printLadder(": "void printLadder(", "printLadder(get": "new Main().printLadder(get"}
    (case,) = graded("java", edits, "One rung").cases
    assert "static" in case.feedback.reason


def test_a_program_that_prints_nothing_is_told_so(graded, language):
    (case,) = graded(language, SILENT[language], "One pair").cases
    assert "The program printed nothing." in case.message


def test_a_game_in_another_file_is_named_and_not_judged(grade, tmp_path):
    rules = (SAMPLES / "hw7/python/hw7.py").read_text()
    game = "from logic import *\n" + (SAMPLES / "games/game.txt").read_text()
    (case,) = grade("hw7", write(tmp_path, {"logic.py": rules, "sudoku.py": game}), "playSudoku").cases
    assert {each.holds for each in case.evidence} == {None}
    assert "playSudoku is in sudoku.py" in case.evidence[0].detail


def test_a_game_that_is_nowhere_is_a_no(grade):
    (case,) = grade("hw7", ROOT / "tests/samples/hw7/python", "playSudoku").cases
    assert case.evidence[0].holds is False
