"""The student's own data files in a case's working folder."""

from grader.languages.files import working_files
from tests.submission.test_finding import GOOD

MB = 2**20


def test_the_students_own_data_is_in_the_working_folder(course):
    data = {f"level{number}.txt": b"" for number in range(60)} | {"data/words.txt": bytes(3 * MB)}
    source = "import os\ndef f(n):\n    return len(os.listdir()) - 63 + os.path.getsize('data/words.txt') // 2**20"
    result = course.grade(data | {"main.py": source})
    assert result.score == 10
    assert result.notes == ()


def test_own_data_leaves_a_case_all_of_its_disk_limit(course):
    source = "def f(n):\n    open('copy', 'wb').write(open('big.bin', 'rb').read())\n    return 2"
    assert course.grade({"main.py": source, "big.bin": bytes(63 * MB)}).score == 10


def test_own_data_past_the_disk_limit_gets_a_note(course):
    result = course.define(extra="limits: {disk: 4MB}").grade({"main.py": GOOD, "big.bin": bytes(5 * MB)})
    assert result.score == 10
    assert result.notes == ("The working folder holds up to 4 MB of your own files, so big.bin was left out.",)


def test_the_assignments_files_win_in_the_working_folder():
    own = {"a": b"own", "b/c": b"own", "d": b"own", "e/f": b"own"}
    given = {"a": b"given", "b": b"given", "d/e": b"given", "e/g": b"given"}
    assert working_files(own, given, MB).files == given | {"e/f": b"own"}
