"""Translating IPython's syntax into Python."""

import pytest

from grader.languages.python.notebooks.magics import translate


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\nx = 1", "...\nx = 1"),
        ("!pip install a \\\n  b\nx = 1", "...\n\nx = 1"),
        ("!echo don't (\nx = 1\n!ls", "...\nx = 1\n..."),
        ("pip install pandas", "..."),
        ("for a in b:\n    !echo $a", "for a in b:\n    ..."),
        ("x = !ls\na, b = %sx ls", "x = []\na, b = None"),
        ("d['k'] = !ls", "d['k'] = []"),
        ("len?\n?len\npd.read_*?\nf??  # help", "...\n...\n...\n..."),
        ("%time x = f(1)\n%timeit f(2)", "x = f(1)\n..."),
        ("if a:\n    x = %time f(1)", "if a:\n    x = f(1)"),
        ("%run helper.py", "_notebook.shell.run_line_magic('run', 'helper.py')"),
        ("\n%%time\n!ls\nx = 1", "\n\n...\nx = 1"),
        ("%%capture --no-stderr\n%%time\nx = 1", "_notebook.Capture('--no-stderr')\n\nx = 1"),
        ("%%bash\nx=1\nls", "\n\n"),
        ("%%writefile a.py\nx = 1", "_notebook.shell.run_cell_magic('writefile', 'a.py', 'x = 1\\n')\n"),
        ("  x = 1\n  y = 2", "x = 1\ny = 2"),
        (">>> if a:\n...     b()", "if a:\n    b()"),
    ],
)
def test_magics_do_no_harm(cell, python):
    assert translate(cell).python == python


@pytest.mark.parametrize(
    "cell",
    [
        's = """\n%d\n!ls\nwhy?\nx = !ls\n"""',
        "s = 'a\\\n%b'",
        "x = (a\n     % b\n     != c)",
        "x = a \\\n    % b",
        "x = [  # )\n    a\n    %b]",
        "x = f(')',\n%b)",
        "x %= 2\ny = a %b\nz = a != b",
        "print('x = %d' % x)\nprint(\"a = !b\")",
        "'x = %d'\n# why?\nx = 1  # why?",
        "ls = 3",
    ],
)
def test_python_is_left_as_it_is(cell):
    assert translate(cell).python == cell


@pytest.mark.parametrize(
    ("cell", "skipped"),
    [
        ("%matplotlib inline\n!pip install a\n!ls -l\nlen?\n%timeit f()", []),
        ("!echo 1 > a.txt\nif a:\n    b = !ls\n%store -r c", [(1, "!echo 1 > a.txt"), (3, "!ls"), (4, "%store -r c")]),
        ("%time !unzip a\n%run -d a.py", [(1, "!unzip a"), (2, "%run -d a.py")]),
        ("%%bash\nls", [(1, "%%bash")]),
    ],
)
def test_only_magics_that_may_matter_are_named(cell, skipped):
    assert translate(cell).skipped == skipped
