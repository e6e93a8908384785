"""The docs' examples work.

A code block whose first line is a comment with a path is that file. In a console block, each `$` line is run, and the
lines below it must be in its output.
"""

import os
import re
import subprocess
import sys

import pytest

from tests.support import ROOT, cli_json, write

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def follow(page, folder):
    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    commands = 0
    for kind, block in BLOCK.findall((ROOT / "docs" / page).read_text()):
        if named := re.match(r"# (\S+\.\w+)\n", block):
            write(folder, {named[1]: block})
        for command, *expected in (
            part.splitlines() for part in re.split(r"^\$ ", block, flags=re.M)[1:] if kind == "console"
        ):
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
                continue
            done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode in (0, 1) and all(line in done.stdout for line in expected), done
            commands += 1
    return commands


def test_the_yaml_references_examples_make_an_assignment_that_its_reference_passes(tmp_path):
    follow("yaml.md", tmp_path)
    result = cli_json("grade", "shop", "reference/shop/python", cwd=tmp_path)
    assert result["score"] == result["max_score"] == 12


@pytest.mark.parametrize("page", ["students.md", "tutorial.md"])
def test_a_page_can_be_followed(tmp_path, page):
    assert follow(page, tmp_path) >= 4
