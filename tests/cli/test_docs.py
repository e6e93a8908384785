"""The docs' examples work. A code block whose first line is a comment with a path is that file."""

import re

from tests.support import ROOT, cli_json, write

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def file_in(block):
    named = re.match(r"# (\S+\.\w+)\n", block)
    return {named[1]: block} if named else {}


def test_the_yaml_references_examples_make_an_assignment_that_its_reference_passes(tmp_path):
    for _, block in BLOCK.findall((ROOT / "docs/yaml.md").read_text()):
        write(tmp_path, file_in(block))
    result = cli_json("grade", "shop", "reference/shop/python", cwd=tmp_path)
    assert result["score"] == result["max_score"] == 12
