"""The forms of `main`, against the `java` command of the same JDK."""

import base64
import json
import subprocess

import pytest

from grader.groups.cases.runner import observe
from grader.languages.java import jdk
from tests.support import java_version, need_program, need_system, verdicts, write

pytestmark = pytest.mark.each_jdk

OUT = "System.out.println"
FORMS = {
    "instance": f'class Main {{ String name = "a"; void main(String[] args) {{ {OUT}(name + args[0]); }} }}',
    "no arguments": f'class Main {{ static void main() {{ {OUT}("b"); }} }}',
    "both": f'class Main {{ static void main() {{ {OUT}("no"); }} void main(String... args) {{ {OUT}("c"); }} }}',
    "private with arguments": f'class Main {{ private void main(String[] a) {{}} void main() {{ {OUT}("d"); }} }}',
    "inherited": f"""
        class Base {{ public static void main(String[] args) {{ {OUT}("e"); }} }}
        public class Main extends Base {{ static {{ {OUT}("first"); }} }}
        """,
    "default": f'interface Game {{ default void main() {{ {OUT}("f"); }} }} public class Main implements Game {{}}',
    "no constructor": f'class Main {{ Main(int size) {{}} void main() {{ {OUT}("g"); }} }}',
    "compact": 'List<String> words = List.of("h");\nvoid main() { IO.println(words); }',
}


@pytest.fixture(autouse=True)
def javac():
    need_program("javac")


def only_from_25():
    if java_version() < 25:
        pytest.skip("applies only from JDK 25 on")


@pytest.fixture(scope="module")
def java(open_course):
    return open_course("", "- {argv: [x], exit_code: 0}")


@pytest.mark.parametrize("form", FORMS)
def test_a_program_starts_if_and_as_java_starts_it(java, tmp_path, form):
    if form not in ("instance", "inherited"):
        only_from_25()
    built = java.build({"Main.java": FORMS[form]})
    classes = built.runner.code.compiled.program.classes
    write(tmp_path, {f"{name}.class": base64.b64decode(data) for name, data in classes.items()})
    command = [jdk.find().java, "-cp", tmp_path, "Main", "x"]
    real = subprocess.run(command, capture_output=True, text=True, check=False)
    (outcome,) = observe(java.plan.cases[0], built, 0).outcomes
    assert (outcome.stdout, outcome.exit_code) == (real.stdout, real.returncode)
    assert ("main" in outcome.detail) == bool(real.returncode)


def test_a_compact_file_has_dialogues_seeds_and_lines_even_if_a_download_renamed_it(course):
    only_from_25()
    source = """
        int share(int people) { return 12 / people; }
        void main() {
            IO.println(share(Integer.parseInt(IO.readln("People: "))) + new Random().nextInt(1));
        }
        """
    tests = '- dialogue: [{expect: "People:"}, {send: "4"}, {expect: "3"}]\n- {stdin: "0", stdout: ""}'
    result = course.define("", tests, entry="{java: Main}").grade({"Main (2).java": source})
    assert verdicts(result) == ["passed", "crashed"]
    assert "Main.java line 1, in share:    int share(" in result.cases[1].message


def test_the_console_reads_a_password_in_a_dialogue(course):
    need_system("linux")
    source = """
        class Main { public static void main(String[] args) {
            String name = System.console().readLine("User: ");
            System.out.println("\\n" + name);
            System.console().printf("%d%n", System.console().readPassword("PIN: ").length);
        } }
        """
    turns = [{"expect": "User:"}, {"send": "kim"}, {"expect": "\nkim\nPIN:"}, {"send": "1234"}, {"expect": "4"}]
    course.define("", f"- {json.dumps({'dialogue': turns, 'exit_code': 0})}", entry="{java: Main}")
    assert [case.message for case in course.grade({"Main.java": source}).cases] == [""]
