"""Turning bytes into text."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from grader.languages.python.source import decode_source
from grader.model.text import decode_verbatim

MANY = ("cp1252", "cp1251", "gb18030", "cp932", "euc_kr", "big5")


@given(st.text(), st.sampled_from([1, 400]), st.sampled_from([MANY[:1], MANY]))
@example("×÷±", 1, MANY)
@example("\x1b[31mé", 1, MANY)
@example("a\0b\0", 1, MANY)
@example("# coding: cp1251\né", 1, MANY)
def test_valid_utf8_comes_back_unchanged(text, repeats, code_pages):
    text *= repeats
    assert decode_verbatim(text.encode(), code_pages) == text.removeprefix("\ufeff")


@given(st.binary(), st.sampled_from([MANY[:1], MANY]))
@example(b"\x81\x98\xff", MANY)
def test_stray_bytes_do_not_cost_the_lines_around_them(data, code_pages):
    text = decode_verbatim(b"start\n" + data + b"\nend\n", code_pages)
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
    ("encoding", "word"), [("iso-8859-15", "5€"), ("iso-8859-2", "Łódź"), ("koi8-r", "привет"), ("latin-1", "niño")]
)
def test_a_python_file_is_read_in_the_encoding_that_it_declares(encoding, word):
    source = f"# coding: {encoding}\nword = '{word}'\n"
    assert decode_source(source.encode(encoding)) == source
