import json

import pytest
import yaml

from grader.reports import html
from tests.room import BAD, GOOD
from tests.support import Course, cli, write

MARKUP = "</pre><script>document.title='ran'</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def page(tab):
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1000, "height": 700})
    return tab


@pytest.fixture(scope="module")
def ladder_page(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("ladder"))
    checks = "from grader import Fault\ndef ladder(run): return Fault('but a step changes two letters.', at=7)"
    course.define(
        "climb(start: str) -> list[str]", "- {call: climb, args: {start: cold}, check: ladder}", checks=checks
    )
    source = f"def climb(start):\n    return [start, 'cord', 'card', 'ward', 'warm'] * 3  # {'A long line. ' * 9}"
    return html.render(course.grade(source))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_marks_the_broken_step_and_the_line_and_fits_a_phone(ladder_page, page, scheme):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    page.set_content(ladder_page)
    assert page.locator(".path mark").first.inner_text().count("→") == 1
    assert "def climb" in page.locator(".source .marked").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)") == (
        scheme == "light"
    )


def test_student_text_stays_text_and_differences_are_marked(page, course):
    course.define("f(n: int) -> str", "- {call: f, args: {n: 1}, returns: a b}\n- {call: f, args: {n: 0}, returns: a}")
    result = course.grade(f'def f(n):\n    if n: return "a {MARKUP}\\ud800"\n    raise ValueError("{MARKUP}")')
    page.set_content(html.render(result).encode().decode())
    assert page.locator("script, img").count() == 0
    assert page.inner_text("body").count(MARKUP) >= 4
    assert page.locator("ins").all_inner_texts() == ["b"]


def test_a_student_sees_nothing_of_a_hidden_case_in_any_format(course, tmp_path):
    cases = ", ".join(f"{{call: f, args: {{word: swordfish{n}}}, returns: x}}" for n in range(3))
    hidden = f"- {{group: Secret, points: 3, hint: Try harder, tests: [{cases}]}}"
    course.define("f(word: str) -> str", "- {call: f, args: {word: x}, returns: x}", hidden=hidden)
    folder = course.submit(
        "def f(w):\n    print(w)\n    if '1' in w: raise KeyError(w)\n    if '2' in w: exit(w)\n    return w"
    )
    files = {kind: tmp_path / f"report.{kind}" for kind in ("json", "junit", "html")}
    for audience in ("staff", "student"):
        done = cli("grade", course.folder, folder, "--audience", audience, *(f"--{k}={v}" for k, v in files.items()))
        for text in (done.stdout, *(file.read_text() for file in files.values())):
            assert ("swordfish" in text) == (audience == "staff")
            assert "Secret" in text
            assert "Try harder" in text


def test_the_overview_sorts_and_searches_its_students(room, page):
    room.hand_in(
        {f"s{n:03}/main.py": GOOD if n % 5 else "def f(n): print(2)" for n in range(10)} | {"<img src=x>/main.py": BAD}
    )
    room.grades()
    page.goto((room.out / "index.html").as_uri())
    assert "3 students · f: " in page.inner_text("body") and page.locator("img").count() == 0
    assert page.locator("svg rect").count() == 10
    for first in ("0", "10"):
        page.click("#students th:has-text('Score') button")
        assert page.inner_text("#students tbody td:nth-child(3)") == first
    page.fill("#search", "<IMG")
    page.click("#students tbody tr:visible a")
    assert "<img src=x>" in page.title()
    assert json.loads((room.out / "students/s001/result.json").read_text())["submission"] == "s001"


def test_three_planted_mistakes_are_the_top_three_rows_and_the_overview_keeps_its_view(room, page):
    hidden = [
        {"group": f"H{n}", "points": 1, "tests": [{"call": "f", "args": {"n": n}, "returns": n + 1}]} for n in (4, 5, 6)
    ]
    room.course.define(hidden=yaml.dump(hidden), reference=GOOD)
    roster = ["student,name"]
    for n in (4, 5, 6):  # So many students fail on this n.
        source = f"def f(n): return 0 if n == {n} else n + 1"
        solution = {"main.py": source, "hint.txt": f"Forgets {n}.", "fails.txt": f"H{n}"}
        write(room.root / f"course/reference/task/faulty/without-{n}", solution)
        room.hand_in({f"s{n}{index}/main.py": source for index in range(n)})
        roster += [f"s{n}{index},{'Zoë Søndergård' if (n, index) == (4, 1) else 'Al Lee'}" for index in range(n)]
    room.grades("--roster", room.sheet("roster.csv", "\n".join(roster)))

    page.set_viewport_size({"width": 1000, "height": 300})
    page.goto((room.out / "index.html").as_uri())
    assert page.locator(".mistake summary").all_inner_texts() == [f"{n} students · Forgets {n}." for n in (6, 5, 4)]
    page.click("#students th:has-text('Score') button")
    page.fill("#search", "pending")
    assert page.locator("#students tbody tr:visible").count() == 0
    page.fill("#search", "  SONDERGARD   zoe ")
    page.locator("#students tbody tr:visible a").first.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    assert top > 0
    page.locator("#students tbody tr:visible a").first.click()
    assert page.inner_text("h1") == "Zoë Søndergård"
    assert "(hidden)" in page.text_content("body")
    page.go_back()
    assert page.locator("#students tbody tr:visible").count() == 1
    assert page.locator("#students [aria-sort]").count() == 1
    assert page.evaluate("scrollY") == pytest.approx(top, abs=2)
