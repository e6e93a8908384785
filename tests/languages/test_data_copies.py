"""An assignment's data files are found where a student's code looks for them."""

from pathlib import PurePath

import pytest

from grader.languages.data_copies import with_data_copies
from tests.support import need_program, write

DATA = {"words.txt": b"stone"}


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ('open("data/words.txt")', "data/words.txt"),
        ("open('./My Project/words.txt', 'r')", "My Project/words.txt"),
        ('open(os.path.join("src", "data", "words.txt"))', "src/data/words.txt"),
        ('Path("data") / "words.txt"', "data/words.txt"),
        ('open("data/" + "words.txt")', "data/words.txt"),
        ('open(f"{os.getcwd()}/data/words.txt")', "data/words.txt"),
        (r'open(r"data\words.txt")', "data\\words.txt"),
        (r'new File("src\\words.txt")', "src\\words.txt"),
        ('Paths.get("src", "words.txt")', "src/words.txt"),
        ('Path.of("src").resolve("words.txt")', "src/words.txt"),
        ('new File("src" + File.separator + "words.txt")', "src/words.txt"),
        ('new File(System.getProperty("user.dir") + "/src/words.txt")', "src/words.txt"),
        ('Paths.get(System.getProperty("user.dir"), "src", "words.txt")', "src/words.txt"),
    ],
)
def test_a_relative_path_gets_a_copy_and_a_note(line, path):
    files, notes = with_data_copies(DATA, DATA, [f"{line}\n{line}"])
    assert files == DATA | {PurePath(path).as_posix(): b"stone"}
    assert len(notes) == 1


@pytest.mark.parametrize(
    "line",
    [
        'open("./words.txt")',
        'open("../words.txt")',
        'open("a/../../words.txt")',
        'open("/home/pat/words.txt")',
        r'new File("C:\\Users\\words.txt")',
        'open("data/more_words.txt")',
        'open("words.txt/words.txt")',
        '# open("data/words.txt")',
        'print("Cannot open", "words.txt")',
        f'open("{"a" * 300}/words.txt")',
    ],
)
def test_any_other_text_gets_none(line):
    assert with_data_copies(DATA, DATA, [line]) == (DATA, ())


def test_the_copies_are_few():
    files, _ = with_data_copies(DATA, DATA, ["\n".join(f'open("{number}/words.txt")' for number in range(100))])
    assert len(files) == 9


@pytest.fixture
def reading(course):
    tests = """
        - {call: f, returns: stone}
        - {call: f, files: {words.txt: store}, returns: store}
    """
    hidden = "- {group: H, points: 1, tests: [{call: f, files: {secret.txt: x}, returns: stone}]}"
    write(course.folder, {"data/words.txt": "stone"})
    return course.define("f() -> str", tests, "files: [data/words.txt]", hidden=hidden)


@pytest.mark.parametrize(
    "path", ['"data/words.txt"', r'"data\\words.txt"', 'Path(__file__).parent / "data" / "words.txt"']
)
def test_the_copy_wins_over_the_students_and_follows_a_cases_own_file(reading, path):
    source = f"from pathlib import Path\nTEXT = open({path}).read()\ndef f(): return TEXT"
    result = reading.grade({"main.py": source, "data/words.txt": "stale"})
    assert result.score == 11


@pytest.mark.parametrize(
    "source", ["def f(): return open('a.txt').read()", "TEXT = open('a.txt').read()\ndef f(): return TEXT"]
)
def test_another_name_gets_the_list_without_a_hidden_cases_files(reading, source):
    result = reading.grade(source)
    assert "working folder: words.txt." in result.cases[0].message
    assert "secret.txt" not in repr(result.for_student())


def test_a_command_gets_the_copy_too(course):
    need_program("sh")
    write(course.folder, {"data/words.txt": "stone"})
    entry = "{sh: {file: main.sh, run: sh main.sh}}"
    course.define("", "- {stdin: '', stdout: stone}", "files: [data/words.txt]", entry=entry)
    assert course.grade({"main.sh": 'cat "data/words.txt"'}).score == 10
