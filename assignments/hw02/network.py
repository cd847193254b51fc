"""The network that a student chose for this assignment."""

from common.line_network import LineNetwork
from common.own_example import read_two_units
from common.words import SYNONYMS
from grader.checks import Answer, Numbers

EXAMPLE = LineNetwork.of(w1=[2, 1], b1=[-2, 3], w2=[1, -3], b2=4)
ACTIVATIONS = ("none", "relu", "tanh")
KINDS = ("affine", "piecewise-affine", "smooth-bounded")


def read_kind(answer: Answer) -> str:
    return answer.word(*KINDS, synonyms=SYNONYMS)


def own_network(answers: Answer, variant: Numbers) -> LineNetwork:
    return read_two_units(answers["network"], EXAMPLE, variant)
