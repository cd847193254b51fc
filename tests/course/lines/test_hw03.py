import pytest

from grader.disclosure import Audience
from grader.grading import Grader
from grader.intake import submission_from_files
from grader.reports import write_outputs
from grader.reports.outline import first_fix

NETWORK = "{w1: [1, -2], b1: [1, 1], w2: [1, 1], b2: 2}"


@pytest.mark.parametrize(
    "network",
    [
        "{w1: [-1, 2], b1: [3, 2], w2: [-2, 1], b2: 1}",  # the handout's, reordered
        "{w1: [2, -1], b1: [0, 4], w2: [3, -6], b2: 9}",  # shifted, with its output scaled
        "{w1: [4, -2], b1: [2, 3], w2: [1, -2], b2: 1}",  # with its input scaled
        "{w1: [1, 1], b1: [0, -1], w2: [0, 0], b2: 0}",
        "{w1: [1, -2], b1: [1, 1], w2: [1, 0], b2: 2}",
        "{w1: [1, -2], b1: [1, -2], w2: [1, 1], b2: 2}",
        "{w1: [1, 0], b1: [1, 1], w2: [1, 1], b2: 2}",
        "{w1: [1], b1: [1], w2: [1], b2: 2}",
        "{w1: [1e-300, 1], b1: [1e100, 1], w2: [1, 1], b2: 2}",
    ],
)
def test_a_network_that_does_not_count_blocks_only_the_hand_work(graded, network):
    result = graded("hw03", edits=[("answers.yaml", NETWORK, network)])
    assert [item.status for item in result.items[:3]] == ["failed", "blocked", "blocked"]
    assert result.score == 50


def test_one_wrong_breakpoint_costs_nothing_further(graded, losses):
    edits = [
        ("answers.yaml", "left: 7/2, right: 7/2", "left: 2, right: 5"),
        ("answers.yaml", "1/2", "2"),
    ]
    result = graded("hw03", edits=edits)
    assert (result.score, losses(result)) == (92.5, {"breakpoints": []})


def test_a_piece_that_spans_a_true_breakpoint_may_repeat_its_neighbour(graded, losses):
    edits = [
        ("answers.yaml", "1/2", "2"),
        ("answers.yaml", "[1, 1], slope: -1, intercept: 4", "[1, 0], slope: 1, intercept: 3"),
        ("answers.yaml", "left: 5, right: 5", "left: 5, right: 2"),
        ("answers.yaml", "left: 7/2, right: 7/2", "left: 5, right: 5"),
    ]
    result = graded("hw03", edits=edits)
    assert (result.score, losses(result)) == (92.5, {"breakpoints": []})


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
        ("(lo + hi) / 2", "lo + 0.01", "enumerate", []),
        ("min(hi, 0) - 1", "-1000", "enumerate", []),
        ("{-b / w for", "{round(-b / w, 4) for", "enumerate", []),
        ("b > 0", "b >= 0", "edge-cases", []),
        (
            "-b / w for w, b, v in units if w != 0",
            "-b / (w or 1e-9) for w, b, v in units",
            "edge-cases",
            ["zero-weight-division"],
        ),
    ],
)
def test_shortcuts_are_caught(graded, losses, old, new, lost, named):
    result = graded("hw03", edits=[("solution.py", old, new)])
    assert losses(result) == {lost: named}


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
def test_nonsense_fails_without_a_diagnosis(graded, losses, value):
    result = graded("hw03", files={"solution.py": f"def pieces(net):\n    return {value}\n"})
    assert losses(result) == {"enumerate": [], "edge-cases": []}
    assert result.score == 50


def test_torch_is_not_imported(course, checkout):
    code = (checkout / "reference/hw03/solution.py").read_bytes()
    code = code.replace(b"def pieces(", b"def _pieces(")
    code += b"import sys\npieces = None if 'torch' in sys.modules else _pieces\n"
    with Grader(course) as grader:  # the shared one has loaded torch for other assignments
        assert grader.grade("hw03", submission_from_files({"solution.py": code})).score == 50


BY_HAND = """
network: {w1: [1, -2], b1: [-1, 6], w2: [3, 1], b2: 2}
breakpoints: [1, 3]
pieces:
  - {lo: -inf, hi: 1, active: [0, 1], slope: -2, intercept: 8}
  - {lo: 1, hi: 3, active: %s, slope: %s, intercept: %s}
  - {lo: 3, hi: inf, active: [1, 0], slope: 3, intercept: -1}
boundaries: [{x: 1, left: 6, right: %s}, {x: 3, left: %s, right: 8}]
"""


def test_a_jump_that_follows_from_a_slip_keeps_its_points_with_a_note(graded, losses, notes):
    result = graded("hw03", files={"answers.yaml": BY_HAND % ([1, 1], 1, 50, 51, 53)})
    assert losses(result) == {"pieces": []}
    assert "do not meet at `x = 1`" in notes(result, "boundaries")
    assert "follows from your `pieces[1]`" in notes(result, "boundaries")


def test_a_line_that_follows_from_wrong_flags_gets_a_note(graded, notes):
    result = graded("hw03", files={"answers.yaml": BY_HAND % ([0, 0], 0, 2, 6, 8)})
    assert "follows from your `pieces[1].active`" in notes(result, "pieces")
    assert notes(result, "boundaries") == ""


def test_ends_that_follow_from_a_wrong_breakpoint_get_a_note(graded, notes):
    edits = [("left: 7/2, right: 7/2", "left: 2, right: 5"), ("1/2", "2")]
    result = graded("hw03", edits=[("answers.yaml", *edit) for edit in edits])
    assert all("your `breakpoints`" in notes(result, item) for item in ("pieces", "boundaries"))


def test_rounded_right_work_gets_no_note(graded, notes):
    result = graded("hw03", files={"answers.yaml": BY_HAND % ([1, 1], 1.004, 5.02, 6.05, 8.07)})
    assert (result.score, notes(result, "pieces"), notes(result, "boundaries")) == (100, "", "")


def test_working_about_another_network_is_no_slip(graded):
    answers = BY_HAND % ([1, 1], 1, 5, 6, 8)
    copied = answers.replace("[1, -2], b1: [-1, 6]", "[4, -5], b1: [8, 35]")
    assert graded("hw03", files={"answers.yaml": copied}).score == 50


def test_the_diagram_is_kept_for_staff_and_moves_no_point(graded, checkout):
    picture = (checkout / "reference/hw02/sketches.png").read_bytes()
    assert submission_from_files({"diagram.png": picture}).files == {"diagram.png": picture}
    for files, diagram in (({}, []), ({"diagram.png": picture}, ["pending"])):
        result = graded("hw03", files=files)
        assert (result.score, result.pending) == (100, 0)
        assert [item.status for item in result.items] == ["passed"] * 5 + diagram


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("int(w * x + b < 0)", "`1`, but should be `0`"),
        ("w * x + b < 0", "`True`, but should be `False`"),
    ],
)
def test_a_wrong_flag_is_corrected_in_the_students_own_style(graded, flag, said):
    result = graded("hw03", edits=[("solution.py", "w * x + b > 0", flag)])
    assert said in str(result.item("enumerate").message)


def test_the_message_and_the_hint_are_about_the_same_column(graded):
    # The first piece has only its intercept wrong, and later ones their slope too.
    edits = [("v * w for", "v * w * len(on) for"), ("v * b for", "b for")]
    finding = first_fix(graded("hw03", edits=[("solution.py", *edit) for edit in edits])).finding
    assert "['slope']" in str(finding.message)
    assert "The slope is" in str(finding.hint)


def test_one_intercept_is_too_little_to_blame_the_output_bias(graded, losses):
    result = graded("hw03", files={"answers.yaml": BY_HAND % ([1, 1], 1, 3, 6, 8)})
    assert losses(result) == {"pieces": []}


def test_a_missing_middle_piece_is_not_a_missing_breakpoint(graded, losses):
    result = graded("hw03", edits=[("answers.yaml", "  - {lo: -1,", "#")])
    assert losses(result) == {"pieces": []}


def test_a_late_piece_that_is_wrong_is_shown(graded):
    result = graded("hw03", edits=[("solution.py", "(lo + hi) / 2", "lo + 0.01")])
    example = first_fix(result).finding.example
    assert example.found.startswith("[…, {")
    assert example.found.partition("}")[0] != example.expected.partition("}")[0]


def test_a_blocked_item_with_points_says_that_part_of_it_earned_them(graded, tmp_path):
    result = graded("hw03", edits=[("solution.py", "-b / w", "b / w")])
    item = result.item("edge-cases")
    assert (item.status, item.score) == ("blocked", 4)
    report = write_outputs(result, tmp_path, Audience.STUDENT, "en")
    assert "Part of this item has earned points." in report.read_text(encoding="utf-8")
