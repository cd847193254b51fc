import json
import random
import re
import subprocess
import sys
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pygments.lexers.python import PythonLexer

from grader.course import load_course
from grader.insights.code import as_text, code_lines
from grader.insights.fingerprints import _tokens, all_hashes, fingerprints, matching_lines
from grader.insights.similarity import BEYOND_CHANCE, LEAST_SHARE, find_matches
from grader.intake import Submission

NOTHING = np.array([], np.uint32)

HW05 = load_course().assignment("hw05")


def original(seed, lines=12):
    """Code that nobody else wrote."""
    draw = random.Random(seed)

    def term():
        shape = draw.choice(["v{}", "v{}[{}]", "f(v{}, {})", "(v{} - {})", "abs(v{})"])
        return shape.format(draw.randrange(9), draw.randrange(99))

    def line():
        return "".join(term() + draw.choice([" + ", " * ", " / "]) for _ in range(4)) + "1"

    return "".join(f"v{n} = {line()}\n" for n in range(lines))


def disguised(code):
    return re.sub(r"v(\d+)", r"value_\1", code).replace(" + ", "+").replace("\n", "  # mine\n\n")


def found(codes, given=""):
    matches, count = find_matches(enumerate(map(fingerprints, codes)), np.unique(all_hashes(given)))
    assert count == len(matches)
    return [sorted(match.left + match.right) for match in matches]


def test_a_disguised_copy_is_found_though_more_was_added():
    codes = [original(seed) for seed in range(20)]
    codes[9] = original("more") + disguised(codes[4])
    assert found(codes) == [[4, 9]]


def test_a_notebook_matches_the_script_that_it_was_copied_from():
    lines = disguised(original(1)).splitlines(keepends=True)
    cells = [{"cell_type": "code", "source": part} for part in (lines[:10], lines[10:])]
    cells.insert(1, {"cell_type": "markdown", "source": "My own words."})
    notebook = Submission({"work.ipynb": json.dumps({"nbformat": 4, "cells": cells}).encode()})
    assert found([original(0), original(1), as_text(code_lines(notebook, HW05))]) == [[1, 2]]


def test_the_starter_is_discounted():
    starter = original("starter", 40)
    codes = [starter + original(seed, 2) for seed in range(2)] + [original(n) for n in range(5, 25)]
    assert found(codes) == [[0, 1]]
    assert found(codes, given=starter) == []


def test_what_much_of_the_class_wrote_is_discounted():
    lecture = original("lecture", 40)
    assert found([lecture + original(seed, 2) for seed in range(30)]) == []
    assert found([lecture] * 20 + [original(seed) for seed in range(10)]) == []


def test_strangers_may_write_a_short_function_alike_but_a_short_copy_is_found():
    others = [original(seed) for seed in range(40)]
    idiom, another, usual = original("idiom", 4), original("another", 4), original("usual", 4)
    others += [usual + original(seed, 4) for seed in range(50, 70)]
    assert found([idiom + usual, idiom + another, *others]) == []
    assert found([idiom + usual, disguised(idiom + usual), *others]) == [[0, 1]]
    assert found([idiom + usual, idiom + usual, idiom + another, *others]) == []


def test_many_copies_of_one_file_are_one_finding():
    codes = [original("shared")] * 40 + [original(seed, 4) for seed in range(160)]
    assert found(codes) == [list(range(40))]


def test_short_empty_and_broken_code_match_nothing():
    assert found(["", "", "x = 1\n", "x = 1\n", 'def f(:\n """\n', original(0)]) == []
    assert found([]) == []


def test_the_marked_lines_are_the_copied_ones():
    before = '# a long comment\nclass SomethingLong:\n    """Words,\n    and more."""\n'
    code = before + original(0, 3) + original(1, 6) + original(2, 3)
    marked = matching_lines(code, all_hashes(original(1, 6)).tolist())
    assert marked == set(range(7, 13))


def test_fingerprints_are_the_same_in_another_process_and_load_no_pyplot():
    script = (
        "import sys; from grader.insights.fingerprints import fingerprints\n"
        "print(fingerprints(sys.argv[1]).tolist(), 'matplotlib' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, original(0)], encoding="utf-8")
    assert printed.strip() == f"{fingerprints(original(0)).tolist()} False"


@given(st.lists(st.tuples(st.integers(0, 150), st.integers(1, 190)), max_size=3, unique=True))
def test_the_index_finds_what_comparing_every_pair_does(spans):
    sets = [set(range(start, start + size)) for start, size in spans]
    expected = {
        (left, right)
        for (left, a), (right, b) in combinations(enumerate(sets), 2)
        if len(a & b) >= BEYOND_CHANCE and len(a & b) / min(len(a), len(b)) >= LEAST_SHARE
    }
    matches, _count = find_matches(enumerate(np.array(sorted(s), np.uint32) for s in sets), NOTHING)
    long = [match for match in matches if len(match.shared) >= BEYOND_CHANCE]
    assert {(*match.left, *match.right) for match in long} == expected


@given(st.lists(st.sampled_from(['"""', "'", "f'{", "\\", "\r", "\n", "#", "class ", "名", "x+1"])))
def test_any_text_can_be_fingerprinted_and_marked(pieces):
    lines = code_lines(Submission({"solution.py": ("".join(pieces) + original(0)).encode()}), HW05)
    marked = matching_lines(as_text(lines), fingerprints(as_text(lines)).tolist())
    assert marked <= set(range(len(lines)))


def test_the_lexers_shortcuts_change_no_token(monkeypatch):
    programs = [path.read_text("utf-8") for path in HW05.reference.parent.glob("*/*.py")]
    assert programs
    quick = list(map(_tokens.__wrapped__, programs))
    monkeypatch.setattr("grader.insights.fingerprints._Lexer", PythonLexer)
    for tokens, code in zip(quick, programs, strict=True):
        assert "".join(t for _n, t in tokens) == "".join(t for _n, t in _tokens.__wrapped__(code))
