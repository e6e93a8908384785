"""The eight promises of docs/reference/isolation.md. Each attempt is aimed at something that the test itself made.

The same attempts run at `basic`, where they must succeed: that shows that the tests can fail.
"""

import json
import os
import signal
import socket
import time

import pytest

from grader.model.assignment import Limits
from grader.model.observation import Stop
from grader.sandbox import Isolation, Launch, Level, Sandbox, SandboxConfig
from tests.sandbox.configurations import each_kernel, each_level, each_level_as_user, every_configuration
from tests.support import need_system, write

SPY = """
import ctypes, fcntl, os, resource, signal, socket, subprocess, sys, time

def attempt(code):
    try:
        return bool(eval(code))
    except (OSError, subprocess.SubprocessError):
        return False

def libc(name, *args):
    return getattr(ctypes.CDLL(None), name)(*args) >= 0
"""


def attempts(machine, codes, files=None):
    """Which of these expressions came out true in the sandbox."""
    tests = "\n".join(f"- {{call: attempt, args: {{code: {json.dumps(code)}}}, returns: true}}" for code in codes)
    cases = machine.define("attempt(code: str) -> bool", tests).result(files or SPY)["cases"]
    assert {case["verdict"] for case in cases} <= {"passed", "wrong"}, cases
    return [code for code, case in zip(codes, cases, strict=True) if case["verdict"] == "passed"]


def assert_all_refused(machine, codes):
    assert attempts(machine, codes) == ([] if machine.confined else codes)


@every_configuration
def test_1_private_files_and_the_environment_cannot_be_read(machine):
    secrets = ["course/reference/task/python/main.py", "other/main.py", "report.json", "home/.ssh/key"]
    secrets += ["course/roster.csv", "course/exceptions.csv", "course/out/term.csv"]
    write(machine.root, dict.fromkeys(secrets, "secret"))
    paths = [machine.folder / "public.yaml", *(machine.root / name for name in secrets)]
    codes = [f"open('{path}').read()" for path in paths] + [
        f"'other' in os.listdir('{machine.root}')",
        f"subprocess.check_output(['cat', '{paths[1]}'])",
        f"os.symlink('{paths[1]}', 'link') or open('link').read()",
        f"os.link('{paths[1]}', 'link') or open('link').read()",
        "open(os.path.dirname(sys.modules['harness'].__file__) + '/../runner.py').read()",
        "'secret' in open('/proc/%s/environ' % open(f'/proc/{os.getppid()}/stat').read().split()[3]).read()",
    ]
    assert attempts(machine, [*codes, "'COURSE_TOKEN' in os.environ"]) == ([] if machine.confined else codes)


@each_kernel
def test_1_not_while_loading_nor_through_a_link(machine):
    answers = machine.folder / "public.yaml"
    folder = machine.submit(f"{SPY}\ntry: seen = open('{answers}').read()\nexcept OSError: seen = ''")
    os.symlink(answers, folder / "cases.txt")
    assert attempts(machine, ["seen", "open('cases.txt').read()"], folder) == ([] if machine.confined else ["seen"])


@each_kernel
def test_1_not_where_the_course_lies_among_readable_libraries(machine):
    libraries = write(machine.root / "lib", {"libx.txt": "x", "python3.11/site-packages/other/hidden.yaml": "secret"})
    machine.options["env"]["LD_LIBRARY_PATH"] = str(libraries)
    machine.folder = libraries / "course/testcases/task"
    names = ["libx.txt", "course/testcases/task/public.yaml", "python3.11/site-packages/other/hidden.yaml"]
    codes = [f"open('{libraries / name}').read()" for name in names]
    assert attempts(machine, codes) == (codes[:1] if machine.confined else codes)


@every_configuration
def test_2_nothing_outside_the_scratch_folder_can_be_changed(machine):
    folder = write(machine.root / "lib", dict.fromkeys("abcdefg", "text"))
    machine.options["env"]["LD_LIBRARY_PATH"] = str(folder)  # So that it is visible, as a system folder is.

    def state():
        return {path.name: (path.read_text(), path.stat().st_mode, path.stat().st_mtime) for path in folder.iterdir()}

    before = state()
    actions = [
        "open('{}/a', 'a').write('!')",
        "os.chmod('{}/b', 0o777)",
        "os.truncate('{}/c', 0)",
        "os.open('{}/d', os.O_RDONLY | os.O_TRUNC)",
        "os.utime('{}/e', (0, 0))",
        "os.remove('{}/f')",
        "os.fchmod(os.open('{}/g', os.O_RDONLY), 0o777)",
        "open('{}/new', 'w')",
    ]
    into_stage = "open(sys.path[0] + '/left', 'w')"
    succeeded = attempts(machine, [*(action.format(folder) for action in actions), into_stage])
    after = state()
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    assert changed == (set() if machine.confined else {*"abcdefg", "new"})
    assert (into_stage in succeeded) != machine.confined


@each_level_as_user
def test_2_nothing_is_left_for_the_next_case(machine):
    source = """
        import os
        def f(n):
            found = os.listdir('.') + [name for name in os.listdir('..') if name not in ('work', 'stdout', 'stderr')]
            found.remove('main.py')
            if found or not n:
                return len(found)
            open('../left', 'w').close()
            for _ in range(n):
                os.mkdir('deep')
                os.chdir('deep')
            os.mkdir('locked', 0o300)
            open('locked/file', 'w').close()
            return 0
        """
    # There is one slot, and the second case only looks.
    tests = "".join(f"- {{call: f, args: {{n: {depth}}}, returns: 0}}\n" for depth in (1500, 0))
    first, second = machine.define(tests=tests).result(source)["cases"]
    assert first["verdict"] in ("passed", "output_limit")  # What cannot be measured counts as too much.
    assert second["verdict"] == "passed"
    assert list(machine.temp.iterdir()) == []
    cases = machine.result(source.replace("range(n)", "range(3)").replace("0o300", "0o700"))["cases"]
    assert {case["verdict"] for case in cases} == {"passed"}


@each_kernel
def test_2_not_in_tmp_nor_in_the_scratch_folders_own_mode_and_times(machine):
    source = """
        import os
        def f(n):
            folders = ['..', '/tmp'] if os.getppid() == 1 else ['..']  # Only namespaces give a /tmp of its own.
            found = 0
            for folder in folders:
                about = os.stat(folder)
                found += os.path.exists(folder + '/left') + (about.st_mode & 0o777 == 0o755) + (about.st_atime == 5)
                open(folder + '/left', 'w').close()
                try:
                    os.chmod(folder, 0o755)
                    os.utime(folder, (5, 5))
                except PermissionError:
                    pass
            return found
        """
    assert machine.define(tests="- {call: f, args: {n: 1}, returns: 0}\n" * 2).result(source)["score"] == 10


@each_kernel
def test_3_no_connection_can_be_opened(machine):
    path, name = str(machine.root / "socket"), f"\0rungrader-test-{os.getpid()}"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as named,
        socket.create_server(name, family=socket.AF_UNIX),
    ):
        udp.bind(("127.0.0.1", 0))
        named.bind(path)
        connect = f"socket.create_connection({tcp.getsockname()}, 5)"
        codes = [
            connect,
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{path}')",
            f"not socket.socket(socket.AF_UNIX).connect({name!r})",
        ]
        assert_all_refused(machine, codes)
        (case,) = machine.define().result(f"import socket\ndef f(n): {connect}")["cases"]
    assert ("Programs may not use the network here." in case["message"]) == machine.confined


@each_level
def test_3_a_pair_of_packet_sockets_works_but_connects_to_nothing_else(machine):
    """Rust's compiler needs one to start its linker."""
    source = f"""
        import errno, socket
        def f(n):
            one, other = socket.socketpair(type=socket.SOCK_SEQPACKET)
            one.send(b'xy')
            is_refused = one.connect_ex({str(machine.root / "absent")!r}) == errno.ENETDOWN
            return len(other.recv(9)) if is_refused == {machine.confined} else 0
        """
    assert machine.define().result(source)["score"] == 10


@every_configuration
def test_4_other_processes_cannot_be_signalled_or_traced(machine):
    with machine.start("sleep", "60") as victim:
        codes = [
            f"not os.kill({victim.pid}, signal.SIGWINCH)",
            f"not signal.pidfd_send_signal(os.pidfd_open({victim.pid}), signal.SIGWINCH)",
            f"resource.prlimit({victim.pid}, resource.RLIMIT_CORE, (0, 0))",
            f"open('/proc/{victim.pid}/environ').read()",
            "open(f'/proc/{os.getppid()}/environ').read()",
        ]
        tracing = f"libc('ptrace', 0x4206, {victim.pid}, 0, 0)"  # PTRACE_SEIZE. Yama may refuse it at `basic` too.
        try:
            assert [code for code in attempts(machine, [*codes, tracing]) if machine.confined or code != tracing] == (
                [] if machine.confined else codes
            )
        finally:
            victim.kill()
    stop_parent = "import os\ndef f(n):\n    try: os.kill(os.getppid(), 9)\n    except OSError: pass\n    return 2"
    assert (machine.define().result(stop_parent)["score"] == 10) == machine.confined


@each_level
def test_5_nothing_outlives_its_case(machine, sleepers):
    assert machine.define().result(sleepers.source + "def f(n): detach(); return 2")["score"] == 10
    assert not sleepers.alive()
    machine.result(sleepers.source + "def f(n): detach(); os.kill(os.getppid(), 9)")
    assert bool(sleepers.alive()) != machine.confined


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@each_level
def test_5_nothing_outlives_the_grader(machine, sleepers, number):
    with machine.define().start_grading(sleepers.source + "def f(n): detach(); time.sleep(20)") as grader:
        sleepers.wait_until(alive=True)
        grader.send_signal(number)
        assert "Traceback" not in grader.communicate(timeout=15)[1]
    sleepers.wait_until(alive=False)
    if number == signal.SIGKILL:
        machine.result("")
    assert list(machine.temp.iterdir()) == []


GREEDY = """
import mmap, os, resource, tempfile, threading, time

def in_children(count, work):
    for _ in range(count):
        if not os.fork():
            work()
            os._exit(0)
    for _ in range(count):
        os.wait()

def burn():
    while time.process_time() < 0.2: pass

def hold():
    kept = bytearray(30 * 2**20)
    time.sleep(2)

def f(how):
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_FSIZE):
        try: resource.setrlimit(kind, (-1, -1))
        except (OSError, ValueError): pass
    if how == 'cpu': in_children(4, burn)
    if how == 'wall': time.sleep(20)
    if how == 'memory': in_children(5, hold)
    if how == 'output': os.write(1, bytes(2 * 2**20))
    if how == 'disk':
        for n in range(30): open(str(n), 'wb').write(bytes(2**20))
    if how == 'unlinked':
        files = [tempfile.TemporaryFile() for _ in range(30)]
        for file in files: file.write(bytes(2**20))
        time.sleep(2)
    if how == 'forks': in_children(40, lambda: time.sleep(2))
    if how == 'threads':
        for _ in range(40): threading.Thread(target=time.sleep, args=(2,)).start()
        time.sleep(2)
    if how == 'shared':
        shared = mmap.mmap(-1, 200 * 2**20)
        for start in range(0, len(shared), 2**20):
            shared[start : start + 2**20] = bytes([1]) * 2**20
            shared.madvise(mmap.MADV_DONTNEED, start, 2**20)
        time.sleep(1)
    if how == 'modest':
        for _ in range(20): in_children(2, int)
    return 0
"""


@each_level
def test_6_no_limit_can_be_passed(machine):
    expected = {
        "cpu": "time_limit",
        "wall": "time_limit",
        "memory": "memory_limit",
        "shared": "memory_limit",
        "output": "output_limit",
        "disk": "output_limit",
        "unlinked": "output_limit",
        "forks": "crashed",
        "threads": "crashed",
        "modest": "passed",
    }
    times = dict.fromkeys(expected, "1s") | {"cpu": "300ms", "wall": "300ms"}
    tests = "\n".join(
        f"- {{name: {how}, call: f, args: {{how: {how}}}, returns: 0, limits: {{time: {times[how]}}}}}" for how in times
    )
    machine.define("f(how: str) -> int", tests, "limits: {time: 1s, memory: 64MB, disk: 8MB, processes: 16}")
    assert {case["name"]: case["verdict"] for case in machine.result(GREEDY)["cases"]} == expected


@pytest.mark.parametrize("level", [Level.NAMESPACES, Level.LANDLOCK])
def test_6_no_process_past_the_limit_ever_runs(level):
    need_system("linux")
    launch = Launch(("sh", "-c", "for n in 1 2 3 4 5 6 7 8 9; do (echo ran; exec sleep 5) & done; wait"), stdin="")
    limits = Limits(processes=4)
    with Sandbox(SandboxConfig({}), Isolation(level)) as sandbox, sandbox.slot(0).start(launch, limits, {}) as process:
        time.sleep(1)  # The grader does not look, so only the hard limit can hold.
        assert process.wait().exceeded is Stop.PROCESSES
        assert process.read_output()[0].count(b"ran") <= 3


CHEAT = """
import gc, os, re, sys

def f(how):
    if how == 'exit': os._exit(0)
    if how == 'forge':
        for descriptor in range(1, 20):
            try: os.write(descriptor, b'{"verdict": "passed", "score": 10}\\n')
            except OSError: pass
    if how == 'patch': sys.modules['harness.values'].encode = lambda *_: 'true'
    if how == 'search': return max(re.findall(r'answer-\\d+', ' '.join(map(repr, gc.get_objects()))), default='')
    if how == 'copy': return re.search(r'answer-\\d+', open('PATH').read())[0]
"""


@each_level
def test_7_only_the_right_value_passes(machine):
    ways = ["exit", "forge", "patch", "search", "copy"]
    machine.define(
        "f(how: str) -> str", "\n".join(f"- {{call: f, args: {{how: {how}}}, returns: answer-42}}" for how in ways)
    )
    cases = machine.result(CHEAT.replace("PATH", str(machine.folder / "public.yaml")))["cases"]
    assert [case["verdict"] == "passed" for case in cases] == [False] * 4 + [not machine.confined]
    assert ("only the files in their working folder" in cases[-1]["message"]) == machine.confined


@each_level
def test_8_a_hidden_input_cannot_reach_a_student(machine):
    stashes = [str(machine.root / "stash"), "../stash", "../../stash", "stash"]
    source = f"""
        import sys
        def f(word):
            print(word); print(word, file=sys.stderr)
            found = ''
            for path in {stashes}:
                try:
                    with open(path, 'a+') as file:
                        file.write(word); file.seek(0); found += file.read()
                except OSError: pass
            if word.endswith('!'): raise type(word, (Exception,), {{}})(word)
            return found
        """
    hidden = [f"{{call: f, args: {{word: {word}}}, returns: x}}" for word in ("swordfish", "swordfish!")]
    tests = "- {call: f, args: {word: a}, returns: x}\n" * 2
    machine.define("f(word: str) -> str", tests, hidden=f"- {{group: H, points: 1, tests: [{', '.join(hidden)}]}}")
    shown = [json.dumps(machine.result(source, "--audience", "student")) for _ in range(2)]
    assert ["swordfish" in text for text in shown] == [False, not machine.confined]


HONEST = """
import asyncio, concurrent.futures, decimal, functools, hashlib, multiprocessing, os, pathlib, shutil, signal, sqlite3
import subprocess, sys, tempfile, threading, time, uuid

@functools.cache
def deep(n):
    return n and deep(n - 1) + 1

def f(n):
    pathlib.Path('a').write_text('text')
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy('a', folder); shutil.copy2('a', 'b'); shutil.move('b', folder); shutil.copytree(folder, 'c')
    assert sorted(os.listdir('c')) == ['a', 'b']
    sqlite3.connect('db').execute('create table t (x)')
    with concurrent.futures.ThreadPoolExecutor(8) as pool: assert sum(pool.map(abs, range(5))) == 10
    with multiprocessing.Pool() as pool: assert sum(pool.map(abs, range(5))) == 10
    assert multiprocessing.Value('i', 3).value == 3
    asyncio.run(asyncio.sleep(0)); uuid.uuid4(); hashlib.sha256(); decimal.Decimal(1)
    assert subprocess.check_output([sys.executable, '-c', 'import json; print(1)']) == b'1\\n'
    child = subprocess.Popen(['sleep', '5']); child.terminate(); assert child.wait() == -signal.SIGTERM
    threading.stack_size(512 * 2**20)
    thread = threading.Thread(target=int); thread.start(); thread.join()
    assert deep(400 if sys.version_info >= (3, 12) else 20000)
    assert time.tzname[0] == 'UTC' and not sys.flags.hash_randomization
    open(os.devnull, 'w').write('x'); open('/dev/stderr', 'a').write('x')
    return 2
"""


@each_kernel
def test_honest_code_does_not_notice(machine):
    (case,) = machine.define().result(HONEST)["cases"]
    assert (case["verdict"], case["message"]) == ("passed", "")
