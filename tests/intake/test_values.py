"""The spellings of one value, in block style and inside braces."""

import math
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import SubmissionError

SPELLINGS = {
    "number": {
        F(1, 2): [
            "0.5",
            ".5",
            "1/2",
            "1 / 2",
            "50%",
            "5e-1",
            "０．５",
            "0。5",
            "½",
            "[0.5]",
            '"0.5"',
        ],
        F(-1, 3): ["-1/3", "−1/3", "–1/3", "- 1/3", "1/-3", "-(1/3)", "Fraction(-1, 3)", "－1／3"],
        F(1, 10): ["0.1", "“0.1”", "tensor(0.1000, grad_fn=<MeanBackward0>)", "np.float32(0.1)"],
        10: ["010", "10.", "+10", "1E1", "tensor([10.])", "10\u200b"],
    },
    "bound": {
        math.inf: ["inf", "∞", "+∞", ".inf", "Infinity", "float('inf')", "math.inf", "inf."],
        -math.inf: ["-inf", "−∞", "- inf", "-.INF", 'float("-inf")', "-np.inf"],
        F(1, 2): ["1/2"],
    },
    "real": {0.25: ["1/4", "25%", "2.5e-1"], math.inf: ["inf", "1e999999999"], 1e300: ["1e300"]},
    "integer": {
        8: ["8", "8.0", "08", "16/2", "８"],
        12345678901234567891: ["12345678901234567891"],
    },
    "rounding": {
        F(1, 200): ["0.50", "75%", "1e-2", "tensor(0.33)"],
        F(1, 20): ["2.0"],
        0: ["2", "1/3", "0.5/2", "1e3", "nan"],
    },
    "boolean": {
        True: ["true", "Yes", "1", "1.0", "TRUE", "是", "WAHR", "tensor(True)", "np.True_"],
        False: ["false", "NO", "0", "否", "FAUX"],
    },
    "shape": {
        (3, 2): [
            *["[3, 2]", "(3, 2)", "3x2", "3×2", "3 X 2", "3*2", "torch.Size([3, 2])", "3, 2"],
            *["（3，2）", "【3、2】", "'(3,2)'", "[3,2,]", "[3x2]"],
        ],
        (4,): ["4", "(4,)", "[4]", "(4)", "torch.Size([4])"],
        (): ["[]", "()"],
    },
    "numbers": {
        (1, F(-1, 2)): ["[1, -1/2]", "(1, -0.5)", "1, -.5", "[1, - 0.5]", "tensor([1.0, -0.5])"],
        (3,): ["3", "[3]", "(3,)"],
        (): ["[]", "()"],
    },
    "booleans": {(False, True): ["[0, 1]", "[no, yes]", "(False, True)"]},
}


@pytest.mark.parametrize("layout", ["a: {}\nz: 9", "a：{}\t# note\nz: 9", "{{a: {}, z: 9}}"])
@pytest.mark.parametrize("reader", SPELLINGS)
def test_spellings(reader, layout, answers):
    for expected, texts in SPELLINGS[reader].items():
        for text in texts:
            answer = answers(layout.format(text))
            value = getattr(answer["a"], reader)()
            assert (tuple(value) if isinstance(value, list) else value) == expected, text
            assert answer["z"].integer() == 9


@pytest.mark.parametrize(
    ("reader", "texts", "cause"),
    [
        ("number", ["abc", "inf", "nan", "1/0", "1 3/2", "1½", "2²", "0x10", "1:30"], "`a`"),
        ("number", ["[1, 2]", "{b: 1}", "1+1", "9" * 5000, "1/2/3", "1 000"], "should be one"),
        ("number", ["0,5", "1,000", "0，5"], "more than one way"),
        ("number", ["1e999999999", "1e-999999999", "1e101", "1/1e-300"], "too large or too small"),
        ("number", ["TODO", "todo", "[TODO]", "...", "TODO: a number", "???"], "not filled in yet"),
        ("number", ["", "null", "''"], "blank"),
        ("number", ["!!python/name:os.getcwd 3 4", "! 3", "*x", "- - 3", '"\\UFFFFFFFF"'], "`a`"),
        ("bound", ["nan"], "`inf` or `-inf`"),
        ("integer", ["6*22+6", "(4 + 1) × 22", "110 + 138"], "Work the arithmetic out"),
        ("integer", ["8.5"], "whole number"),
        ("boolean", ["2", "maybe"], "`true` or `false`"),
        ("shape", ["[3, -2]", "[B, 2]", "3.5x2", "[[3], [2]]", "[3,, 2]", "(3,,2)"], "`a`"),
        ("shape", ["[TODO, TODO]", "[3, TODO]"], "not filled in yet"),
        ("numbers", ["[1 - 2]", "[1 000]", "(1, 2", "{b: 1}", "- 2", "(1,,2)"], "`a"),
    ],
)
def test_refusals_give_the_line_and_key(reader, texts, cause, answers):
    for text in texts:
        answer = answers(f"z: 9\na: {text}")
        with pytest.raises(SubmissionError, match=cause) as refusal:
            getattr(answer["a"], reader)()
        assert (refusal.value.where.file, refusal.value.where.line) == ("answers.yaml", 2), text
        assert answer["z"].integer() == 9


def test_words(answers):
    allowed = ("piecewise-affine", "optimisation", "affine")
    for text in ["Piecewise Affine", "piecewise_affine", "`piecewise-affine`", "piecewise–affine."]:
        assert answers(f"a: {text}")["a"].word(*allowed) == "piecewise-affine"
    assert answers("a: OPTIMIZATION")["a"].word(*allowed) == "optimisation"
    # In alphabetical order, so that the order in a check cannot give the answer away.
    with pytest.raises(SubmissionError, match="`affine`, `optimisation`, `piecewise-affine`"):
        answers("a: [affine, optimisation]")["a"].word(*allowed)


def test_nan_is_a_measurement(answers):
    assert math.isnan(answers("a: NaN")["a"].real())


@given(st.fractions(-(10**20), 10**20, max_denominator=10**20))
def test_fractions_are_exact(answers, value):
    assert answers(f"a: {value}")["a"].number() == value


@given(st.floats(-1e99, 1e99))
def test_printed_floats_are_exact_as_typed(answers, value):
    answer = answers(f"a: {value!r}")["a"]
    assert (answer.number(), answer.real()) == (F(repr(value)), value)


@pytest.mark.parametrize(
    ("reader", "expected", "texts"),
    [
        ("integer", 9, "9个|9 个参数。|共9个|九个|nine|9 parameters|9."),
        ("integer", 17, "十七|17 params"),
        ("integer", 0, "第0维|axis 0|dim=0|零"),
        ("number", F(-1, 2), "负0.5|负二分之一|about -0.5|≈ -1/2|minus 0.5|约-0.5"),
        ("rounding", F(1, 200), "约0.54|0.54左右"),
        ("bound", -math.inf, "负无穷|负无穷大|-无穷|negative infinity|minus inf"),
        ("bound", math.inf, "无穷|正无穷大|+无穷|positive infinity"),
        ("boolean", True, "能|可以|是的|正确|会。|没错|it does|Correct"),
        ("boolean", False, "不能|不可以|不是的|不正确|不会。|不一定|错误|it does not|Not true"),
        (
            "integer",
            21,
            "10+5+5+1 = 21|4*5+1=20+1=21|n = 21|21（不变）|21 (the same)|3(-3) + 30 = 21",
        ),
        ("integer", 21, "21 (15 + 6)|still 21|21 ✓|21 - the same as before|仍然是21"),
        ("integer", 21, "21（a=1，b=1，c=0）|21(x1 = 7, x2 = 14)|21 (with 1 or 300 samples)"),
        ("shape", (3, 2), "[3，2]（B=3，n=2）"),
        ("numbers", [-5, 8], "-5 <= x <= 8|-5~8|[-5; 8]|[-5, 8] (no kink)"),
        ("shape", (3, 2), "[3, 2] (batch, features)|(3, 2) (batch, features)"),
        ("boolean", False, "No. A bump fits between samples.|false - only the corners are fixed"),
        ("number", F(-5, 3), "-1 2/3|x = -5/3|f(2) = -5/3"),
        ("numbers", [-5, 8], "[-5 8]|[-5.  8.]|-5 to 8|-5和8|[-5 and 8]|x = -5, x = 8|h = [-5, 8]"),
        ("boolean", False, "No, they can differ outside|不，不能|false (see my pair)"),
        ("boolean", False, "no, probably not|不一定，可能不同|no, they could be different"),
        ("shape", (3, 2), "3行2列|3乘2|3 rows, 2 columns"),
    ],
)
def test_values_in_words(reader, expected, texts, answers):
    for text in texts.split("|"):
        assert getattr(answers(f"a: {text}")["a"], reader)() == expected, text


@pytest.mark.parametrize(
    ("reader", "texts"),
    [
        ("bound", "9万|9k|不是9|not 9|9个或10个|非负无穷|不是无穷|负-3|--3|第1维|二分之一分之一"),
        (
            "bound",
            "x = 1 or x = 2|x = 1, x = 2|x != 3|x >= 3|3 (or 4)|2(3)|3 =|2(x)|2 (3)|2 - x|2 - 1",
        ),
        ("bound", "3 (I think, or 4)|3 (3 or 4)|3(a=1 or 4)|3（可能是4）|3, probably 4|3(x+1)"),
        ("bound", "3(y=4)|3(a=1, b=2) + 1|3(a=1, b=2, or 4)"),
        ("boolean", "no (probably yes)|否（可能是对）|yes, could be false"),
        ("shape", "[3, 2] (could be [2, 3])|[3, 2]，应该是[2, 3]吧"),
        ("numbers", "[3, 2] (not sure, maybe [2, 3])"),
        ("boolean", "true, false|yes (or no)|对，不能|Yes, it is false"),
        ("boolean", "不错|not false|不是不能|能不能|不得不|对或错|yes and no|不同|not wrong"),
    ],
)
def test_words_that_could_mean_something_else_are_refused(reader, texts, answers):
    for text in texts.split("|"):
        with pytest.raises(SubmissionError):
            getattr(answers(f"a: {text}")["a"], reader)()


def test_synonyms_are_matched_whole(answers):
    synonyms = {"affine": ["linear", "线性", "flat"], "constant": ["flat"], "other": ["curved"]}

    def read(text):
        return answers(f"a: {text}")["a"].word("affine", "constant", synonyms=synonyms)

    assert {read(text) for text in ("Linear", "it is linear.", "线性的", "an affine")} == {"affine"}
    assert {read(text) for text in ("affine (one line)", "线性，因为没有激活")} == {"affine"}
    for text in ("affine (or constant)", "linear, constant", "not (affine)"):
        with pytest.raises(SubmissionError, match="one of these words"):
            read(text)
    for text in ("non-linear", "not affine", "非线性", "不是线性的", "a-linear", "flat", "curved"):
        with pytest.raises(SubmissionError, match="one of these words"):
            read(text)
