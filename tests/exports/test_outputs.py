"""The files that a class's run writes."""

import codecs

import pytest

from tests.room import BAD, GOOD, STYLE
from tests.support import write


def test_sources_are_the_students_own_and_identical_ones_are_listed(room):
    room.course.define(extra="provided: support")
    write(room.course.folder, {"support/given.py": "A = 1", "../../student_template/task/python/util.py": "B = 2\n"})
    files = {"ann/main.py": f"{GOOD}\n", "ann/given.py": "A = 9", "ann/util.py": b"B = 2\r\n", "ann/notes.txt": "x"}
    room.hand_in(
        files | {"bo/task.py": f"{GOOD}\r\n".encode(), "hw1_cy1_di2/main.py": BAD, "hw1_cy1_di2/old.py": "C = 3"}
    ).grades()
    (room.source / "hw1_cy1_di2/old.py").unlink()
    write(room.out, {"sources/ours.txt": ""})
    room.grades()
    found = sorted(path.relative_to(room.out / "sources").as_posix() for path in room.out.glob("sources/**/*.*"))
    assert found == ["ann/main.py", "bo/task.py", "cy1/main.py", "di2/main.py", "ours.txt"]
    assert "Identical work: 1 set of students" in room.done.stdout


@pytest.mark.parametrize("stem", ["grades", "marks"])
def test_a_sheet_with_accents_has_a_copy_for_excel(room, stem):
    room.course.define(hidden=STYLE)
    room.hand_in({"zoë/main.py": GOOD}).grades()
    plain = (room.out / f"{stem}.csv").read_bytes()
    assert plain.startswith(b"student,")
    assert (room.out / f"{stem}-excel.csv").read_bytes() == codecs.BOM_UTF8 + plain
    assert f"in Excel, open {stem}-excel.csv" in room.done.stdout
