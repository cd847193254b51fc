"""The structure of answers.yaml."""

import contextlib
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import SubmissionError
from grader.intake import bounds

CLEAN = """\
shapes:
  X: [3, 2]
  b1: [4]
pieces:
  - lo: -inf
    active: [0, 1]
  - {lo: 1/2, active: [1, 1]}
points: [[0, 0], [1, 2]]
parameters:
  2-2-1: 9
total: 17
"""
READINGS = {
    "X": (lambda a: a["shapes"]["X"].shape(), (3, 2)),
    "b1": (lambda a: a["shapes"]["b1"].shape(), (4,)),
    "pieces": (
        lambda a: [p["lo"].bound() for p in a["pieces"].entries()],
        [-float("inf"), F(1, 2)],
    ),
    "points": (lambda a: [point.numbers() for point in a["points"].entries()], [[0, 0], [1, 2]]),
    "2-2-1": (lambda a: a["parameters"]["2-2-1"].integer(), 9),
    "total": (lambda a: a["total"].integer(), 17),
}


def lost(answer):
    """The entries that are refused. The others must have their right values."""
    refused = {}
    for name, (read, expected) in READINGS.items():
        try:
            assert read(answer) == expected, name
        except SubmissionError as error:
            refused[name] = error.where.line
    return refused


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "  \n\n"),
        ("\n", "# 注释：a, b\n"),
        (": ", "："),
        (": ", ":"),
        (": ", " :\t"),
        (", ", "，"),
        ("  ", "\t"),
        ("  ", "\u3000"),
        (" ", "\xa0"),
        ("  b1", "\tb1"),
        ("  b1", "   b1"),
        ("  X", "   X"),
        ("shapes", " shapes"),
        ("total", "Total"),
        ("X:", "x:"),
        ("- {", "-{"),
        ("[[0, 0], [1, 2]]", "[(0, 0), (1, 2)]"),
        ("[[0, 0], [1, 2]]", "((0, 0), (1, 2))"),
        ("[[0, 0], [1, 2]]", "\n- [0, 0]\n- (1, 2)"),
        ("[[0, 0], [1, 2]]", "[[0, 0],\n[1, 2]]\nMy working"),
        ("[4]", "[4];"),
        ("[3, 2]", "[3, 2] because: rows"),
        ("    active", "   active"),
        ("[0, 1]", "[0, 1] only the second"),
        ("{lo: 1/2, active: [1, 1]}", "lo: 1/2, active: [1, 1]"),
        ("[[0, 0], [1, 2]]", "\n- [0, 0] the origin\n- (1, 2)"),
        ("  b1", "my working\n  b1"),
        ("  - {", "my working\n  - {"),
        ("[3, 2]", "[3, 2)"),
        ("shapes:", "Homework 1\n```yaml\n---\nshapes:"),
        ("total: 17", "total: TODO\ntotal: 17\ntotal: 17"),
        ("2-2-1: 9\ntotal: 17", "2-2-1: 9\nearlier: &n 17\ntotal: *n"),
    ],
)
def test_slips_that_cost_nothing(old, new, answers):
    assert lost(answers(CLEAN.replace(old, new))) == {}


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ("[3, 2]", "[3, 2", {"X": 2}),
        ("[3, 2]", "'3, 2", {"X": 2}),
        ("[3, 2]", "[3, 2]]", {"X": 2}),
        ("[4]", "\x01", {"b1": 3}),
        ("b1: [4]", "b1 = [4]", {"b1": 3}),
        ("[1, 1]}", "[1, 1]", {"pieces": 7}),
        ("  - {lo: 1/2, active: [1, 1]}", "   lo: 1/2", {"pieces": 7}),
        ("total: 17", "total 17", {"total": 11}),
        ("total: 17", "total: 17\ntotal: 18", {"total": 12}),
        ("total: 17", "TOTAL: 17\nTotal: 18", {"total": 12}),
        ("  b1", "  odd: [\n  b1", {}),
        ("total: 17", "total: 17\n---\ntotal: 18", {"total": 13}),
        ("[[0, 0], [1, 2]]", "\n  - [0, 0]\n[1, 2]", {"points": 8}),
        ("total: 17", "", {"total": None}),
        ("  2-2-1", "2-2-1", {"2-2-1": 9}),
    ],
)
def test_slips_that_cost_one_entry(old, new, refused, answers):
    assert lost(answers(CLEAN.replace(old, new))) == refused


def test_a_decimal_comma_inside_braces_is_not_cut_short(answers):
    piece = answers("a: {slope: 0,5, 2: 1}")["a"]
    assert piece["2"].integer() == 1
    with pytest.raises(SubmissionError, match=r"`a\.slope` is `0,5`"):
        piece["slope"].number()


def test_paths_places_and_optional_entries(answers):
    answer = answers(CLEAN + "select_by:\n")
    flag = answer["pieces"].entries()[0]["active"]
    assert (flag.path, flag.text) == ("pieces[0].active", "[0, 1]")
    assert (flag.where.line, flag.where.source) == (6, "active: [0, 1]")
    assert answer["shapes"].keys() == ["X", "b1"]
    assert answer.get("select_by") is None
    assert answer.get("absent") is None
    assert answer.get("total").integer() == 17


def test_keys_that_differ_only_in_case_stay_apart_when_both_are_typed(answers):
    answer = answers("W: 1\nw: 2\nH: TODO\nh: 3")
    assert (answer["W"].integer(), answer["w"].integer()) == (1, 2)


BLOW_UP = "a0: &a0 [x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)
ALIAS_CHAIN = "a0: &a0 1\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 90))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BLOW_UP, "values at most"),
        ("a: &a " + "x" * 30_000 + "\nb: [" + "*a," * 4000 + "]", "values at most"),
        (ALIAS_CHAIN, "levels deep"),
        ("a: " + "[" * 30_000, "levels deep"),
        ("- " * 30_000, "levels deep"),
        ("#" * (bounds.MAX_ANSWERS_BYTES + 1), "limit of 64 KB"),
        ("a: [\n" * 3000, "lines at most"),
        ("{\\rtf1\\ansi a: 1}", "not a plain text file"),
        ("\n", "empty"),
    ],
    ids=lambda text: text[:20],
)
def test_files_that_are_refused_whole(text, cause, answers):
    with pytest.raises(SubmissionError, match=cause):
        answers(text)


def test_an_alias_to_itself(answers):
    with pytest.raises(SubmissionError, match="cannot be read"):
        answers("a: &a [*a]")["a"].numbers()


PIECES = [
    *"[]{}(),:-?*&!|>'\"#%/\\.019ex \n\n\t：，∞\ue000\x85",
    *["a: ", "\nb: ", "\n  c: ", "\n  - ", "&x ", "*x", "1e99", "tensor(", "inf", "TODO", "---"],
]
READERS = ["number", "bound", "real", "integer", "rounding", "numbers", "boolean", "shape", "word"]


def read_everything(answer, depth=0):
    assert answer.where.line >= 1
    answer.text.encode()
    for reader in READERS:
        try:
            value = getattr(answer, reader)()
        except SubmissionError as error:
            error.describe().render("zh").encode()
        else:
            assert not isinstance(value, F | int) or abs(float(value)) <= 1e100
    if depth < 3:
        for children in (answer.entries, lambda: [answer[key] for key in answer.keys()]):  # noqa: SIM118
            with contextlib.suppress(SubmissionError):
                for child in children():
                    read_everything(child, depth + 1)


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_read_or_refused(answers, text):
    with contextlib.suppress(SubmissionError):
        read_everything(answers("a: " + text))


@given(st.lists(st.sampled_from([p for p in PIECES if "\n" not in p]), max_size=8).map("".join))
def test_nonsense_in_one_entry_costs_no_other(answers, text):
    assert lost(answers(CLEAN.replace("  b1", f"  odd: {text}\n  b1"))) == {}
