"""One value among other words."""

import math
from fractions import Fraction as F

import pytest

from grader.errors import SubmissionError


@pytest.mark.parametrize(
    ("reader", "expected", "texts"),
    [
        ("integer", 21, "21 params in total|also 21|等于21|答：21|答案是21。|斜率为21|**21**|$21$"),
        ("integer", 21, "still 21, batch size does not matter|不变，还是21|21 -- same as before"),
        ("integer", 21, "21 // 4*5+1|21, not 16|21 because c = 0|21 at x = 2|21，因为 x=2"),
        ("integer", 21, "21 = 4*5 + 1|f(15, 6) = 21|0 + 21 -> 21|30-9=21，所以不是异或"),
        ("integer", 21, "a=1, b=1, c=0 so 15+6 = 21|s = 24, so y = 21|21 (since c = 0)"),
        ("number", F(-1, 3), r"$-\frac{1}{3}$|the slope is -1/3|approximately -1/3"),
        ("integer", 21, "the same, 21|保持21不变|y is 21|it stays 21|21 i.e. the same|42÷2"),
        ("integer", 0, "the 0th axis|第0个轴|0号轴|dimension 0"),
        ("shape", (3, 2), "3 samples x 2 features|3个样本×2个特征|[3, 2] -> rows|(3;2)"),
        ("numbers", [5, 8], "h1=5 h2=8|5 & 8|5；8|(5,8) both active"),
        ("boolean", False, "Definitely not|不是处处饱和|答：否|I think false|they don't"),
        ("rounding", F(1, 200), "the value is 0.33|0.33 at x = 2.5"),
        ("bound", math.inf, r"+oo|$\infty$"),
        ("real", 0.5, '0.5 at step = 600|50% (2 of 4)|"0.5" (a half)'),
        (
            "shape",
            (9,),
            "vector of length 9|9维向量|长度为9的向量|[9] (1-D)|[9], one for each unit",
        ),
        ("shape", (3, 2), "[batch, hidden] = [3, 2]|same as Z1, [3, 2]|3 x 2 matrix|(3,2).|[3][2]"),
        ("shape", (3, 2), r"形状为[3,2]|shape (3, 2)|(B=3, 2)|$3 \times 2$|3 (batch) x 2 (units)"),
        ("numbers", [5, 8], "x in [5, 8]|x∈[5,8]|from 5 to 8|between 5 and 8|5..8|5-8|闭区间[5,8]"),
        ("numbers", [5, 8], "{5, 8}|[5, 8] as given|[5，8]。|[5, 8]  负的被relu变成0|5, and 8|5:8"),
        ("numbers", [5, 8], "[relu(5), relu(8)] = [5, 8]|both active, [5, 8]|5 to 8, no kink here"),
        ("numbers", [5, 8], "从5到8|5和8之间|x = 5 and x = 8|[5, 8] because z = 3"),
        ("booleans", [False, True], "[未激活，激活]|[inactive, active]|[0, 1] only the second"),
        ("boolean", False, "nope|×|flase|不一定相同|No it doesn't|False: see my pair|**false**"),
        ("boolean", False, "false because x = 1|false at x = 1|不能因为样本有限"),
        ("boolean", True, "一定相同|true since f = 0|true/是"),
        (
            "boolean",
            False,
            "false/否|否 / no|false 不一定|no, actually they differ|不能，可能有凸起",
        ),
        ("number", F(-1, 3), "-0.333...|-0.33…|-0.3333……|about -0.333...|-1/3 = -0.333..."),
        ("numbers", [F(7, 6), F(3, 11), F("1.414")], "[1.1666..., 0.2727..., 1.414...]"),
        ("integer", 0, "first axis (0)|The first dimension (0)|第 0 维（行）|第一个轴（0）"),
        ("numbers", [5, 8], "[5, 8]^T|(5, 8)ᵀ|h = [5, 8]^T|x=5 or x=8|x = 5 或 x = 8"),
        ("numbers", [F(1, 2), F(1, 3)], "[1/2 1/3]|1/2 1/3"),
        ("numbers", [F(3, 2)], "[1 1/2]"),
        ("numbers", [5, 8], "各点权重为 [5, 8]|断点分别是5和8|the breakpoints are [5, 8]"),
        ("boolean", False, "No! My pair is a counterexample.|不能！样本有限|false!!"),
        ("integer", 21, "21! The batch adds nothing|21（Y 的方差）|21（B 不影响）"),
        ("integer", 21, "21（7+14）|21(4×5 + 1)|21(30-9)|21 (=21)|21 (= 4*5+1)|21 (x=2)"),
        ("number", F(2, 3), "2/3 (=0.67)|2/3 (= 0.66)|2/3 (a = 4/6)|2/3 (≈1)"),
        ("shape", (3, 2), "<3, 2>|⟨3，2⟩|2D, [3, 2]|2-D tensor, (3, 2)"),
        ("shape", (9,), "1D, [9]|1-D [9]|一维，[9]|<9>"),
        ("numbers", [5, -8], "<5, -8>"),
    ],
)
def test_the_answer_is_found(reader, expected, texts, answers):
    for text in texts.split("|"):
        assert getattr(answers(f"a: {text}")["a"], reader)() == expected, text


@pytest.mark.parametrize(
    ("reader", "texts"),
    [
        ("bound", "21, maybe 22|21, times 300|21 for each sample|less than 21|21 million|2a|2 x"),
        (
            "bound",
            "21, still 22|it is not 21|答案不是21|不是：21|2, 2|1: 1|3 -> 4 -> 5|4*5 = x + 1",
        ),
        ("bound", "第1个轴|21，再乘以300|the answer|a=1, b=x|half of 42|21 = 22 or 23|so"),
        ("shape", "batch, 49|49, batch size|[3, 2] transposed|[3, 2] or [2, 3]|[3, 2].T|a vector"),
        ("shape", "3→49→9|[3, 2] [2, 3]|not [3, 2]|(batch)"),
        (
            "numbers",
            "[5, 8] or [1, 2]|[5, 8] and [1, 2]|5, eihgt|[5, 8] * 2|outside [5, 8]|1, 2, x3",
        ),
        ("numbers", "1, 2, seed 3|[5, eihgt]|all zeros"),
        ("boolean", "no idea|yes it is false|true: no|not sure, x = 1|maybe at x = 1"),
        ("boolean", "false/是|true/false|n/a|不相同|no, maybe yes|不能，也可能能|no (or yes?)"),
        ("boolean", "false, or maybe not|no, actually yes|no (yes?)|0 (maybe 1)|否，或许是"),
        ("bound", "21 (maybe 22)|21（也可能是22）|21 (Or 22)|21 (actually 22)|21 - maybe|3(万)"),
        ("bound", "first axis (1)|second axis (0)|first axis (0) or 1|1, 2...|x=5 or x=8"),
        ("bound", "3(e 的平方)|3（e的3次方）|3 (e squared)|2(3+4)|17(7+11)|<3|2D"),
        ("boolean", "No! Yes|true != false|yes! or maybe no"),
        ("numbers", "权重不是 [5, 8]|权重至少为 [5, 8]"),
        ("shape", "[3, 2]^T|[3, 2] (maybe transposed)"),
        ("numbers", "5 or 8|h=5 or h=8|x=1, x=5 or x=8|[1 1/2 2]|[5, 8]^2|[5, 8] (or reversed)"),
    ],
)
def test_words_that_may_change_the_answer_are_not_dropped(reader, texts, answers):
    for text in texts.split("|"):
        with pytest.raises(SubmissionError):
            getattr(answers(f"a: {text}")["a"], reader)()


def test_a_remark_that_gives_the_key_another_value_is_refused(answers):
    for text in ("17 (=18)", "17 (y=18)", "17（y = 18）", "0.50 (=0.6)"):
        with pytest.raises(SubmissionError, match="two different values"):
            answers(f"at:\n  y: {text}")["at"]["y"].number()
    assert answers("x: 17 (y=18)")["x"].number() == 17


def test_sameness_answers_a_question_about_sameness(answers):
    for text, meant in {"不相同": False, "not the same": False, "相同": True, "no": False}.items():
        assert answers(f"a: {text}")["a"].boolean(asks_if_same=True) is meant


def test_a_transposed_list_of_points_is_not_read_as_typed(answers):
    with pytest.raises(SubmissionError):
        [point.numbers() for point in answers("a: [[1, 2], [3, 4]]^T")["a"].entries()]


def test_a_list_among_unknown_words_is_not_counted_as_one_entry(answers):
    with pytest.raises(SubmissionError, match="should be a list"):
        answers("a: my guess [1, 1, 1]")["a"].entries()


def test_one_value_for_every_entry(answers):
    for text in ("all zeros", "All 0.", "全是0", "都是零", "[0] * 4", "0, 0, 0, 0"):
        assert answers(f"a: {text}")["a"].numbers(4) == [0] * 4, text


def test_a_word_in_both_languages(answers):
    answer = answers("a: affine 仿射\nb: affine 有界")
    synonyms = {"affine": ["仿射"], "bounded": ["有界"]}
    assert answer["a"].word(*synonyms, synonyms=synonyms) == "affine"
    with pytest.raises(SubmissionError):
        answer["b"].word(*synonyms, synonyms=synonyms)
