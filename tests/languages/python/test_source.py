"""Decoding and cutting source, and compiling as much of it as has no syntax error."""

import pytest

from grader.languages.python import modules, omissions, source

GOOD = "def f(n):\n    return n + 1\n"


def load(text):
    """Return the compiled module, and the names that its statements define."""
    module = modules.compile_module("main.py", text, "code")
    names = {}
    for _, code in module.statements:
        exec(code, names)
    return module, names


@pytest.mark.parametrize(
    "broken",
    [
        "def g()\n    return 0",
        "def g():\n    return (0",
        "def g():\n    return [0,\n  1",
        'def g():\n    return "0',
        'def g():\n    """ open',
        "def g():\n    x = 1\n      return 0",
        "def g():\nreturn 0",
        "def g():\n    break",
        "@staticmethod\ndef g(:\n    pass",
        "def g():\n    return " + "(" * 500 + ")" * 500,
    ],
)
@pytest.mark.parametrize("first", [True, False])
def test_a_syntax_error_costs_only_its_definition(broken, first):
    kept = (
        "STEP = [\n1\n]\nTEXT = '''\ndef f(n): return 0\n'''\n"
        if "'''" not in broken and '"""' not in broken
        else "STEP = [1]\n"
    )
    good = kept + "def f(n):\n    return n + STEP[0]\n"
    module, names = load(f"{broken}\n{good}" if first else f"{good}\n{broken}\n")
    assert names["f"](1) == 2
    assert "g" not in names
    assert "g" in [fault.name for fault in module.broken]


@pytest.mark.parametrize("line", ['print "zero"', "return 1 <> 2", "return 0L", "raise ValueError, 'x'"])
def test_python_2_is_named_with_its_line(line):
    module, _ = load(f"{GOOD}def g():\n    {line}\n")
    assert omissions.of_syntax(module, module.broken[0]).why.startswith("main.py line 4: this is Python 2 syntax")


@pytest.mark.parametrize(
    "rest",
    [
        "\n def g():\n    return 0\n",
        "\n print(f(1))\n",
        ")\n",
        'def g():\n    x = = 1\n    """\ndef f(n):\n    return 0\n"""\n',
        "def g()  # adds `a` to `b`\n    pass\n",
    ],
)
def test_a_fault_below_a_function_does_not_cost_that_function(rest):
    module, names = load(GOOD + rest)
    assert names["f"](1) == 2
    (note,) = omissions.notes(omissions.of_syntax(module, fault) for fault in module.broken)
    assert "Python 2" not in note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_is_decoded_however_it_was_saved(encoding, line_end):
    for text in ("# coding: utf-8\nfrom words import f\n", "def f():\n    return '“café”€'\n"):
        assert source.decode_source(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize("marker", ["#ignore_rest", "# ignore_rest: The autograder will", "##### ignore_rest ####"])
def test_source_is_cut_at_the_marker_and_not_at_a_mention_of_it(marker):
    above = f'"""\n#ignore_rest\n"""\n# Games go below the #ignore_rest line.\n{GOOD}'
    assert source.cut(f"{above}\n{marker}\nprint 1", "ignore_rest") == (above, f"{marker}\nprint 1")
