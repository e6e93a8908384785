"""A fork server's cases get nothing from each other or from the server, and cannot keep themselves alive."""

import os

from tests.sandbox.configurations import each_level_as_user
from tests.support import need_system, verdicts


@each_level_as_user
def test_a_harness_that_ignores_the_end_of_its_requests_is_killed(machine, sleepers):
    source = f"""
        import os, sys
        def f(n):
            session = sys.modules['harness.session']
            assert session._exit is os._exit
            session._exit = lambda code: os.execvp('sleep', ['sleep', '{sleepers.seconds}'])
            return 2
        """
    (case,) = machine.define().result(source)["cases"]
    assert case["verdict"] == "passed"
    assert sleepers.alive() == []


@each_level_as_user
def test_a_read_only_folder_is_not_left_for_the_next_case(machine):
    source = """
        import os
        def f(n):
            found = os.listdir('.')
            os.makedirs('outer/inner')
            open('outer/inner/file', 'w').close()
            for folder in ('outer/inner', 'outer', '.'):
                os.chmod(folder, 0o500)
            return len(found)
        """
    assert machine.define(tests="- {call: f, args: {n: 1}, returns: 1}\n" * 2).result(source)["score"] == 10


def test_each_case_gets_its_own_limits_after_one_with_others(course):
    need_system("linux")
    source = "import resource\ndef f(n): return resource.getrlimit(resource.RLIMIT_FSIZE)[0] // 2**20"
    tests = "".join(
        f"- {{call: f, args: {{n: 1}}, limits: {{disk: {size}MB}}, returns: {size}}}\n" for size in (20, 20, 30, 20)
    )
    assert verdicts(course.define(tests=tests).grade(source, slots=1)) == ["passed"] * 4


def test_a_program_finds_nothing_of_the_fork_servers_preparations(course):
    need_system("linux")
    source = """
        import os, signal, sys
        print(input())
        print([name for name in os.environ if name.startswith('LD_') and name != 'LD_LIBRARY_PATH'])
        print(sum(type(finder).__name__ == 'Importer' for finder in sys.meta_path))
        print(signal.pthread_sigmask(signal.SIG_BLOCK, []))
        """
    tests = r'- {stdin: "typed\n", stdout: "typed\n[]\n1\nset()\n"}'
    result = course.define("", tests).grade(source)
    assert verdicts(result) == ["passed"], result.cases[0].message


def test_a_case_has_every_core(course):
    need_system("linux")
    source = "import os\ndef f(n): return len(os.sched_getaffinity(0))"
    tests = f"- {{call: f, args: {{n: 1}}, returns: {len(os.sched_getaffinity(0))}}}"
    assert verdicts(course.define(tests=tests).grade(source)) == ["passed"]
