"""Reading a program's input from a file."""

import pytest

from grader.storage.files import input_chunks


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("\ufeff1 é\r\n2\r\n".encode(), "1 é\n2\n".encode()),
        ("1 é\r\n2\r\n".encode("utf-16"), "1 é\n2\n".encode()),
        ("1 é\r\n".encode("utf-32"), "1 é\n".encode()),
        (b"caf\xe9\r\n", b"caf\xe9\n"),
        (bytes(range(256)) + b"\r\n", bytes(range(256)) + b"\r\n"),
    ],
    ids=["UTF-8", "UTF-16", "UTF-32", "code page", "binary"],
)
def test_a_programs_input_is_converted_only_if_it_states_its_encoding(tmp_path, data, expected):
    (tmp_path / "1.in").write_bytes(data)
    assert b"".join(input_chunks(tmp_path / "1.in")) == expected
