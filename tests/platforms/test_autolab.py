import shutil

import pytest

from grader import submission
from grader.platforms.autolab import name_by_content
from tests.support import write

PYTHON = "import math\n\ndef f(n):\n    return n + 1\n"
JAVA = "import java.util.*;\npublic class Main {\n    public static int f(int n) { return n + 1; }\n}\n"
C = '#include <stdio.h>\nint main(void) {\n    printf("2");\n}\n'


@pytest.mark.parametrize(
    ("pattern", "file"),
    [
        ("{email}_{version}_handin.py", "handin.py"),
        ("{version}_{email}_hw7_handin.py", "hw7_handin.py"),
        ("{version}_{email}_7_handin.py", "7_handin.py"),
        ("{version}_cs_1_{email}_hw7_handin.py", "cs_1_hw7_handin.py"),
    ],
)
def test_a_students_attempts_are_one_row_wherever_the_address_stands(section, pattern, file):
    attempts = [("ann@x.edu", 2), ("ann@x.edu", 10), ("bo_roe@x.edu", 1)]
    names = [pattern.format(email=email, version=version) for email, version in attempts]
    autolab = section(names)
    assert autolab.work == {"ann@x.edu": [names[1]], "bo_roe@x.edu": [names[2]]}
    assert list(autolab.download.attempts[0].parts) == [file]


def test_the_roster_tells_an_address_from_the_start_of_the_file_name(section):
    names = ["1_s_ann@x.edu_hw7_handin.py", "1_s_bo@x.edu_hw7_handin.py"]
    assert list(section(names, "email\ns_ann@x.edu\n").work) == ["s_ann@x.edu", "s_bo@x.edu"]


@pytest.mark.parametrize(
    ("name", "content", "suffixes", "expected"),
    [
        ("handin.c", PYTHON, [".py"], "handin.py"),
        ("handin.c", PYTHON, [".java", ".py"], "handin.py"),
        ("handin.py", JAVA, [".py", ".java"], "handin.java"),
        ("handin.tar", PYTHON, [".py"], "handin.py"),
        ("handin.c", C, [".py", ".c"], "handin.c"),
        ("handin.c", "fn main() {}", [".rs"], "handin.rs"),
        ("handin.rb", "x = 1", [".py", ".rb"], "handin.rb"),
        ("hw7.py", "", [".java", ".py"], "hw7.py"),
    ],
)
def test_an_upload_is_named_by_its_content(tmp_path, name, content, suffixes, expected):
    assert name_by_content(name, write(tmp_path, {name: content}) / name, suffixes) == expected


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_is_opened_under_any_name(tmp_path, kind):
    archive = shutil.make_archive(str(tmp_path / "work"), kind, write(tmp_path / "files", {"main.py": PYTHON}))
    path = shutil.move(archive, tmp_path / "handin.c")
    parts = {name_by_content("handin.c", path, [".py"]): path}
    assert list(submission.read_parts(parts).files) == ["main.py"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [("handin.c", PYTHON, "handin.py"), ("handin.c", "?", "handin.c"), ("handin.rb", "x = 1", "handin.rb")],
)
def test_a_file_in_a_download_is_renamed_only_on_evidence(section, name, content, expected):
    [attempt] = section({f"ann@x.edu_1_{name}": content}).download.attempts
    assert list(attempt.parts) == [expected]
