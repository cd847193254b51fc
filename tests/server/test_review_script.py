"""The review page's modules that touch no element, run in a browser."""

import pytest

CRITERIA = [{"id": "a", "points": 6}, {"id": "b", "points": 4}]
BLANK = {"scores": {}, "deductions": [], "comment": ""}
PRELUDE = f"""
const load = (name) => import(`/static/review/${{name}}.js`);
const marks = await load("mark");
const {{ Draft }} = await load("draft");
const {{ Pile }} = await load("pile");
const {{ SlipDetector }} = await load("slips");
const {{ Steps }} = await load("steps");
const [criteria, blank] = [{CRITERIA}, {BLANK}];
const known = new Map([
  [1, {{ id: 1, criterion: "b", points: 3 }}],
  [2, {{ id: 2, criterion: "b", points: 2 }}],
  [3, {{ id: 3, criterion: "", points: 0 }}],
]);
const toggle = (mark, id) =>
  ({{ ...mark, ...marks.withDeductionToggled(mark, known.get(id), criteria) }});
"""


@pytest.fixture(scope="module")
def run(running_site, browser):
    page = browser.new_page()
    page.goto(f"{running_site.url}/signin")
    return lambda body: page.evaluate(f"async () => {{ {PRELUDE} {body} }}")


@pytest.mark.parametrize(
    ("ids", "total"), [([1], 7), ([1, 2], 6), ([1, 2, 1], 8), ([3], None), ([3, 2], 8)]
)
def test_deductions_come_off_full_marks_and_stop_at_zero(run, ids, total):
    assert run(f"return marks.total({ids}.reduce(toggle, blank), criteria, known)") == total


def test_full_marks_keep_only_comments_that_cost_nothing(run):
    full = run("return marks.withFullMarks([1, 3].reduce(toggle, blank), criteria, known)")
    assert full == {"scores": {"a": 6, "b": 4}, "deductions": [3]}


def test_a_typed_score_is_what_the_criterion_earns(run):
    typed = run("return marks.withTypedScore(toggle(blank, 2), criteria[1], 0.5, known)")
    assert typed == {"scores": {"a": 6, "b": 2.5}}


def test_what_is_typed_during_a_save_is_saved_too(run):
    sent = run("""
        const sent = [];
        const draft = new Draft(1, { ...blank, revision: 0 }, async (mark) => {
          sent.push([mark.comment, mark.revision]);
          draft.change({ comment: "ab" }, "box");
          return { saved: { ...mark, revision: mark.revision + 1 } };
        });
        draft.change({ comment: "a" }, "box");
        await draft.save();
        return sent;""")
    assert sent == [["a", 0], ["ab", 1]]


def test_a_run_that_was_taken_back_can_be_redone_and_leaves_earlier_steps(run):
    comments = run("""
        const draft = new Draft(1, blank);
        draft.change({ comment: "meant" });
        const takeBack = draft.checkpoint();
        for (const comment of ["x", "y"]) draft.change({ comment });
        const steps = [takeBack, () => draft.redo(), () => draft.undo(), () => draft.undo()];
        return steps.map((step) => (step(), draft.mark.comment));""")
    assert comments == ["meant", "y", "meant", ""]


@pytest.mark.parametrize(
    ("keys", "verdicts"),
    [
        ([("shortcut", 0), ("shortcut", 150), ("move", 300), ("space", 400)], "start act act pass"),
        ([("shortcut", 0), ("other", 150), ("shortcut", 900)], "start slip ignore"),
        ([("shortcut", 0), ("space", 100), ("shortcut", 2000)], "start slip ignore"),
        ([("shortcut", 0), ("space", 600), ("other", 700)], "start pass slip"),
        ([("shortcut", 0), ("move", 2000), ("other", 4000)], "start act slip"),
        ([("shortcut", 0), ("other", 3000), ("shortcut", 60_000)], "start ignore ignore"),
        ([("shortcut", 0), ("space", 3000), ("other", 3100)], "start pass ignore"),
        ([("shortcut", 1000 * at) for at in range(9)], "start" + " act" * 7 + " start"),
    ],
)
def test_prose_is_told_from_shortcuts(run, keys, verdicts):
    pairs = [list(key) for key in keys]
    judged = run(f"const d = new SlipDetector(); return {pairs}.map((key) => d.judge(...key))")
    assert judged == verdicts.split()


def test_keys_pressed_ahead_of_a_failure_are_dropped(run):
    done = run("""
        const done = [];
        const steps = new Steps({ busy() {}, fault: (error) => done.push(error.message) });
        steps.add(() => Promise.reject(new Error("failed")));
        steps.add(() => done.push("ahead"));
        await steps.addAnyway(() => done.push("anyway"));
        return done;""")
    assert done == ["failed", "anyway"]


def test_the_pile_goes_round_and_a_new_version_takes_the_old_place(run):
    assert run("""
        const pile = new Pile();
        for (const attempt of [1, 2, 3, 4]) pile.note(attempt, attempt === 2);
        pile.replace(1, 9);
        return [pile.unmarkedAfter(3), pile.unmarkedAfter(undefined)];""") == [[4, 9], [9, 3, 4]]
