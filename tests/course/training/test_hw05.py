import numpy as np
import pytest

from grader.checks.experiments import replay
from grader.checks.networks import Layer, Mlp
from grader.figures import Line, Panels, Regions, Rule
from grader.grading import PRACTICE_KEY
from grader.samples import samples_of, written_by
from hw05 import task

CLEAR = "        optimiser.zero_grad()\n"
STEP = "        optimiser.step()\n"
HEAD = "def train(model, steps):\n"
MODEL = "    return nn.Sequential(nn.Linear(2, hidden), nn.Tanh(), nn.Linear(hidden, 1))\n"
STABLE = "lambda z, y: (z.clamp(min=0) - z * y + torch.log1p(torch.exp(-z.abs()))).mean()"
COPY = "import copy; model = copy.deepcopy(model)"
RESTART = """
        if _ == 200 and loss > 0.3:
            model.load_state_dict(build_model(2, 37).state_dict())
"""
FAILED_ROW = "2,38,0.347029,0.0005,0.9996,0.4997,0.5002,False"


def initialised(weights, biases):
    lines = [
        MODEL.replace("return", "model ="),
        "    for p in model.parameters():\n",
        f"        nn.init.normal_(p, std={weights} if p.ndim == 2 else {biases})\n",
        "    return model\n",
    ]
    return MODEL, "".join(lines)


@pytest.fixture
def edited(graded):
    def run(*changes, **options):
        return graded("hw05", edits=[("solution.py", *change) for change in changes], **options)

    return run


def figures(result):
    checks = [check for item in result.items for check in item.checks]
    return {str(figure.title): figure for check in checks for figure in check.feedback.figures}


def test_the_report_marks_the_failed_runs_among_ten(graded):
    drawn = figures(graded("hw05"))
    curves = [mark for mark in drawn["Your runs"].marks if isinstance(mark, Line)]
    assert len(curves) == 10
    assert sorted(round(c.y[-1], 2) for c in curves if c.tone == "bad") == [0.35, 0.48]
    panels = drawn["What each model predicts after training"]
    assert isinstance(panels, Panels)
    assert [type(plot.marks[0]) for plot in panels.plots] == [Regions] * 10


def test_the_report_shows_where_uncleared_gradients_leave_the_curve(graded, lost):
    result = graded("hw05", "wrong/hw05/missing-zero-grad")
    assert (result.score, lost(result)) == (60, {"training": ("failed", "missing-zero-grad")})
    marks = figures(result)["Your loss curve beside the right one"].marks
    assert [mark.x for mark in marks if isinstance(mark, Rule)] == [4]


@pytest.mark.parametrize(
    "changes",
    [
        [(CLEAR, ""), (STEP, STEP + CLEAR)],
        [("losses.append(loss.item())", "losses.append([round(loss.item(), 5)])")],
        [("nn.BCEWithLogitsLoss()", "lambda z, y: nn.BCELoss()(z.sigmoid(), y)")],
        [("SEEDS = [37, 38, 39, 40, 41]", "SEEDS = torch.arange(41, 36, -1)")],
    ],
    ids=["cleared-last", "rounded-column", "sigmoid-then-bce", "seeds-in-a-tensor"],
)
def test_other_right_code_loses_nothing(edited, lost, changes):
    assert lost(edited(*changes)) == {}


@pytest.mark.parametrize(
    "changes",
    [
        [initialised(30, 10)],
        [initialised(1e-4, 0)],
        # At a logit of exactly 0, autograd gives this loss another slope than the built-in one.
        [initialised(1, 0), ("nn.BCEWithLogitsLoss()", STABLE)],
    ],
    ids=["saturated", "tiny", "on-a-kink"],
)
def test_a_start_that_rounding_disturbs_is_not_a_fault(edited, lost, changes):
    assert lost(edited(*changes, files={"runs.csv": None})) == {"run-table": ("failed",)}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ((HEAD, HEAD + f"    {COPY}\n"), "left every weight"),
        ((STEP, "        if _ < 100:\n    " + STEP), "does not end where it should"),
        (
            (
                STEP,
                STEP + RESTART,
            ),
            "does not end where it should",
        ),
        (
            (
                HEAD,
                HEAD + f"    if steps > 50:\n        {COPY}\n",
            ),
            "left every weight",
        ),
        (("return losses", "return [x for x in losses if x > 0.02]"), "entries for 600 steps"),
        (
            ("losses.append(loss.item())", "losses.append(criterion(model(X), Y).item())"),
            "one step ahead",
        ),
        (("optim.Adam", "optim.SGD"), "The optimiser is SGD"),
        (("optim.Adam", "optim.AdamW"), "That is `AdamW`"),
        (
            (
                "torch.optim.Adam(model.parameters(), lr=0.05)",
                "model.__dict__.setdefault('o', torch.optim.Adam(model.parameters(), 0.05))",
            ),
            "make a new optimiser",
        ),
    ],
    ids=[
        "a-copy",
        "stops",
        "restarts",
        "short-runs-only",
        "cut-short",
        "late",
        "sgd",
        "adamw",
        "kept",
    ],
)
def test_other_faults_are_explained_and_not_misnamed(edited, lost, said, change, words):
    result = edited(change, files={"runs.csv": None})
    assert lost(result)["training"] == ("failed",)
    assert words in said(result)


def test_a_wrong_model_does_not_hide_a_mistake_in_training(edited, lost):
    result = edited(("Tanh", "ReLU"), ("lr=0.05", "lr=0.1"), files={"runs.csv": None})
    assert lost(result)["training"] == ("failed", "wrong-learning-rate")


def test_a_model_that_cannot_be_replayed_blocks_the_rest(edited, lost):
    result = edited(("nn.Tanh(), ", "nn.Tanh(), nn.Linear(hidden, hidden), nn.Tanh(), "))
    blocked = dict.fromkeys(("reproducible", "training", "run-table"), ("blocked",))
    assert lost(result) == {"model": ("failed",), **blocked}


def test_a_cached_model_is_not_a_new_one(edited, lost, said):
    result = edited(("def build_model", "import functools\n@functools.cache\ndef build_model"))
    assert lost(result)["reproducible"] == ("failed",)
    assert "returns layers of the first" in said(result)


def test_a_failure_passed_off_as_a_success_costs_its_row(graded, lost):
    claim = "2,38,0.001800,0.0012,0.9978,0.9973,0.0011,True"
    result = graded("hw05", edits=[("runs.csv", FAILED_ROW, claim)])
    assert (result.score, lost(result)) == (
        83.75,
        {"run-table": ("failed", "table-not-reproduced")},
    )


def test_a_made_up_table_earns_nothing(graded):
    rows = [f"{h},{seed},0.00015,0,1,1,0,true" for h in (8, 2) for seed in range(37, 42)]
    table = "\n".join(["hidden,seed,final_loss,p00,p01,p10,p11,solved", *rows])
    assert graded("hw05", files={"runs.csv": table}).score == 65


def test_a_repeated_row_is_harmless_unless_it_differs(graded, lost, said):
    assert (
        lost(graded("hw05", edits=[("runs.csv", FAILED_ROW, f"{FAILED_ROW}\n{FAILED_ROW}")])) == {}
    )
    other = FAILED_ROW.replace("0.347029", "0.4")
    result = graded("hw05", edits=[("runs.csv", FAILED_ROW, f"{FAILED_ROW}\n{other}")])
    assert "different figures for `hidden=2, seed=38`" in said(result)


def test_rows_for_other_seeds_are_not_called_dropped(edited, lost):
    assert lost(edited(("[37, 38,", "[36, 38,"))) == {"run-table": ("failed",)}


def test_right_training_with_late_losses_keeps_half(edited):
    late = ("losses.append(loss.item())", "losses.append(criterion(model(X), Y).item())")
    assert edited(late).score == 75
    assert edited(late, (CLEAR, "")).item("training").score == 0


ADAM = "    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)\n"
BACKWARD = "        loss.backward()\n"


@pytest.mark.parametrize(
    ("change", "mistake", "line"),
    [
        ((CLEAR, "    " + ADAM + CLEAR), "optimiser-recreated", "torch.optim.Adam"),
        ((BACKWARD + STEP, STEP + BACKWARD), "step-before-backward", "optimiser.step()"),
        ((STEP, CLEAR + STEP), "gradients-cleared-before-step", "zero_grad()"),
        ((STEP, ""), "never-stepped", "loss.backward()"),
    ],
)
def test_a_slip_in_the_loop_comes_first_with_its_line(edited, lost, change, mistake, line):
    result = edited(change)
    assert lost(result) == {"training": ("failed", mistake), "run-table": ("blocked",)}
    for check in result.item("training").checks:
        first = check.feedback.findings[0]
        assert (first.mistake, line in first.where.source) == (mistake, True)


def test_cross_entropy_on_one_logit_is_said_to_be_zero(edited, lost, said):
    result = edited(("BCEWithLogitsLoss", "CrossEntropyLoss"))
    assert lost(result)["training"] == ("failed", "wrong-loss")
    assert "always 0 on one logit" in said(result)
    assert "optimiser" not in said(result)


def test_a_list_that_outlives_the_call_is_named_and_keeps_its_table(edited, lost, said):
    result = edited(("    losses = []\n", ""), (HEAD, "losses = []\n" + HEAD))
    assert lost(result) == {"training": ("failed",)}
    assert "outlives the call" in said(result)


@pytest.mark.parametrize(
    "change",
    [
        (HEAD, "def fit(model, steps):\n"),
        (HEAD, HEAD + "    raise NotImplementedError\n"),
        (HEAD, HEAD + "    return [0.001] * steps\n"),
        ("lr=0.05", "lr=0.01"),
        (CLEAR, ""),
    ],
    ids=["no-train", "unwritten", "constant", "other-rate", "chaotic"],
)
def test_a_right_table_earns_nothing_beside_code_that_does_not_make_it(edited, change):
    assert edited(change).item("run-table").score == 0


def test_a_table_from_another_random_stream_is_not_blamed_on_changed_code(edited, said):
    result = edited(("manual_seed(seed)", "manual_seed(seed + 100)"))
    hint = said(result) + str(result.mistakes["table-not-reproduced"].hint)
    assert ("on the CPU" in hint, "changed" in hint, "GPU" in hint) == (True, False, False)


def test_a_wrong_solved_column_costs_a_tenth(graded):
    assert graded("hw05", edits=[("runs.csv", "False", "True")]).score == 87.5


def test_a_classmates_seeds_earn_no_table(course, grader):
    assignment = course.assignment("hw05")
    own, other = (assignment.variants.numbered(number) for number in (1, 2))
    work = samples_of(assignment, "right")[0].submission(other)
    for name, content in work.files.items():
        work.files[name] = content.replace(other.name.encode(), own.name.encode())
    assert grader.grade("hw05", work, PRACTICE_KEY).item("run-table").score == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b"model, 600", b"model, 400", "about 400 steps"),
        (b"train(model, 600)[-1]", b"sum(train(model, 600)[-200:]) / 200", "Every row is right in"),
        (b"torch.sigmoid", b"", "hold logits"),
        (b"train(model, 600)[-1]", b"sum(train(model, 600)) / 600", "means of each run's losses"),
        (b"600)[-1]", b"600)[0]", "at the start of each run"),
        (b"sigmoid(model(X))", b"sigmoid(-model(X))", "Every row is right in `final_loss`."),
        (b"train(model, 600)", b"(train(model, 600) + train(model, 600))", "`train` twice"),
        (b"sigmoid(model(X))", b"sigmoid(model(X.flip(1)))", "`p01` and `p10` are in each other's"),
        (b"sigmoid(model(X))", b"sigmoid(model(X.roll(1, 0)))", "but in another order"),
    ],
)
def test_a_table_of_other_figures_is_told_which(graded, sample_files, said, old, new, words):
    files = sample_files("hw05")
    files["solution.py"] = files["solution.py"].replace(old, new)
    result = graded("hw05", files=written_by(files, "runs.csv"))
    assert words in said(result)
    assert "GPU" not in said(result) + str(result.mistakes["table-not-reproduced"].hint)


def test_the_handout_gives_the_losses_of_its_example(checkout):
    layers = [Layer(np.zeros((2, 2)), np.zeros(2)), Layer(np.zeros((1, 2)), np.zeros(1))]
    start = Mlp(layers, "tanh").with_flat(np.array(task.EXAMPLE_WEIGHTS))
    losses = ", ".join(f"{loss:.4f}" for loss in replay(start, task.RECIPE, 8).losses)
    for handout in (checkout / "assignments/hw05").glob("handout*.md"):
        assert f"[{losses}]" in handout.read_text("utf-8")


def test_too_many_entries_are_not_blamed_on_stopping_early(edited, said):
    assert "2 for each step" in said(edited(("return losses", "return losses * 2")))


def test_a_table_of_one_width_throughout_is_told_so(graded, sample_files, said):
    files, build = sample_files("hw05"), b"model = build_model(hidden, seed)"
    files["solution.py"] = files["solution.py"].replace(build, b"model = build_model(2, seed)")
    assert "row's own width" in said(graded("hw05", files=written_by(files, "runs.csv")))


def test_a_table_from_models_that_were_trained_before_is_told_so(graded, sample_files, said):
    files, build = sample_files("hw05"), b"model = build_model(hidden, seed)"
    files["solution.py"] = files["solution.py"].replace(build, build + b"; train(model, 100)")
    assert "more or faster training" in said(graded("hw05", files=written_by(files, "runs.csv")))


def test_one_model_trained_through_all_seeds_is_not_blamed_on_a_gpu(graded, sample_files, said):
    files, build = sample_files("hw05"), b"model = build_model(hidden, seed)"
    files["solution.py"] = files["solution.py"].replace(build, b"if seed == SEEDS[0]: " + build)
    words = said(graded("hw05", files=written_by(files, "runs.csv")))
    assert ("inside the loop over the seeds" in words, "GPU" in words) == (True, False)


def test_one_edited_row_is_not_blamed_on_a_gpu(graded, said):
    result = graded("hw05", edits=[("runs.csv", "0.347029", "0.2")])
    assert ("does not reproduce" in said(result), "GPU" in said(result)) == (True, False)


def test_losses_that_their_own_probabilities_contradict_are_told_so(graded, said):
    rows = [f"{h},{s},0.002,0.012,0.985,0.991,0.014,true" for h in (2, 8) for s in range(37, 42)]
    table = "\n".join(["hidden,seed,final_loss,p00,p01,p10,p11,solved", *rows])
    words = said(graded("hw05", files={"runs.csv": table}))
    assert "not the loss of the probabilities beside it" in words
    assert ("one model" in words, "sigmoid of each" in words) == (False, False)


def test_a_second_sigmoid_in_the_table_alone_is_named(graded, sample_files, said):
    header, *lines = sample_files("hw05")["runs.csv"].decode().splitlines()
    rows = [line.split(",") for line in lines]
    for row in rows:
        row[3:7] = [f"{1 / (1 + np.exp(-float(p))):.4f}" for p in row[3:7]]
    table = "\n".join([header, *map(",".join, rows)])
    assert "the sigmoid of each probability" in said(graded("hw05", files={"runs.csv": table}))


def test_a_batch_taken_point_by_point_may_keep_its_step_outside_that_loop(edited, said):
    by_point = (
        "        for x, y in zip(X, Y):\n"
        "            optimiser.zero_grad()\n"
        "            (criterion(model(x[None]), y[None]) / 4).backward()\n"
    )
    words = said(edited(("        loss.backward()\n", by_point)))
    assert ("parts of one batch, clear once" in words, "inside the loop" in words) == (True, False)


def test_a_flat_wrong_curve_is_not_called_a_step_ahead(edited, said):
    broadcast = "lambda z, y: (nn.functional.softplus(z) - z * y.flatten()).mean()"
    words = said(edited(("nn.BCEWithLogitsLoss()", broadcast), files={"runs.csv": None}))
    assert ("with their shapes" in words, "step ahead" in words) == (True, False)


LOSS = "nn.BCEWithLogitsLoss()"
SIGN_SLIP = "lambda z, y: (nn.functional.softplus(-z) - y * z).mean()"


@pytest.mark.parametrize(
    ("change", "words", "guess"),
    [
        (
            (LOSS, SIGN_SLIP),
            "every output 2, your first loss is -0.87307. It should be 1.1269",
            "XOR",
        ),
        (("criterion(model(X)", "criterion(-model(X)"), "as if the inputs", "The labels are"),
        (("loss.item())", "0 * loss.item())"), "weights end where they should", "CrossEntropyLoss"),
        (("lr=0.05", "lr=0.05, betas=(0.5, 0.9)"), "a later one is not", "clipping"),
        (("lr=0.05", "lr=0.05, eps=0.01"), "the first update is not", "a later one"),
        (("Adam(model.", "Adam(model[2]."), "hidden weights, the hidden biases", "output bias"),
        (("range(steps)", "range(600)"), "as many for 1 step", "samples together"),
    ],
    ids=["sign-slip", "flipped-logits", "zeros", "betas", "eps", "one-layer", "fixed-steps"],
)
def test_a_fault_gets_what_was_seen_and_no_guess(edited, said, change, words, guess):
    text = said(edited(change, files={"runs.csv": None}))
    assert (words in text, guess in text) == (True, False)


def test_the_parameters_that_the_seed_misses_are_named(edited, said):
    unseeded = "    model[0].bias.data += __import__('time').time_ns() % 1000003 / 1e6\n"
    lines = MODEL.replace("return", "model =") + unseeded + "    return model\n"
    assert "They differ in `0.bias`." in said(edited((MODEL, lines), files={"runs.csv": None}))


@pytest.mark.parametrize(
    ("seed", "pair"), [("seed % 1000", "1 and 8001"), ("seed // 2", "38 and 39")]
)
def test_seeds_that_share_a_start_are_named(edited, said, seed, pair):
    result = edited(("manual_seed(seed)", f"manual_seed({seed})"), files={"runs.csv": None})
    assert f"Seeds {pair} give the same weights." in said(result)


def test_an_early_stop_is_sent_to_where_the_entries_end(edited, said):
    stop = STEP + "        if loss < 0.02:\n            break\n"
    assert "Find what ends the loop" in said(edited((STEP, stop), files={"runs.csv": None}))


def test_a_seed_of_zero_that_is_ignored_is_named(edited, said):
    result = edited(("torch.manual_seed(seed)", "seed and torch.manual_seed(seed)"))
    assert "with the seed 0, but not with 1" in said(result)


def test_clipped_gradients_are_not_the_recipe(edited, lost, said):
    clipped = "nn.utils.clip_grad_norm_(model.parameters(), 2); optimiser.step()"
    result = edited(("optimiser.step()", clipped))
    assert "training" in lost(result)
    assert "look for what limits gradients" in said(result)
