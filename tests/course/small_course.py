"""A course of one assignment and four students, for tests of what is stored."""

import csv

from tests.support import cli, write

RIGHT, WRONG = "def f(n): return n + 1", "def f(n): return 0"
ASSIGNMENT = {
    "testcases/task/assignment.yaml": """
        format: 1
        title: Task
        entry: {python: main.py}
        api: "f(n: int) -> int"
        due: 2024-03-01T22:00:00Z
        late: {penalty: 2}
    """,
    "testcases/task/public.yaml": """
        - {group: Basics, points: 10, tests: [{call: f, args: {n: 1}, returns: 2}]}
        - {group: Style, points: 5, manual: Neat}
    """,
}
COURSE = {
    "course.yaml": "format: 1\ntitle: Course\nroster: roster.csv\nexceptions: exceptions.csv\n",
    "roster.csv": "id,name\nann,Ann Lee\nbo,Bo Ng\ncy,Cy Oh\ndi,Di Pay\n",
    "exceptions.csv": "student,assignment,change,reason\ndi,task,total=7,appeal\n",
}
DOWNLOADS = {
    "first/ann/main.py": RIGHT,
    "first/bo/main.py": WRONG,
    "first.csv": "student,group,score,comment\nann,Style,4,Tidy\nbo,Style,3,\n",
    "later/bo/main.py": RIGHT,
    "later/cy/main.py": RIGHT,
    "later.csv": "student,group,score,comment\nann,Style,5,Tidier\nbo,Style,2,\ncy,Style,1,\n",
    "times.csv": "student,submitted\nbo,2024-03-01 09:00\ncy,2024-03-02 09:00\n",
}
FIRST = ("class", "testcases/task", "first", "--marks", "first.csv")
LATER = ("class", "testcases/task", "later", "--marks", "later.csv", "--times", "times.csv")


def make(root, is_course=True):
    return write(root, ASSIGNMENT | DOWNLOADS | (COURSE if is_course else {}))


def run(root, *args):
    done = cli(*args, cwd=root)
    assert done.returncode == 0, done.stderr
    return done


def column(sheet, heading="total"):
    with sheet.open(encoding="utf-8", newline="") as file:
        return {row["student"]: row[heading] for row in csv.DictReader(file)}


def term_points(root):
    """Run `grader term`, and return each student's points for the assignment."""
    run(root, "term")
    return column(root / "out/term.csv", "task")
