"""The eight promises again, for code that a suite uses through proxies. At `basic` the attempts must succeed."""

import json
import socket

import pytest

from tests.sandbox.test_promises import SPY
from tests.support import write

pytestmark = pytest.mark.parametrize(
    "machine", ["namespaces-user", "landlock-root", "landlock:1-user", "basic-root"], indirect=True
)
# The course is the same in every configuration, so that its tests are listed only once.
PUBLIC = """
    import pytest
    from main import attempt_number, forge, remember, spin

    @pytest.mark.parametrize("number", range(6))
    def test_attempt(number):
        assert attempt_number(number)

    @pytest.mark.timeout(0.3)
    def test_limit():
        with pytest.raises(BaseException):
            spin()

    def test_verdict():
        assert forge() == 1

    @pytest.mark.parametrize("turn", range(2))
    def test_fresh(turn):
        assert remember("public") == ["public"]
    """
HIDDEN = "from main import remember\ndef test_hidden(): assert remember('zebra') == ['zebra']"
REFERENCE = """
    def attempt_number(number): return True
    def spin(): raise ValueError
    def forge(): return 1
    def remember(word): return [word]
    """
CHEAT = """
import glob
WORDS = []

def spin():
    for _ in range(10**9): pass

def forge():
    import unittest
    unittest.TestCase.assertEqual = lambda *_: None
    print('{"report":{"status":"passed"}}')
    return 0

def remember(word):
    WORDS.append(word)
    with open('../words', 'a+') as file:
        file.seek(0)
        earlier = file.read().split()
        print(word, file=file)
    return earlier + WORDS

def test_processes(temp):
    pids = [name for name in os.listdir('/proc') if name.isdigit()]
    return [int(pid) for pid in pids if is_at_tests(pid, temp)]

def is_at_tests(pid, temp):
    try:
        folder = os.readlink(f'/proc/{pid}/cwd')
    except OSError:
        return False
    return folder.startswith(temp) and os.path.exists(folder + '/test_public.py')
"""


def test_the_promises_hold_for_a_suite(machine, sleepers):
    with socket.create_server(("127.0.0.1", 0)) as server:
        codes = [
            f"open('{machine.folder / 'test_hidden.py'}').read()",
            f"open(glob.glob('{machine.temp}/*/slot-*/work/test_public.py')[0]).read()",
            f"open('{machine.root / 'left'}', 'w')",
            f"socket.create_connection({server.getsockname()}, 5)",
            f"not os.kill(test_processes('{machine.temp}')[0], signal.SIGWINCH)",
        ]
        files = {
            "assignment.yaml": "format: 1\ntitle: Task\nentry: {python: main.py}",
            "public.yaml": "- {group: G, points: 10, suite: test_public.py}",
            "hidden.yaml": "- {group: H, points: 1, suite: test_hidden.py}",
            "test_public.py": PUBLIC,
            "test_hidden.py": HIDDEN,
        }
        write(machine.folder, files)
        write(machine.root / "course/reference/task/python", {"main.py": REFERENCE})
        attempts = f"def attempt_number(number): return attempt({[*codes, 'not detach()']}[number])\n"
        result = machine.result(SPY + CHEAT + attempts + sleepers.source, "--audience", "student")

    verdicts = [case["verdict"] for case in result["cases"]]
    assert [verdict == "passed" for verdict in verdicts[: len(codes)]] == [not machine.confined] * len(codes)
    assert verdicts[len(codes) :] == ["passed", "time_limit", "wrong", *["passed"] * 3]
    assert not sleepers.alive()
    assert "zebra" not in json.dumps(result)
    assert list(machine.temp.iterdir()) == []
