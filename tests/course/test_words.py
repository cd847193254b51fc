"""The course's synonyms, which the assignments share."""

import pytest

from common.words import SYNONYMS
from grader.intake.values import word


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("piecewise linear", "piecewise-affine"),
        ("a piece-wise linear function", "piecewise-affine"),
        ("线性函数", "affine"),
        ("Smooth and bounded", "smooth-bounded"),
        ("光滑、有界", "smooth-bounded"),
        ("piecewise (linear)", "piecewise-affine"),
        ("优化失败", "optimisation"),
        ("an optimization problem", "optimisation"),
        ("表达能力不足", "capacity"),
        ("全零", "zeros"),
        ("全0初始化", "zeros"),
        ("大权重", "large"),
        ("深网络", "deep"),
        ("mean val_loss", "mean"),
    ],
)
def test_what_a_learner_would_type(typed, meant):
    assert word(typed, SYNONYMS, SYNONYMS) == meant


def test_no_phrase_fits_two_words_and_no_negation_fits_any():
    for meant, phrases in SYNONYMS.items():
        for phrase in phrases[::7]:
            assert word(phrase, SYNONYMS, SYNONYMS) == meant, phrase
            for negation in ("not {}", "non-{}", "no {}", "非{}", "不是{}", "{}没问题"):
                assert word(negation.format(phrase), [meant], SYNONYMS) is None
