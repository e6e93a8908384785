"""Fixtures that save the tests of Java from starting a compiler, which takes about two seconds each time."""

import json
import subprocess
import threading
import zipfile
from contextlib import ExitStack
from unittest import mock

import pytest

from grader.languages.java import jdk
from grader.languages.java.compiler import JavaCompiler
from tests.support import need_program, write

COUNTER = """
    package lib;
    public class Counter {
        private static int count;
        public final int start;
        public Counter(int start) { this.start = start; }
        public static int tick() { return ++count; }
        public static void refuse() { throw new IllegalStateException("no"); }
        public static int look(Object any) { any.getClass().getMethods()[0].setAccessible(true); return 1; }
    }
    """


@pytest.fixture(scope="session")
def ask_running_compiler():
    """A replacement for `JavaCompiler.ask`, with one compiler for the whole session. It is outside the sandbox."""
    processes, lock = {}, threading.Lock()

    def ask(compiler, request):
        command = compiler._launcher.for_compiler().argv
        with lock:
            if command not in processes:
                started = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
                processes[command] = closing.enter_context(started)
                closing.callback(started.kill)
                assert started.stdout.readline() == "{}\n"
            print(json.dumps(request), file=processes[command].stdin, flush=True)
            return json.loads(processes[command].stdout.readline())

    with ExitStack() as closing:
        yield ask


@pytest.fixture(scope="module")
def shared_compiler(ask_running_compiler):
    """Makes every grader of a module use the session's compiler in place of its own."""
    with mock.patch.object(JavaCompiler, "ask", ask_running_compiler):
        yield


@pytest.fixture(scope="session")
def jar(tmp_path_factory):
    """The bytes of a jar with the class `COUNTER`, and a resource beside it."""
    need_program("javac")
    folder = write(tmp_path_factory.mktemp("jar"), {"Counter.java": COUNTER})
    jdk.find().compile([folder / "Counter.java"], folder)
    with zipfile.ZipFile(folder / "counter.jar", "w") as archive:
        archive.write(folder / "lib" / "Counter.class", "lib/Counter.class")
        archive.writestr("lib/motto.txt", "jarred")
    return (folder / "counter.jar").read_bytes()
