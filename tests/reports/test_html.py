import pytest

from grader.reports import html
from tests.faulty import write_faulty
from tests.support import cli, grade

MARKUP = "</pre><script>document.title='ran'</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def ladder_page(tmp_path_factory):
    submission = write_faulty(tmp_path_factory.mktemp("ladder"), "wordladder", "illegal-step")
    return html.render(grade("wordladder", submission, "DFS finds"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_marks_the_broken_step_and_the_line_and_fits_a_phone(ladder_page, browser, scheme):
    page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme=scheme)
    page.set_content(ladder_page)
    assert page.locator(".path mark").first.inner_text().count("→") == 1
    assert "def getWordLadderDFS" in page.locator(".source .marked").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)") == (
        scheme == "light"
    )


def test_student_text_stays_text_and_differences_are_marked(browser, course):
    course.define("f(n: int) -> str", "- {call: f, args: {n: 1}, returns: a b}\n- {call: f, args: {n: 0}, returns: a}")
    result = course.grade(f'def f(n):\n    if n: return "a {MARKUP}\\ud800"\n    raise ValueError("{MARKUP}")')
    page = browser.new_page()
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
