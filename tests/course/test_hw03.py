import pytest

NETWORK = "{w1: [1, -2], b1: [1, 1], w2: [1, 1], b2: 2}"


def losses(result):
    return {item.id: item.status for item in result.items if item.status != "passed"}


def mistakes(result):
    return {mistake for item in result.items for mistake in item.mistakes}


@pytest.mark.parametrize(
    "network",
    [
        "{w1: [-1, 2], b1: [3, 2], w2: [-2, 1], b2: 1}",  # the handout's, reordered
        "{w1: [1, -2], b1: [1, -2], w2: [1, 1], b2: 2}",
        "{w1: [1, 0], b1: [1, 1], w2: [1, 1], b2: 2}",
        "{w1: [1], b1: [1], w2: [1], b2: 2}",
        "{w1: [1e-300, 1], b1: [1e100, 1], w2: [1, 1], b2: 2}",
    ],
)
def test_a_network_that_does_not_count_blocks_only_the_hand_work(graded, network):
    result = graded("hw03", edits=[("answers.yaml", NETWORK, network)])
    assert losses(result) == {"breakpoints": "failed", "pieces": "blocked", "boundaries": "blocked"}
    assert result.score == 50


def test_one_wrong_breakpoint_costs_nothing_further(graded):
    edits = [
        ("answers.yaml", "left: 7/2, right: 7/2", "left: 2, right: 5"),
        ("answers.yaml", "1/2", "2"),
    ]
    result = graded("hw03", edits=edits)
    assert (result.score, mistakes(result)) == (92.5, set())


def test_flags_of_all_zeros_do_not_excuse_flat_pieces(graded):
    edits = [
        ("answers.yaml", old, "[0, 0], slope: 0, intercept: 2")
        for old in (
            "[0, 1], slope: -2, intercept: 3",
            "[1, 1], slope: -1, intercept: 4",
            "[1, 0], slope: 1, intercept: 3",
        )
    ]
    assert graded("hw03", edits=edits).score == 75


@pytest.mark.parametrize(
    ("old", "new", "lost", "named"),
    [
        ("(lo + hi) / 2", "lo + 0.01", "enumerate", set()),
        ("min(hi, 0) - 1", "-1000", "enumerate", set()),
        ("b > 0", "b >= 0", "edge-cases", set()),
        (
            "-b / w for w, b, v in units if w != 0",
            "-b / (w or 1e-9) for w, b, v in units",
            "edge-cases",
            {"zero-weight-division"},
        ),
    ],
)
def test_shortcuts_are_caught(graded, old, new, lost, named):
    result = graded("hw03", edits=[("solution.py", old, new)])
    assert (losses(result), mistakes(result)) == ({lost: "failed"}, named)


@pytest.mark.parametrize(
    "value",
    [
        "None",
        "[]",
        "[{}] * 50_000",
        "[dict.fromkeys(['lo', 'hi', 'active', 'slope', 'intercept'], float('nan'))] * 3",
        "[dict(lo=10**400, hi=pieces, active='01', slope=1e308, intercept=[])] * 3",
    ],
)
def test_nonsense_fails_without_a_diagnosis(graded, value):
    result = graded("hw03", files={"solution.py": f"def pieces(net):\n    return {value}\n"})
    assert losses(result) == {"enumerate": "failed", "edge-cases": "blocked"}
    assert (result.score, mistakes(result)) == (50, set())


def test_torch_is_not_imported(graded):
    edits = [("solution.py", "    units =", "    assert 'torch' not in sys.modules\n    units =")]
    assert (
        graded("hw03", edits=[("solution.py", "import math", "import math, sys"), *edits]).score
        == 100
    )
