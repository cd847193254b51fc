"""Markdown as students write it."""

import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.reports.markdown import render_markdown


def words(html):
    return unescape(re.sub(r"<[^>]*>", "", html)).strip()


@pytest.mark.parametrize(
    "formula",
    [
        "$x_1$",
        "$ x_1 $",
        r"\( x_1 \)",
        r"\[ x_1 \]",
        "so\n$$\nx_1\n=\n- y\n$$\nthen",
        "\\begin{equation}x_1\\end{equation}",
        "$$\\begin{aligned} x_1 &= a \\\\[2pt] y &= b \\end{aligned}$$",
        "损失是$x_1$。",
        "It costs $5, and $x_1$ is free.",
        "| a | b |\n|-|-|\n| $P(x_1|y)$ | $|p|$ |",
    ],
)
def test_a_formula_is_drawn(formula):
    html = render_markdown(formula)
    assert "<msub><mi>x</mi><mn>1</mn></msub>" in html
    assert not re.search(r"\\|&amp;|<h1|<li", html)


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $10.",
        "5$ or 10$ each",
        "w1*h1 + w2*h2, 2*2*1, (a)*(b)*c and x**2 + y**2",
        "if a<b and c>d",
        "<!-- my answer -->",
        "<class 'torch.Tensor'>",
    ],
)
def test_prose_loses_no_character(text):
    assert words(render_markdown(text)) == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**结论：**宽度", "<strong>结论：</strong>宽度"),
        ("*one* and **two**", "<em>one</em> and <strong>two</strong>"),
        ("h<sub>1</sub><br>x", "h<sub>1</sub><br>x"),
        ("`$x$ <b>`", "<code>$x$ &lt;b&gt;</code>"),
        ("```\n$x$ **a**\n```", "<code>$x$ **a**\n</code>"),
        ("    $x$ a*b", "<code>$x$ a*b\n</code>"),
        (r"$\text{final\_loss}$", "<mtext>final_loss</mtext>"),
        (r"see \[1\]", "see [1]"),
        ("| a | b |\n|-|-|\n| `x|y` | z |", "<td><code>x|y</code></td>\n<td>z</td>"),
        ("| a | b |\n|-|-|\n| 1 | P(y|x) |", "<td>P(y|x)</td>"),
        ("   a  b  c\n0  1  2  3\n1  4  5  6", "<code>   a  b  c\n0  1  2  3\n1  4  5  6</code>"),
    ],
)
def test_it_is_shown_as_it_was_meant(text, html):
    assert html in render_markdown(text)


PIECES = [
    *[
        "$",
        "$$",
        "\\(",
        "\\)",
        "`",
        "```",
        "*",
        "**",
        "|",
        '"',
        "'",
        "<",
        ">",
        "](",
        "![",
        ")",
        "\n",
        "\ue0000\ue001",
        "&#xe003;0&#xe003;",
    ],
    "<img src=x onerror=alert(1)>",
    "<script>alert(1)</script>",
    "[x](javascript:alert(1))",
    "![x](https://example.edu/x.png)",
    '<a href="',
    '<div style="position:fixed">',
    r"$\text{<script>alert(1)</script>}$",
    r"$\href{javascript:alert(1)}{x}$",
    r"$$\frac{a$$",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10))
def test_it_can_fetch_and_run_nothing(pieces):
    html = render_markdown("".join(pieces))
    assert not re.search(r"<script|<img|<[^>]* (on\w+|src|href|style)=", html)
