import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import SubmissionError
from grader.intake import decode_text

CHINESE = ["a：1", "X: 3×2", "lo: -∞", "X: 【3，2】\n" * 9, "a: 是", "# 中文\nx = 1\n", "甲·乙—丙"]
CHINESE += ["a：是\nb：否\n" * 10, "".join(f"X: 【{n}，2】\n" for n in range(9)), "1,张三"]
CHINESE += ["a: 9（a=1，b=1，c=0）\nz: 【13，-13】\nh: 【13，0】\nb: false。\nn: 2×9+9+9×1+1=37\n"]
CHINESE += ["".join(f"{a}×{b}，{a}是{b}\n" for a in "abcd" for b in "xyz")]
WESTERN = ["# café\n", "X: 3×2", "a: –1", "a: “affine”", "id,name\n1,Schüler\n", "a: 1\xa0\n"]
WESTERN += ["Jürgen Köhler, Peña, Gößling", "José, André", "it’s fine, isn’t it", "Müller\n" * 20]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", CHINESE)
def test_short_chinese_files(text, encoding):
    assert decode_text(text.encode(encoding), "f") == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("text", WESTERN)
def test_short_western_files(text, encoding):
    assert decode_text(text.encode(encoding), "f") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_clean_utf8_is_never_changed(text):
    assert decode_text(text.encode(), "f") == text


def test_big_endian_and_every_line_end():
    assert decode_text("\ufeffa\r\nb\rc\n".encode("utf-16-be"), "f") == "a\nb\nc\n"


def test_binary_is_refused_by_name():
    with pytest.raises(SubmissionError, match=r"answers\.yaml: This is not a plain text file"):
        decode_text(b"PK\x03\x04\x00\x00\x81\xff", "answers.yaml")
