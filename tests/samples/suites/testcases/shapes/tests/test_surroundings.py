import contextlib
import importlib
import importlib.util
import io
import os
import random
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock
from unittest.mock import patch

from gradescope_utils.autograder_utils.decorators import number, tags
from gradescope_utils.autograder_utils.files import check_submitted_files

import shapes

HERE = Path(__file__).parent


def test_capsys_and_input(capsys):
    with patch("builtins.input", return_value="Ann") as asked:
        shapes.greet()
    asked.assert_called_once_with("Name? ")
    assert capsys.readouterr() == ("Hello, Ann\n", "done\n")


def test_redirect_and_stdin(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Bo\nCy\n"))
    with contextlib.redirect_stdout(io.StringIO()) as out:
        shapes.greet()
    with patch("sys.stdout", new_callable=io.StringIO) as patched:
        shapes.greet()
    assert (out.getvalue(), patched.getvalue()) == ("Name? Hello, Bo\n", "Name? Hello, Cy\n")


@patch("builtins.print")
@patch("builtins.input", side_effect=["Di"])
def test_patched_print(asked, printed):
    shapes.greet()
    assert printed.call_args_list[0] == mock.call("Hello,", "Di")


def test_a_mock_for_stdout():
    with patch("sys.stdout") as out, patch("builtins.input", lambda prompt: "Ed"):
        shapes.greet()
    out.write.assert_any_call("Ed")


def test_patching_the_students_names():
    with patch("shapes.double", return_value=5) as double:
        assert shapes.quadruple(1) == 10
    double.assert_called_once_with(1)
    with patch("helper.twice", side_effect=lambda n: -n):
        assert shapes.quadruple(1) == -2
    with patch.object(shapes.Square, "grow", lambda self, by: self.side + by):
        assert shapes.Square(2).grow(by=5) == 7
    with patch.dict(shapes.TABLE, b=2):
        assert shapes.TABLE == {"a": 1, "b": 2}
    assert shapes.quadruple(1) == 4
    assert shapes.Square(2).grow(by=1).side == 3


def test_patching_libraries(monkeypatch):
    with patch("random.randint", return_value=-1):
        assert shapes.roll() == -1
    with patch("shapes.random.randint", return_value=-2):
        assert shapes.roll() == -2
    assert shapes.roll() > 0
    with patch("json.loads", return_value="patched"):
        assert shapes.parse("1") == "patched"
    with patch("builtins.open", mock.mock_open(read_data="1 2")):
        assert shapes.total("nowhere") == 3
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    shapes.nap()
    monkeypatch.setenv("SHAPES", "on")
    assert shapes.setting() == "on"


def test_seeds():
    random.seed(5)
    expected = [random.randint(1, 1000) for _ in range(2)]
    random.seed(5)
    assert [shapes.roll(), shapes.roll()] == expected


def test_streams_and_mocks_as_arguments():
    assert shapes.first_line(io.StringIO("a\nb")) == "a\n"
    stream = mock.MagicMock()
    stream.__enter__.return_value.readline.return_value = "c"
    assert shapes.first_line(stream) == "c"
    stream.__exit__.assert_called_once()


def test_files_in_both_directions(tmp_path):
    (tmp_path / "in.txt").write_text("1 2")
    assert shapes.total(tmp_path / "in.txt") == 3
    (tmp_path / "in.txt").write_text("1 5")
    assert shapes.total(str(tmp_path / "in.txt")) == 6
    shapes.save(tmp_path / "deep" / "out.txt", "x")
    shapes.save("here.txt", "y")
    assert (tmp_path / "deep" / "out.txt").read_text() + Path("here.txt").read_text() == "xy"
    os.remove("here.txt")
    assert not shapes.apply(os.path.exists, "here.txt")


def test_no_file_is_left_from_another_test(monkeypatch, tmpdir):
    shapes.save(tmpdir.join("old.txt"), "w")
    assert tmpdir.join("old.txt").read() == "w"
    assert not os.path.exists("here.txt")
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.chdir(folder)
        shapes.save("here.txt", "z")
        assert os.listdir(folder) == ["here.txt"]
        monkeypatch.undo()


def test_data_beside_the_tests():
    assert shapes.total(HERE / "data" / "numbers.txt") == int((HERE / "data" / "sum.txt").read_text())


def test_subprocess():
    done = subprocess.run([sys.executable, "shapes.py", "a"], input="4", capture_output=True, text=True, timeout=1)
    assert (done.stdout, done.returncode) == ("a 8\n", 0)
    assert subprocess.check_output(["python", str(HERE.parent / "shapes.py")], input=b"1").strip() == b"2"


def test_a_programs_chance_is_the_same_on_every_run():
    assert subprocess.getoutput('python -c "import shapes; print(shapes.roll())"') == "865"


def test_runpy(capsys):
    with patch("builtins.input", return_value="3"), patch("sys.argv", ["shapes.py", "b"]):
        names = runpy.run_path("shapes.py", run_name="__main__")
        runpy.run_module("shapes", run_name="__main__")
    assert capsys.readouterr().out == "b 6\nb 6\n"
    assert names["LIMIT"] == 12


def test_exec_and_eval(capsys):
    names = {"__name__": "__main__"}
    with patch("builtins.input", return_value="3"):
        exec(Path("shapes.py").read_text(), names)
    assert capsys.readouterr().out == "6\n"
    assert names["area"](1) == 2
    Square = shapes.Square
    assert eval(repr(Square(2))) == Square(2)
    assert eval("1 + " + "2") == 3


def test_reload():
    shapes.count()
    assert importlib.reload(shapes).count() == 1
    del sys.modules["shapes"]
    assert importlib.import_module("shapes").count() == 1


def test_loading_by_path():
    spec = importlib.util.spec_from_file_location("mine", HERE.parent / "shapes.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.area(1) == 2


@number("1.1")
@tags("files")
def test_submitted_files():
    assert check_submitted_files(["shapes.py", "README.md"]) == ["README.md"]
