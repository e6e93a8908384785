"""Dialogues, and standard input as if typed."""

import json
import os
import sys

import pytest

from grader.judge import dialogues
from grader.model.errors import AuthorError
from grader.model.matches import MatchKind, Send, TextMatch, Waits
from grader.model.observation import StepOutcome
from tests.support import ROOT, busy_cores, cli, need_program, need_system, verdicts

ENTRIES = {
    "main.py": "{python: main.py}",
    "Main.java": "{java: Main}",
    "main.c": "{c: {build: gcc -o main main.c, run: ./main}}",
    "main.sh": "{shell: {run: sh main.sh}}",
    "main.pl": "{perl: {run: perl main.pl}}",
}
# Each asks until it gets a number, pauses, and prints its square. "crash" makes it fail.
PROGRAMS = {
    "main.py": """
        import sys, time
        while not (text := input("Number: ")).isdigit():
            assert text != "crash"
            print("No.", file=sys.stderr)
        time.sleep(0.1)
        print(int(text) ** 2)
        """,
    "Main.java": """
        public class Main { public static void main(String[] args) throws Exception {
            while (true) {
                System.out.print("Number: ");
                String text = new java.util.Scanner(System.in).nextLine();
                if (text.equals("crash")) { throw new Error(); }
                if (text.matches("[0-9]+")) {
                    Thread.sleep(100);
                    System.out.println(Integer.parseInt(text) * Integer.parseInt(text));
                    return;
                }
                System.err.println("No.");
            } } }
        """,
    "main.c": r"""
        #include <stdio.h>
        #include <string.h>
        #include <unistd.h>
        int main(void) {
            char text[99];
            int n;
            while (printf("Number: "), fgets(text, 99, stdin) && strcmp(text, "crash\n")) {
                if (sscanf(text, "%d", &n) == 1) { usleep(100000); printf("%d\n", n * n); return 0; }
                fputs("No.\n", stderr);
            }
            return 1;
        }
        """,
    "main.sh": """
        while printf 'Number: '; read text && [ "$text" != crash ]; do
            case $text in [0-9]*) sleep 0.1; echo $((text * text)); exit;; *) echo No. >&2;; esac
        done
        exit 1
        """,
    "main.pl": r"""
        $| = 1;
        while (print "Number: ") {
            my $bits = "\x01";
            select($bits, undef, undef, undef);
            sysread(STDIN, $text, 99) && $text ne "crash\n" or exit 1;
            if ($text =~ /^\d+$/) { select(undef, undef, undef, 0.1); print $text * $text, "\n"; exit; }
            print STDERR "No.\n";
        }
        """,
}
CASES = r"""
    - dialogue:
        - expect: "Number:"
        - send: cat
        - expect: No.
        - expect: {contains: number, ignore_case: true}
        - waits: true
        - send: "12"
        - expect: {tokens: "144"}
        - waits: false
      exit_code: 0
    - dialogue: [{send: ""}, {waits: true}]
    - dialogue: [{send: cat}, {send: "3"}, {expect: {regex: '\b10\b'}}]
    - dialogue: [{send: "3"}, {waits: true}]
    - dialogue: [{send: "3"}, {send: "4"}]
    - {dialogue: [{send: cat}], exit_code: 0}
    - dialogue: [{send: crash}, {expect: anything}]
    - dialogue: [{end_input: true}, {expect: anything}]
    """
WHOLE_DIALOGUE = CASES.partition('- dialogue: [{send: ""}')[0]
EXPECTED = ["passed", "passed", "wrong", "wrong", "wrong", "wrong", "crashed", "crashed"]


def grade(course, name, cases=CASES, **options):
    if name not in ("main.py", "Main.java"):
        need_system("linux")
    need_program({"Main.java": "javac", "main.c": "gcc", "main.pl": "perl"}.get(name, "sh"))
    return course.define("", cases, entry=ENTRIES[name]).grade({name: PROGRAMS[name]}, **options)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_dialogue_is_the_same_in_every_language(course, name):
    result = grade(course, name)
    assert verdicts(result) == EXPECTED
    assert result.cases[2].message == (
        "the program, with what was typed in « »\n  | Number: «cat»\n  | No.\n  | Number: «3»\n  | 9\n"
        'The output at this point must contain text like "10" apart from other letters and digits.'
    )
    reasons = [case.feedback.reason for case in result.cases[3:6]]
    assert reasons == [
        "It ended here, but it must ask for more input.",
        'It ended here, but it must continue, and read "4".',
        "It asks for more input here, but it must end.",
    ]


@pytest.mark.parametrize(("name", "level"), [("main.c", "landlock"), ("main.sh", "basic"), ("main.py", "auto")])
def test_the_verdicts_are_the_same_on_a_busy_machine(course, name, level):
    cases = WHOLE_DIALOGUE + '- dialogue: [{send: "3"}, {waits: true}]'
    with busy_cores(only_one=sys.platform == "linux"):
        assert verdicts(grade(course, name, cases, level=level)) == ["passed", "wrong"]


def test_a_system_that_cannot_tell_when_a_command_reads_gives_no_verdict(course, monkeypatch):
    need_system("linux")
    monkeypatch.setattr("grader.sandbox.terminal.shows_readers", lambda: False)
    result = grade(course, "main.sh", "- dialogue: [{send: cat}]")
    assert result.score is None
    assert "needs Linux" in result.cases[0].message


def test_limits_hold_at_a_terminal(course):
    need_system("linux")
    course.define("", "- dialogue: [{send: a}, {waits: true}]", "limits: {output: 20KB}", entry=ENTRIES["main.sh"])
    assert verdicts(course.grade({"main.sh": "read a; seq 100000; read b"})) == ["output_limit"]


def test_the_first_departure_is_shown_though_a_crash_follows():
    turns = [TextMatch("Age", MatchKind.CONTAINS), Send("1"), Waits(True)]
    found = dialogues.find_deviation(turns, StepOutcome(replies=("Name: ", "boom"), exit_code=1), search=None)
    assert (found.replies, found.judgement.feedback.reason) == (1, 'The output at this point must contain "Age".')


@pytest.mark.parametrize(
    ("case", "text"),
    [
        ({"dialogue": [{"send": "a\nb"}]}, "types one line"),
        ({"dialogue": [{"send": "\x04"}]}, "end_input"),
        ({"dialogue": [{"send": "a" * 5000}]}, "at most 4,000"),
        ({"dialogue": [{"waits": False}, {"send": "a"}]}, "has ended"),
        ({"dialogue": [{"send": "a"}], "stdin": "b"}, "does not go with `dialogue`"),
        ({"run": "./a", "exit_code": 0}, "cannot run on the python entry"),
    ],
)
def test_an_authors_mistake_is_named(course, case, text):
    with pytest.raises(AuthorError, match=text):
        course.define("", f"- {json.dumps(case)}").grade("")


READERS = """
    import java.io.*;
    import java.util.*;
    public class Main {
        static String two() { return new Scanner(System.in).nextLine() + new Scanner(System.in).nextLine(); }
        public static void main(String[] args) throws IOException {
            BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));
            int count = 0;
            switch (args[0]) {
                case "scanners": System.out.print(reader.readLine() + two()); return;
                case "ready": for (; reader.ready(); count++) { reader.readLine(); } break;
                case "block": count = System.in.read(new byte[99]); break;
                default: for (; System.in.available() > 0; count++) { System.in.read(); }
            }
            System.out.print(count);
        }
    }
    """


def test_a_second_scanner_works_and_other_ways_of_reading_are_as_before(course):
    need_program("javac")
    wanted = {"scanners": "abc", "ready": "3", "block": "6", "available": "6"}
    cases = [{"argv": [way], "stdin": "a\nb\nc\n", "stdout": text} for way, text in wanted.items()]
    cases.append({"call": "two", "stdin": "a\nb\n", "returns": "ab"})
    course.define("two() -> str", "\n".join(f"- {json.dumps(case)}" for case in cases), entry="{java: Main}")
    assert verdicts(course.grade({"Main.java": READERS})) == ["passed"] * 5


def test_a_second_scanner_works_under_a_java_command(course):
    need_program("javac")
    wanted = {"scanners": "abc", "ready": "3", "block": "6", "available": "6"}
    cases = [{"argv": [way], "stdin": "a\nb\nc\n", "stdout": text} for way, text in wanted.items()]
    entry = "{jvm: {build: javac Main.java, run: java Main}}"
    course.define("", "\n".join(f"- {json.dumps(case)}" for case in cases), entry=entry)
    assert verdicts(course.grade({"Main.java": READERS})) == ["passed"] * 4


BY_BYTES = 'b"".join(iter(lambda: __import__("os").read(0, 1), b"\\n")).decode()'


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("main.py", 'input("Number: ")', f'print("Number: ", end="") or {BY_BYTES}'),
        ("Main.java", "System.in", "new java.io.FileInputStream(java.io.FileDescriptor.in)"),
    ],
)
def test_a_dialogue_reaches_code_that_reads_the_descriptor(course, name, old, new):
    need_system("linux")
    need_program("javac")
    cases = WHOLE_DIALOGUE + '- dialogue: [{send: "3"}, {send: "4"}]\n    - dialogue: [{send: crash}, {expect: a}]'
    result = course.define("", cases, entry=ENTRIES[name]).grade({name: PROGRAMS[name].replace(old, new)})
    assert verdicts(result) == ["passed", "wrong", "crashed"]
    assert f"{name} line " in result.cases[-1].message


# Each clears the screen, and reads a name and then a password.
AT_A_TERMINAL = {
    "getpass": (
        "main.py",
        r"""
        import getpass, os, subprocess, sys
        subprocess.run(["clear"], check=True)
        assert sys.stdin.isatty() and sys.stdout.isatty() and os.isatty(0)
        print("\033[H\033[2J" + "-" * (os.get_terminal_size().columns // 20))
        print("\n" + input("\033[1mUser:\033[0m "))
        print(len(getpass.getpass("PIN: ")))
        """,
    ),
    "termios": (
        "main.py",
        r"""
        import os, sys, termios
        print("-" * (os.get_terminal_size().columns // 20))
        print("\n" + input("User: "))
        settings = termios.tcgetattr(0)
        settings[3] &= ~termios.ECHO
        termios.tcsetattr(0, termios.TCSANOW, settings)
        print("PIN:")
        print("\n", len(sys.stdin.readline().strip()), sep="")
        """,
    ),
    "c": (
        "main.c",
        r"""
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        int main(void) {
            char name[9];
            if (system("clear")) return 1;
            printf("----\nUser: ");
            printf("\n%s", fgets(name, 9, stdin));
            printf("%zu\n", strlen(getpass("PIN: ")));
        }
        """,
    ),
    "shell": (
        "main.sh",
        r"""
        set -e
        clear
        [ "$(stty size)" = "24 80" ] && printf -- '----\nUser: '
        read name; printf '\n%s\nPIN: ' "$name"
        stty -echo; read pin; stty echo; echo; echo ${#pin}
        """,
    ),
}


@pytest.mark.parametrize(("way", "level"), [*((way, "namespaces") for way in AT_A_TERMINAL), ("c", "landlock")])
def test_a_program_that_is_right_at_a_terminal_passes(course, way, level):
    need_system("linux")
    need_program("gcc", "clear")
    name, source = AT_A_TERMINAL[way]
    turns = [{"expect": "----\nUser:"}, {"send": "kim"}, {"expect": "\nkim\nPIN:"}, {"send": "1234"}, {"expect": "4"}]
    course.define("", f"- {json.dumps({'dialogue': turns, 'exit_code': 0})}", entry=ENTRIES[name])
    assert [case.message for case in course.grade({name: source}, level=level).cases] == [""]


@pytest.mark.parametrize(("level", "echoes"), [("basic", False), ("landlock", True), ("namespaces", True)])
def test_confined_code_cannot_change_the_settings_of_another_terminal(course, level, echoes):
    need_system("linux")
    import termios

    master, other = os.openpty()
    source = f"""
        import os, termios
        for mode in (os.O_RDONLY, os.O_WRONLY, os.O_ACCMODE):
            try:
                terminal = os.open({os.ttyname(other)!r}, mode | os.O_NOCTTY)
            except OSError:
                continue
            settings = termios.tcgetattr(terminal)
            settings[3] &= ~termios.ECHO
            termios.tcsetattr(terminal, termios.TCSANOW, settings)
        """
    with open(master), open(other):
        assert verdicts(course.define("", "- {exit_code: 0}").grade(source, level=level)) == ["passed"]
        assert bool(termios.tcgetattr(other)[3] & termios.ECHO) == echoes


@pytest.mark.parametrize(("reply", "departs"), [("\x1b[31mStop\x1b[0m", False), ("Stop", True)])
def test_a_dialogue_that_expects_an_escape_sequence_sees_them(reply, departs):
    turns = [TextMatch("\x1b[31mStop", MatchKind.CONTAINS)]
    assert bool(dialogues.find_deviation(turns, StepOutcome(replies=(reply,), exit_code=0), search=None)) == departs


def test_the_example_is_verified():
    need_program("javac")
    done = cli("verify", "guess", cwd=ROOT / "examples")
    assert done.returncode == 0, done.stdout
    assert "!" not in done.stdout
