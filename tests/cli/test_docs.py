"""The docs' examples work, and their links and the paths that they cite lead somewhere.

A code block whose first line is a comment with a path is that file. In a console block, each `$` line is run, and the
lines below it are its whole output, in which … stands for anything.
"""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing

import pytest

from tests.support import ROOT, cli, cli_json, write

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = ["README.md", "CHANGELOG.md", *sorted(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md"))]


def as_pattern(lines):
    return "".join(r"(?:.*\n)*" if line == "…" else re.escape(line).replace("…", ".*") + "\n" for line in lines)


def follow(page, folder):
    """Each command, with its exit status."""
    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    environment.pop("PYTEST_ADDOPTS", None)  # They would change what a page's own pytest prints.
    statuses = []
    for kind, block in BLOCK.findall((ROOT / "docs" / page).read_text()):
        if named := re.match(r"# (\S+\.\w+)\n", block):
            write(folder, {named[1]: block})
        for command, *expected in (
            part.splitlines() for part in re.split(r"^\$ ", block, flags=re.M)[1:] if kind == "console"
        ):
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
                continue
            if command.startswith("grader "):
                done = cli(*shlex.split(command)[1:], cwd=folder)
            else:
                done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
            assert "Traceback" not in done.stderr, done
            assert re.fullmatch(as_pattern(expected), done.stdout), done
            statuses.append((command, done.returncode))
    return statuses


def test_the_yaml_references_examples_make_an_assignment_that_its_reference_passes(tmp_path):
    follow("reference/yaml.md", tmp_path)
    result = cli_json("grade", "shop", "reference/shop/python", cwd=tmp_path)
    assert result["score"] == result["max_score"] == 12


# The starts of the commands that end with status 1, in order. Every other command must succeed.
FAILING = {
    "students/checking.md": ["grader check -k friends"],
    "instructors/tutorial.md": [],
    "reference/results.md": [],
    "instructors/recipes.md": [
        "grader grade turnstile handout",
        "pytest -q testcases/turnstile --grader-submission handout",
    ],
}


@pytest.mark.parametrize("page", FAILING)
def test_a_page_can_be_followed(tmp_path, page):
    failed = [(command, status) for command, status in follow(page, tmp_path) if status != 0]
    assert len(failed) == len(FAILING[page]), failed
    for (command, status), start in zip(failed, FAILING[page], strict=True):
        assert command.startswith(start)
        assert status == 1


COURSE_GUIDE = "instructors/course.md"


@pytest.fixture(scope="module")
def guided_term(tmp_path_factory):
    """The course's folder at the end of the guide, and each command with its exit status."""
    folder = tmp_path_factory.mktemp("guide")
    shutil.copytree(ROOT / "examples/course", folder / "rungrader/examples/course")
    return folder / "cs101", follow(COURSE_GUIDE, folder)


def test_the_course_guide_takes_the_example_to_its_totals(guided_term):
    course, statuses = guided_term
    assert [command for command, status in statuses if status != 0] == []
    totals = [row.rpartition(",")[2] for row in (course / "out/term.csv").read_text().splitlines()[1:]]
    # 60% of the mean of hw1 and hw2, out of 10 each, and 40% of p1, out of 20. The last student is excused from hw1.
    points = [(10, 10, 20), (10, 10, 20), (8, 10, 16), (10, 8, 16), (9, 9, 18)]
    assert totals == [str(3 * (hw1 + hw2) + 2 * p1) for hw1, hw2, p1 in points] + [str(6 * 10 + 2 * 18)]


def test_the_course_guide_quotes_a_released_page(guided_term):
    course, _ = guided_term
    (quote,) = re.findall(r"^> (.*)", prose_of(ROOT / "docs" / COURSE_GUIDE), re.MULTILINE)
    assert quote in (course / "out/hw1/release/ee105.html").read_text(encoding="utf-8")


def test_the_course_references_query_lists_the_marks(guided_term):
    course, _ = guided_term
    (query,) = (text for kind, text in BLOCK.findall((ROOT / "docs/reference/course.md").read_text()) if kind == "sql")
    with closing(sqlite3.connect(course / "out/.state/gradebook.sqlite")) as gradebook:
        rows = gradebook.execute(query).fetchall()
    scores = {"aa101": "5", "dd104": "4", "ff106": "3"}
    assert [row[:4] for row in rows] == [("p1", student, "Style", score) for student, score in scores.items()]
    assert all(author and time for *_, author, time in rows)


def test_every_page_with_a_transcript_is_followed():
    docs = ROOT / "docs"
    pages = {page.relative_to(docs).as_posix() for page in docs.rglob("*.md") if "```console" in page.read_text()}
    assert pages <= {*FAILING, COURSE_GUIDE}


def test_the_example_with_a_checker_is_verified():
    done = cli("verify", "change", cwd=ROOT / "examples")
    assert done.returncode == 0, done.stdout


def prose_of(path):
    """The page without its code blocks."""
    return BLOCK.sub("", path.read_text(encoding="utf-8"))


def anchors_of(path):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    source = ROOT / page
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(source)):
        path, _, anchor = link.partition("#")
        target = source.parent / path if path else source
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


@pytest.mark.parametrize("page", PAGES)
def test_cited_paths_of_the_repository_exist(page):
    # An assignment has a folder `tests` too, so only the paths in a subfolder of it are taken to be ours.
    cited = re.findall(r"`(grader/[\w./-]+|scripts/[\w.-]+|tests/\w+/[\w./-]+)", prose_of(ROOT / page))
    assert [path for path in cited if not (ROOT / path).exists()] == []


def test_the_architecture_page_has_the_packages_in_the_order_of_the_layers():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    (layers,) = (each["layers"] for each in settings["tool"]["importlinter"]["contracts"] if each["type"] == "layers")
    page = prose_of(ROOT / "docs/contributors/architecture.md")
    described = re.findall(r"^\*\*`(\w+)`\*\*", page, re.MULTILINE)
    layer_of = {package: number for number, layer in enumerate(reversed(layers)) for package in layer.split(" | ")}
    assert sorted(described) == sorted(layer_of)
    assert described == sorted(described, key=layer_of.get)
