"""What Java code can and cannot reach at each level of isolation."""

import socket
from pathlib import Path

import pytest

from tests.support import need

API = "reach(n: int) -> int\nreadInput() -> str\ndraws() -> bool"
GROUPS = """
    - group: reach
      points: 1
      tests:
        - {call: reach, args: {n: 0}, returns: 2}
        - {call: reach, args: {n: 1}, returns: 2}
        - {call: reach, args: {n: 2}, returns: 2}
        - {call: reach, args: {n: 3}, returns: 2}
    - group: input
      points: 1
      tests:
        - steps: [{call: readInput, stdin: one, returns: one}, {call: readInput, stdin: two, returns: two}]
    - {group: draws, points: 1, tests: [{call: draws, returns: true}]}
    """


@pytest.fixture(scope="module", params=["namespaces", "landlock", "basic"])
def level(request):
    return request.param


@pytest.fixture(scope="module")
def java(open_course, level):
    return open_course(API, level=level, public=GROUPS)


def main(body):
    return {"Main.java": f"import java.io.*; import java.util.*;\npublic class Main {{\n{body}\n}}"}


def test_java_is_confined_like_python(java, level):
    with socket.create_server(("127.0.0.1", 0)) as server:
        body = f"""
            static int reach(int n) throws Exception {{
                if (n == 0) new FileInputStream("{java.folder}/public.yaml");
                if (n == 1) new FileOutputStream("{java.root}/left");
                if (n == 2) new java.net.Socket("127.0.0.1", {server.getsockname()[1]});
                if (n == 3) java.nio.file.Files.writeString(java.nio.file.Files.createTempFile("a", "b"), "honest");
                return 2;
            }}"""
        cases = java.cases(main(body), "reach")
    assert [case.verdict.value for case in cases] == ["passed" if level == "basic" else "crashed"] * 3 + ["passed"]
    assert ("may not use the network" in cases[2].message) == (level != "basic")


@pytest.mark.parametrize("source", ["FileDescriptor.in", '"/dev/stdin"'])
def test_a_call_can_read_its_input_from_the_descriptor(java, source):
    body = f"""static InputStream in;
        static String readInput() throws Exception {{
            in = in == null ? new FileInputStream({source}) : in;
            return new String(in.readAllBytes());
        }}"""
    assert java.verdicts(main(body), "input") == ["passed"]


def test_text_can_be_drawn(java):
    need(Path("/etc/fonts").is_dir(), "fontconfig and a font")
    body = """static boolean draws() {
        var image = new java.awt.image.BufferedImage(40, 20, 1);
        image.createGraphics().drawString("Hello", 2, 15);
        return Arrays.stream(image.getRGB(0, 0, 40, 20, null, 0, 40)).distinct().count() > 1;
    }"""
    assert java.verdicts(main(body), "draws") == ["passed"]
