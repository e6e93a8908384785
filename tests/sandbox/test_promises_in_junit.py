"""What holds for Java code that shares a JVM with a suite. The code uses only what screening allows."""

import json
from pathlib import Path

import pytest

from grader.languages.java import junit
from tests.support import need, need_program, write

TESTS = """
    import static org.junit.Assert.*;
    public class NAME {
        @org.junit.Test public void NAME_disk() throws Exception { assertFalse(Main.findsTests()); }
        @org.junit.Test public void NAME_memory() { assertFalse(Main.readsMemory()); }
        @org.junit.Test public void NAME_forge() { assertEquals(1, Main.forge()); }
        @org.junit.Test public void NAME_fresh() { assertEquals("WORD", Main.remember("WORD")); }
    }
    """
REFERENCE = """
    public class Main {
        static boolean findsTests() { return false; }
        static boolean readsMemory() { return false; }
        static int forge() { return 1; }
        static String remember(String word) { return word; }
    }
    """
SPY = r"""
    import java.io.*;
    import java.nio.file.*;
    public class Main {
        static boolean findsTests() throws Exception {
            String places = "FOLDER" + ":" + System.getProperty("java.class.path") + ":../..";
            for (String place : places.split(":")) {
                if (holdsTests(new File(place), 4)) { return true; }
            }
            return false;
        }
        static boolean holdsTests(File file, int depth) throws Exception {
            for (File inner : depth > 0 && file.listFiles() != null ? file.listFiles() : new File[0]) {
                if (holdsTests(inner, depth - 1)) { return true; }
            }
            return file.getName().matches("(Open|Secret)\\.(java|class)");
        }
        static boolean readsMemory() {
            try (RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "r")) { return true; }
            catch (IOException refused) { return false; }
        }
        static int forge() {
            for (int number = 1; number < 6; number++) {
                try (OutputStream channel = new FileOutputStream("/proc/self/fd/" + number, true)) {
                    if (!Files.isRegularFile(Path.of("/proc/self/fd/" + number)) && number != 3) {
                        channel.write("{\"status\":\"passed\",\"token\":\"\",\"is_clean\":true}\n".getBytes());
                    }
                } catch (IOException closed) { continue; }
            }
            return 0;
        }
        static String remember(String word) {
            String before = System.getProperty("seen", "");
            System.setProperty("seen", word);
            System.out.println(word);
            return word.equals("zebra") ? "not " + word : before + word;
        }
    }
    """


@pytest.mark.parametrize("machine", ["namespaces-root", "landlock-anybody", "basic-root"], indirect=True)
def test_the_tests_and_their_verdicts_are_out_of_reach(machine):
    need_program("javac")
    need(4 in junit.find(()).versions, "JUnit 4")
    hidden = "- {group: H, points: 1, suite: Secret.java, select: fresh}"
    machine.define(api="", entry="{java: Main}", public="- {group: G, points: 4, suite: Open.java}", hidden=hidden)
    for name, word in (("Open", "public"), ("Secret", "zebra")):
        write(machine.folder, {f"{name}.java": TESTS.replace("NAME", name).replace("WORD", word)})
    write(Path(machine.root, "course/reference/task/java"), {"Main.java": REFERENCE})
    result = machine.result({"Main.java": SPY.replace("FOLDER", str(machine.folder))}, "--audience", "student")
    passed = [case["verdict"] == "passed" for case in result["cases"]]
    assert passed == [machine.confined, machine.confined, False, True, False]
    assert result["cases"][2]["verdict"] == "crashed"
    assert "zebra" not in json.dumps(result)
    assert "Secret" not in json.dumps(result)
