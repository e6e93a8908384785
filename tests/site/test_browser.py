"""The site in a real browser, from the invitation to a settled regrade request."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.course.graded_course import BAD, GOOD, HIDDEN
from tests.site.running_site import OPEN, SLIP, STYLE, add_assignment
from tests.support import ROOT, write
from tests.web.marking import press, refresh, start_marking, wait_until

PHONE = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}


@pytest.fixture
def sign_in(browser, stack):
    """Open a link in a browser of its own. No page may have a script's error, or be wider than its window."""
    errors = []

    def open_link(link, **options):
        page = stack.enter_context(browser.new_context(**options)).new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(link)
        expect(page.locator("h1")).to_have_text(re.compile("assignments", re.IGNORECASE))
        return page

    yield open_link
    assert not errors


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, name):
    """Press Tab until the link, button or field with this text or name has the focus."""
    for _ in range(40):
        page.keyboard.press("Tab")
        if name in page.evaluate("[document.activeElement.textContent.trim(), document.activeElement.name]"):
            return page.keyboard
    raise AssertionError(f"The keyboard does not reach {name}.")


def open_marking(page, title):
    page.get_by_role("link", name=title).click()
    page.get_by_text("Open the marking page").click()
    start_marking(page)
    return page


def test_a_student_and_two_tas_go_from_the_invitation_to_a_settled_request(site, sign_in, tmp_path):
    name = add_assignment(site.course, "story", OPEN + "attempts: {most: 3}", hidden=HIDDEN + STYLE)
    site.visitor("bb202").hand_in(name, BAD)
    site.visitor("cc303").hand_in(name, GOOD)

    # Ann uses a phone's screen, and only the keyboard.
    ann = sign_in(site.links["aa101"], **PHONE)
    assert "#" not in ann.url
    tab_to(ann, "Title of story").press("Enter")
    expect(ann.locator(".facts")).to_contain_text("3 of 3")
    assert fits(ann)
    tab_to(ann, "Hand in").press("Enter")
    expect(ann.get_by_role("alert")).to_have_text("Choose your files first.")
    ann.set_input_files("#files", write(tmp_path, {"main.py": f"{SLIP}\n\x0c\n"}) / "main.py")
    ann.keyboard.press("Enter")
    expect(ann.locator("#receipt")).to_contain_text("Receipt: story-3-")
    expect(ann.locator("#result")).to_contain_text("0 / 20")
    assert fits(ann)
    site.await_class(name)

    # Each TA stays in their share, and sees the other's marks without a reload.
    tom, uma = (open_marking(sign_in(site.links[each]), "Title of story") for each in ("tom", "uma"))
    expect(uma.locator("#name")).to_contain_text("Cy Cedar")
    press(uma, "s5", "Enter", "n")
    expect(uma.locator("#remark")).to_have_text("Everybody in your share has a mark for Style.")
    press(uma, "k")
    expect(uma.locator("#name")).to_contain_text("Bo Birch")
    press(tom, "s2", "Enter")
    expect(tom.locator("#name")).to_contain_text("Ann Ash")
    refresh(tom)
    tom.keyboard.press("j")
    expect(tom.locator("#company")).to_have_text("Uma Ueda has this work open too.")
    press(tom, "k", "n")
    expect(tom.locator("#remark")).to_have_text("Other markers have the rest open.")
    expect(uma.locator("#student")).to_contain_text("✓ Ann Ash")
    press(uma, "k")
    expect(uma.locator("#author")).to_have_text("Marked by Tom Tran")
    wait_until(lambda: press(tom, "n") or refresh(tom) or "Bo Birch" in tom.inner_text("#name"))
    press(tom, "s3", "Enter", "k")
    expect(uma.locator("#student")).to_contain_text("✓ Bo Birch")

    tom.get_by_text("Attempts, requests, and fix and regrade").click()
    tom.get_by_role("link", name="Fix and regrade").click()
    tom.get_by_label("Text").fill(tom.get_by_label("Text").input_value().replace("m + 1", "n + 1"))
    tom.get_by_label("Charge").fill("two")
    tom.get_by_label("Reason").fill("One wrong letter.")
    tom.get_by_text("Save and regrade").click()
    expect(tom.get_by_role("alert")).to_contain_text("The charge must be a number")
    tom.get_by_label("Charge").fill("2")
    tom.get_by_text("Save and regrade").click()
    expect(tom.locator(".diff pre:is(.added, .removed)")).to_have_text(
        ["--- main.py", "+++ main.py", f"-{SLIP}", f"+{GOOD}"]
    )
    site.await_class(name)

    irma = sign_in(site.links["irma"], **PHONE)
    irma.get_by_role("link", name="Title of story").click()
    expect(irma.locator("#markers")).to_contain_text(
        re.compile(r"Tom Tran\s+2 of 2\s+2.5 / 5.*Uma Ueda\s+1 of 1\s+5 / 5", re.S)
    )
    irma.get_by_role("button", name="Release").click()
    expect(irma.locator("#released")).to_have_text("3")
    assert fits(irma)

    tab_to(ann, "← Title of story").press("Enter")
    ann.wait_for_url("**/story")
    tab_to(ann, "Feedback: 20 / 25").press("Enter")
    expect(ann.locator("#result")).to_contain_text(f"+{GOOD}")
    tab_to(ann, "item").type("Style")
    tab_to(ann, "text").type("My code is neat.")
    tab_to(ann, "Send the request").press("Enter")
    expect(ann.locator(".request")).to_contain_text("waiting for staff")
    assert fits(ann)

    uma.goto(f"{site.url}/queue")
    uma.get_by_role("link", name="Ann Ash").click()
    uma.get_by_text("change it first").click()
    start_marking(uma)
    press(uma, "s4", "Enter")
    uma.get_by_text("Attempts, requests, and fix and regrade").click()
    uma.get_by_label("Reply").fill("It is. Two more points.")
    uma.get_by_role("button", name="Settle").click()
    expect(uma.locator(".request")).to_contain_text("Settled by Uma Ueda")

    ann.reload()
    expect(ann.locator(".request")).to_contain_text("Uma Ueda: It is. Two more points.")
    expect(ann.locator("#result")).to_contain_text("Total: 22 / 25")
    ann.goto(site.url)
    expect(ann.locator("#so-far")).to_have_text("88%")
    wait_until(lambda: site.course.column(f"{name}/grades.csv", "total")["aa101"] == "22")


@pytest.mark.parametrize("way", ["chosen", "dropped"])
def test_a_folder_is_sent_with_its_paths_and_without_its_clutter(site, sign_in, tmp_path, way):
    name = add_assignment(site.course, way)
    files = {"main.py": GOOD, "notes/Größe 1.txt": "x"}
    work = write(tmp_path / "work", files | {".git/HEAD": "x", "node_modules/big.js": b"1" * 21 * 2**20})
    page = sign_in(site.links["dd404"])
    page.goto(f"{site.url}/assignments/{name}")
    if way == "chosen":
        page.set_input_files("#folder", work)
    else:
        session, data = page.context.new_cdp_session(page), {"items": [], "files": [str(work)], "dragOperationsMask": 1}
        for event in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": event, "x": 300, "y": 300, "data": data})
    expect(page.locator("#chosen")).to_contain_text("notes/Größe 1.txt")
    page.get_by_text("Check the public cases").click()
    expect(page.locator("#result")).to_contain_text("10 / 10")
    assert site.visitor("dd404").get(f"/assignments/{name}/uploads/1/files").unzipped() == files


def test_the_demo_has_a_working_link_for_each_role(sign_in):
    with subprocess.Popen([sys.executable, ROOT / "scripts/demo-site"], stdout=subprocess.PIPE, text=True) as demo:
        try:
            printed = "".join(iter(lambda: "" if "Ctrl-C" in (line := demo.stdout.readline()) else line, ""))
            pages = [sign_in(link) for link in re.findall(r"\S+/sign-in#\S+", printed)]
            names = [page.locator("nav a").last.inner_text() for page in pages]
        finally:
            demo.terminate()
    assert names == ["Bo Berg", "Tom Tran", "Uma Ueda", "Irma Ito"]
