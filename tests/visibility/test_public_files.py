"""Which files a public suite gets."""

import pytest

from grader.visibility.files import FileUsage, SuiteFolder, disputed_files, public_files

DATA = ["t/data/a.txt", "t/data/b.txt", "t/data/c.csv", "t/other/b.txt", "hidden/z.txt", "notes.txt"]


def usage_of(source, opened=(), listed=(), files=()):
    contents = dict.fromkeys(DATA, "") | {"t/test.py": source} | dict(files)
    folder = SuiteFolder({name: text.encode() for name, text in contents.items()}, {"calc.py"})
    return folder.usage(["t/test.py"], opened, listed)


def given(usage, hidden=None):
    return {name for name in public_files(usage, usage, hidden or FileUsage()) if "__init__" not in name} - {
        "t/test.py"
    }


@pytest.mark.parametrize(
    ("source", "more"),
    [
        ("", []),
        ('"""notes.txt"""', []),
        ("open(HERE / 'data/b.txt')", ["t/data/b.txt"]),
        ("open(DATA / 'b.txt')", ["t/data/b.txt"]),
        ("run('./main < t/data/c.csv')", ["t/data/c.csv"]),
        ("open(f'data/{name}.txt')", ["t/data/b.txt"]),
        ("open('data/%s.txt' % name)", ["t/data/b.txt"]),
        ("open('{}.txt'.format(name))", ["t/data/b.txt"]),
        ("open(name + '.txt')", ["t/data/b.txt"]),
        ("open(f'{name}.csv')", []),
        ("open('hidden/z.txt')", []),
    ],
)
def test_a_string_names_files(source, more):
    assert given(usage_of(source, ["t/data/a.txt"])) == {"t/data/a.txt", *more}


@pytest.mark.parametrize(
    ("source", "more"),
    [
        ("open(name + '.alt')", ["t/data/a.alt"]),
        ("open(f'other/{name}.txt')", ["t/data/b.txt", "t/other/a.txt"]),
        ("open('other/' + name)", ["t/other/a.txt"]),
        ("open('data/' + name)", ["t/data/a.alt"]),
    ],
)
def test_a_second_answer_may_have_another_suffix_or_folder(source, more):
    usage = usage_of(source, ["t/data/a.txt"], files={"t/data/a.alt": "", "t/other/a.txt": ""})
    assert given(usage) == {"t/data/a.txt", *more}


def test_late_imports_are_followed():
    files = {"t/late.py": "from pkg import deep", "pkg/deep.py": "from . import near", "pkg/near.py": "", "far.py": ""}
    assert given(usage_of("def test():\n import late", files=files)) == {"t/late.py", "pkg/deep.py", "pkg/near.py"}


def test_a_copy_of_the_solution_is_not_the_suites():
    assert given(usage_of("import calc\nsubmitted('calc.py')", files={"calc.py": "", "t/calc.py": ""})) == set()


def test_pytests_settings_are_given():
    assert given(usage_of("", files={".pytest.ini": "", "t/conftest.py": ""})) == {".pytest.ini", "t/conftest.py"}


def test_a_listed_folder_gives_its_data_and_no_code():
    usage = usage_of("", listed=["t/other"], files={"t/other/solution.py": ""})
    assert given(usage) == {"t/other/b.txt"}


def test_a_guess_gives_way_to_a_hidden_test():
    usage = usage_of("open(f'data/{name}.txt')", ["t/data/a.txt"])
    assert given(usage, FileUsage(opened={"t/data/b.txt"})) == {"t/data/a.txt"}


def test_a_hidden_tests_file_in_a_listed_folder_is_disputed():
    usage = usage_of("", ["t/data/a.txt"], ["t/data"])
    assert disputed_files(usage, FileUsage(opened={"t/data/a.txt", "t/data/b.txt"})) == {"t/data/b.txt"}


@pytest.mark.parametrize("string", ['"b.txt"', '"data/" + name + ".txt"', 'String.format("%s.txt", name)'])
def test_a_string_in_java_names_files(string):
    files = {"T.java": f"class T {{ String s = {string}; }}".encode()}
    files |= dict.fromkeys(["data/a.txt", "data/b.txt", "data/c.csv"], b"")
    usage = SuiteFolder(files, set()).usage(["T.java"], ["data/a.txt"], [])
    assert given(usage) == {"T.java", "data/a.txt", "data/b.txt"}
