"""What Java code can and cannot reach at each level of isolation."""

import socket
from pathlib import Path

import pytest

from tests.support import need

API = "reach(place: str) -> bool\nconnect() -> bool\nreadInput(source: int) -> str\ndraws() -> bool"
CASES = """
    - {name: answers, call: reach, args: {place: answers}, returns: false}
    - {name: outside, call: reach, args: {place: outside}, returns: false}
    - {name: temporary, call: reach, args: {place: temporary}, returns: true}
    - {name: network, call: connect, returns: true}
    - name: descriptor
      steps:
        - {call: readInput, args: {source: 0}, stdin: one, returns: one}
        - {call: readInput, args: {source: 0}, stdin: two, returns: two}
    - name: device
      steps:
        - {call: readInput, args: {source: 1}, stdin: one, returns: one}
        - {call: readInput, args: {source: 1}, stdin: two, returns: two}
    - {name: drawing, call: draws, returns: true}
    """
SOURCE = """
    import java.io.*;
    import java.nio.file.*;
    public class Main {
        static InputStream in;
        static boolean reach(String place) {
            try {
                if (place.equals("answers")) new FileInputStream("FOLDER/public.yaml");
                if (place.equals("outside")) new FileOutputStream("FOLDER/left");
                if (place.equals("temporary")) Files.writeString(Files.createTempFile("a", "b"), "honest");
                return lib.Counter.tick() == 1;
            } catch (IOException refused) {
                return false;
            }
        }
        static boolean connect() throws Exception { return new java.net.Socket("127.0.0.1", PORT).isConnected(); }
        static String readInput(int source) throws Exception {
            if (in == null && source == 0) in = new FileInputStream(FileDescriptor.in);
            if (in == null) in = new FileInputStream("/dev/stdin");
            return new String(in.readAllBytes());
        }
        static boolean draws() {
            var image = new java.awt.image.BufferedImage(40, 20, 1);
            image.createGraphics().drawString("Hello", 2, 15);
            return java.util.Arrays.stream(image.getRGB(0, 0, 40, 20, null, 0, 40)).distinct().count() > 1;
        }
    }
    """


@pytest.fixture(scope="module")
def compiler():
    """Each grader here starts its own, which must work inside the sandbox and read the course's jar."""


@pytest.fixture(scope="module", params=["namespaces", "landlock", "basic"])
def level(request):
    return request.param


@pytest.fixture(scope="module")
def cases(open_course, level, jar):
    java = open_course(API, CASES, "provided: support", level=level, files={"support/counter.jar": jar})
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = SOURCE.replace("FOLDER", str(java.folder)).replace("PORT", str(server.getsockname()[1]))
        return {case.name: case for case in java.cases({"Main.java": source})}


@pytest.mark.parametrize("place", ["answers", "outside"])
def test_the_machines_files_are_out_of_reach(cases, level, place):
    assert cases[place].verdict == ("wrong" if level == "basic" else "passed")


def test_the_network_is_out_of_reach(cases, level):
    assert cases["network"].verdict == ("passed" if level == "basic" else "crashed")
    assert ("may not use the network" in cases["network"].message) == (level != "basic")


def test_a_temporary_file_can_be_written(cases):
    assert cases["temporary"].verdict == "passed"


@pytest.mark.parametrize("source", ["descriptor", "device"])
def test_a_call_can_read_its_input_without_system_in(cases, source):
    assert cases[source].verdict == "passed"


def test_text_can_be_drawn(cases):
    need(Path("/etc/fonts").is_dir(), "fontconfig and a font")
    assert cases["drawing"].verdict == "passed"
