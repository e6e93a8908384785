"""Turning bytes into text."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from grader.languages.python.source import decode_source
from grader.model.text import decode_verbatim, detect_encoding

MANY = ("cp1252", "cp1251", "gb18030", "cp932", "euc_kr", "big5")


@given(st.text(), st.sampled_from([1, 400]))
@example("×÷±", 1)
@example("\x1b[31mé", 1)
@example("a\0b\0", 1)
@example("# coding: cp1251\né", 1)
def test_valid_utf8_comes_back_unchanged(text, repeats):
    text *= repeats
    assert decode_verbatim(text.encode()) == text.removeprefix("\ufeff")
    assert str(detect_encoding(text.encode(), MANY, sample_size=512)) == text.removeprefix("\ufeff")


@given(st.binary())
@example(b"\x81\x98\xff")
def test_stray_bytes_do_not_cost_the_lines_around_them(data):
    text = decode_verbatim(b"start\n" + data + b"\nend\n")
    assert (text[:6], text[-5:]) == ("start\n", "\nend\n")


@pytest.mark.parametrize("word", ["niño", "it’s", "°", "für", "£5", "so…", "“café”€"])
@pytest.mark.parametrize(
    "form", ["{}\n", "def f():\n    return '{}'\n", "import os\n" * 900 + "print('{}')\n"], ids=range(3)
)
def test_one_western_word_in_source_is_read_rightly(word, form):
    assert decode_verbatim(form.format(word).encode("cp1252")) == form.format(word)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_says_the_encoding(encoding):
    assert decode_verbatim("\ufeff×÷± 王\n".encode(encoding)) == "×÷± 王\n"


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("iso-8859-15", "5€"), ("iso-8859-2", "Łódź"), ("koi8-r", "привет"), ("latin-1", "niño"), ("mac-roman", "é")],
)
def test_a_python_file_is_read_in_the_encoding_that_it_declares(encoding, word):
    source = f"# coding: {encoding}\nword = '{word}'\n"
    assert decode_source(source.encode(encoding)) == source


@pytest.mark.parametrize("declared", ["utf-8", "ascii", "no-such-encoding"])
def test_a_declaration_that_does_not_fit_is_ignored(declared):
    source = f"# coding: {declared}\nword = '5€'\n"
    assert decode_source(source.encode("cp1252")) == source
