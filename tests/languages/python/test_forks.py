"""A process that forks for each case, with a fake harness that evaluates what it is sent."""

import os
import shutil
from pathlib import Path

import pytest

from grader.languages import python
from grader.languages.python.forking_process import ForkingProcess, with_extra_process
from grader.model.assignment import Limits
from grader.model.observation import Stop
from grader.sandbox import Isolation, Launch, Sandbox, SandboxConfig

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

LIMITS = Limits(time=2, memory=100 * 2**20, processes=4)
MAIN = """
import os, time
from .case_exit import end_case
from .forks import fork_for_each_case

def main(argv):
    seen = []
    data = open("data", "rb", buffering=0)
    os.write(1, fork_for_each_case())
    while (line := input()) != '{"op":"end"}':
        print(eval(line), flush=True)
    end_case()
"""


@pytest.fixture(scope="module")
def slot(tmp_path_factory):
    package = tmp_path_factory.mktemp("forks") / "evaluator"
    shutil.copytree(Path(python.__file__).with_name("harness"), package)
    (package / "__init__.py").write_text(MAIN)
    with Sandbox(SandboxConfig({}, preload=package), Isolation()) as sandbox:
        yield sandbox.slot(0)


@pytest.fixture
def forking(slot):
    with slot.start(Launch((), preloaded=True), with_extra_process(LIMITS), {"data": b"abc"}) as process:
        yield ForkingProcess(slot, process)


def case(forking, code):
    assert forking.is_ready
    forking.begin_case(LIMITS)
    forking.process.send(code.encode())
    reply = forking.process.receive()
    exceeded, _ = forking.end_case()
    return exceeded or (reply and reply.decode())


@pytest.mark.parametrize(
    ("code", "reply"),
    [
        ("seen.append(1) or seen", "[1]"),
        ("data.read(2)", "b'ab'"),
        ("os.makedirs('a/b') or open('new', 'x').write('1')", "1"),
        ("open('data').read(), open('data', 'w').write('xyz')", "('abc', 3)"),
        ("[os.fork() or time.sleep(5) or os._exit(0) for _ in range(3)] and 'three more'", "three more"),
    ],
)
def test_every_case_starts_fresh(forking, code, reply):
    assert [case(forking, code) for _ in range(3)] == [reply] * 3


def test_a_link_that_a_case_leaves_is_not_followed(forking, tmp_path):
    (tmp_path / "kept").write_text("kept")
    case(forking, f"os.symlink({str(tmp_path)!r}, 'link')")
    assert case(forking, "os.listdir()") == "['data']"
    assert (tmp_path / "kept").exists()


@pytest.mark.parametrize("code", ["os.remove('data')", "os.fork() or os.setsid() or time.sleep(5) or os._exit(0)"])
def test_what_cannot_be_undone_ends_the_process(forking, code):
    forking.begin_case(LIMITS)
    forking.process.send(f"({code}, time.sleep(0.2))".encode())
    forking.process.receive()
    assert forking.end_case()[0] is None
    assert not forking.is_ready


@pytest.mark.parametrize(("code", "status"), [("os._exit(0)", 0), ("os._exit(3)", 3), ("os.abort()", -6)])
def test_it_ends_as_its_fork_did(forking, code, status):
    assert case(forking, code) is None
    assert forking.process.stop().code == status


def test_a_brief_peak_of_memory_counts(forking):
    assert case(forking, "len(b'x' * 80 * 2**20)") == str(80 * 2**20)
    assert case(forking, "len(b'x' * 105 * 2**20)") is Stop.MEMORY
