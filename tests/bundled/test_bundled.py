"""The bundled suites accept what their statements allow, and nothing else. `verify` covers the rest."""

import importlib.util
import random
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grader
from tests.faulty import write_faulty
from tests.support import ROOT, SAMPLES, need, need_program, verdicts, write

DATA = ROOT / "testcases/wordladder/data"


def module(path):
    spec = importlib.util.spec_from_file_location(f"bundled_{path.stem}", path)
    loaded = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


checks = module(ROOT / "testcases/wordladder/checks.py")


@pytest.mark.parametrize(
    ("name", "language"), [("boggle", "python"), ("hw7", "python"), ("wordladder", "python"), ("wordladder", "java")]
)
def test_a_solution_written_differently_from_the_reference_earns_everything(grade, name, language):
    need_program(*["javac"] * (language == "java"))
    result = grade(name, SAMPLES / name / language)
    assert [case.message for case in result.cases if case.failed] == []
    assert result.score == result.max_score > 0 and not result.notes


@pytest.mark.parametrize(
    ("name", "file", "source"),
    [
        ("hw7", "hw7.py", "def isLegalSudoku(b): return True\ndef friendsOfFriends(d): return {}"),
        ("hw7", "hw7.py", "def isLegalSudoku(b): return False\ndef friendsOfFriends(d): return {k: set() for k in d}"),
        (
            "wordladder",
            "main.py",
            """
            def initialize(): pass
            def parse(keyboard): return []
            def getWordLadderBFS(a, b): return [a, b]
            def getWordLadderDFS(a, b): return [a, b]
            def printLadder(l): print(f"no word ladder can be found between {l[0]} and {l[-1]}.")
            """,
        ),
    ],
)
def test_a_constant_answer_earns_at_most_a_fifth(grade, tmp_path, name, file, source):
    result = grade(name, write(tmp_path, {file: source}))
    # Code that did not load or crashed would earn little too.
    assert set(verdicts(result)) - {"pending"} == {"passed", "wrong"}
    assert result.score <= result.max_score / 5


def test_no_expected_value_depends_on_the_dictionary(tmp_path):
    for part in ("testcases", "reference"):
        shutil.copytree(ROOT / part / "wordladder", tmp_path / part / "wordladder")
    words = random.Random(1).sample((DATA / "five_letter_words.txt").read_text().split(), 6000)
    lines = [" ".join(words[at : at + 12]) for at in range(0, len(words), 12)]
    (tmp_path / "testcases/wordladder/data/five_letter_words.txt").write_text("\r\n".join(lines))
    result = grader.grade(tmp_path / "testcases/wordladder", SAMPLES / "wordladder/python")
    assert result.score == result.max_score == 85


def test_the_reference_dfs_is_short_and_shallow_for_the_farthest_pairs(monkeypatch):
    monkeypatch.chdir(DATA)
    reference, generators = module(ROOT / "reference/wordladder/python/main.py"), module(DATA.parent / "generators.py")
    reference.initialize()
    assert len(reference.makeDictionary()) == 11_406
    lengths = []
    for seed in range(5):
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


def test_the_ladder_checker_names_the_step_and_the_rule(grade, tmp_path):
    assert checks.broken_rule(["aaa", "aab", "abb", "bbb"], "aaa", "bbb", WORDS) is None
    (case, *_) = grade("wordladder", write_faulty(tmp_path, "wordladder", "illegal-step"), "DFS finds").cases
    assert "changes 2 letters" in case.message and "[" in case.message


@pytest.mark.parametrize("language", ["", "java-"])
@pytest.mark.parametrize(
    ("fault", "group", "said"),
    [
        ("state-leaks", "Repeated searches", "An earlier call changes a later one"),
        ("reversed", "BFS finds", "the ladder is reversed"),
        ("upper-case-only", "BFS finds", "upper-case words only"),
        ("no-period", "printLadder", "a missing period"),
        ("parse-exits", "No exit", "in parse: "),
    ],
)
def test_a_common_fault_is_named_in_both_languages(grade, tmp_path, language, fault, group, said):
    need_program(*["javac"] * bool(language))
    result = grade("wordladder", write_faulty(tmp_path, "wordladder", language + fault), group)
    assert any(said in case.message for case in result.cases)


def test_the_word_lists_are_what_the_script_builds(tmp_path):
    need(Path("/usr/share/dict/american-english-huge").exists(), "wamerican-huge")
    subprocess.run([sys.executable, ROOT / "scripts/build-word-lists", tmp_path], check=True)
    built = list(tmp_path.glob("testcases/*/data/*.txt"))
    assert len(built) == 2 and all(
        path.read_bytes() == (ROOT / path.relative_to(tmp_path)).read_bytes() for path in built
    )
