from tests.platforms.test_moodle import ENGLISH, folder, worksheet
from tests.support import cli, write


def test_a_teams_mark_never_moves_to_the_participant_with_its_number(course):
    course.define(hidden="- {group: Style, points: 5, manual: Neat}")
    solution = "def f(n): return 2"
    download = write(course.root / "download", {folder("Team A_2"): solution, folder("Team B_5"): solution + " + 0"})
    sheets = {"m.csv": "student,group,score\nTeam A_2,Style,5", "w.csv": worksheet(ENGLISH, {1: "Team A", 2: "Team B"})}
    write(course.root, sheets)
    command = ["class", course.folder, download, "--out", course.root / "out"]
    assert cli(*command, "--marks", course.root / "m.csv").returncode == 0

    done = cli(*command, "--roster", course.root / "w.csv")
    assert done.returncode == 0
    assert "moved to Student 2_2" not in done.stdout + done.stderr
    assert "Student 2_2,10,10,,,pending" in (course.root / "out/grades.csv").read_text(encoding="utf-8")
