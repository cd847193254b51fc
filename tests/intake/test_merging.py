"""What an upload replaces and what it keeps, with the bundled course's own samples."""

import json

import pytest

from grader.authoring.starter import starter_files
from grader.course import Course, load_course
from grader.intake import Submission, read_submission
from grader.intake.main_file import choice_notes, main_file
from grader.intake.merging import NoWorkError, merge
from grader.intake.writeup import expected_writeup, find_writeup
from grader.samples import samples_of

COURSE = load_course()
HW05 = COURSE.assignment("hw05")
STARTER = HW05.starter("zh")


def reference(assignment_id):
    return dict(read_submission(COURSE.assignment(assignment_id).reference).files)


CODE = b"import layers\ndef build_model(hidden, seed): ...\ndef train(model, steps): ...\n"
FIXED = CODE + b"# fixed\n"
TABLE = reference("hw05")["runs.csv"]
BEFORE = {
    "solution.py": CODE,
    "layers.py": b"from net import tanh\n",
    "net/tanh.py": b"SCALE = 1\n",
    "runs.csv": TABLE,
    "writeup.md": b"Two units often fail. ![](figures/loss.png)",
    "figures/loss.png": b"picture",
}
HELPERS = ["layers.py", "net/tanh.py"]
WRITEUP = ["figures/loss.png", "writeup.md"]


def notebook(code, *texts):
    cells = [{"cell_type": "code", "source": code.decode(), "metadata": {}, "outputs": []}]
    cells += [{"cell_type": "markdown", "source": text, "metadata": {}} for text in texts]
    return json.dumps({"nbformat": 4, "cells": cells}).encode()


def merged(upload, before=BEFORE, assignment=HW05):
    upload = Submission(upload)
    first = merge(assignment, upload, Submission(before) if before else None)
    assert merge(assignment, upload, first.submission).submission.hash == first.submission.hash
    return first


@pytest.mark.parametrize(
    ("upload", "removed"),
    [
        ({"solution.py": FIXED}, []),
        ({"solution.py": b"import layers\ndef train(model, steps:\n"}, []),
        ({"solution.py": FIXED.replace(b"import layers", b"")}, HELPERS),
        ({"solution (1).py": FIXED}, ["solution.py"]),
        ({"xor.py": FIXED}, ["solution.py"]),
        ({"Untitled.ipynb": notebook(FIXED)}, ["solution.py"]),
        ({"layers.py": b"from net import tanh\ndef train(model, steps): ...\n"}, []),
        ({"runs.csv": TABLE + b"\n"}, []),
        ({"results.csv": TABLE + b"\n"}, ["runs.csv"]),
        ({"writeup.md": b"Corrected. ![](figures/loss.png)"}, []),
        ({"writeup.md": b"No picture."}, ["figures/loss.png"]),
        ({"实验报告.md": "见 loss.png".encode()}, ["writeup.md"]),
        ({"hw05.pdf": b"%PDF"}, WRITEUP),
        ({"mine.docx": b"PK"}, WRITEUP),
        ({"thoughts.txt": b"Two units often fail."}, WRITEUP),
        ({"IMG_0001.jpg": b"photo"}, []),
        ({"solution.py": FIXED, "log.txt": b"loss 0.7", "handout.md": b"# hw05"}, []),
    ],
)
def test_an_upload_replaces_only_its_parts(upload, removed):
    result = merged(upload)
    kept = {name: data for name, data in BEFORE.items() if name not in [*removed, *upload]}
    assert result.submission.files == kept | upload
    assert (result.contents.kept, sorted(result.contents.removed)) == (sorted(kept), removed)


@pytest.mark.parametrize("name", ["net/tanh.py", "figures/loss.png"])
def test_a_file_without_its_folder_goes_back_into_it(name):
    assert merged({name.split("/")[1]: b"new"}).submission.files == BEFORE | {name: b"new"}


def test_what_was_forgotten_can_be_added():
    before = {"solution.py": CODE, "writeup.md": b"See report.pdf."}
    for forgotten in ({"layers.py": b"x = 1"}, {"report.pdf": b"%PDF"}):
        assert merged(forgotten, before).submission.files == before | forgotten


def test_photos_of_a_writeup_outlast_new_code():
    before = {"solution.py": CODE, "page1.jpg": b"photo"}
    assert merged({"solution.py": FIXED}, before).contents.kept == ["page1.jpg"]


def test_a_whole_upload_leaves_no_stray_file_behind():
    assert merged(BEFORE, BEFORE | {"old.txt": b"x", "old.png": b"x"}).submission.files == BEFORE


def test_an_untouched_starter_replaces_no_work():
    resaved = {name: data.replace(b"\n", b"\r\n") for name, data in STARTER.items()}
    result = merged(resaved | {"solution.py": FIXED})
    assert result.submission.files == BEFORE | {"solution.py": FIXED}
    assert sorted(result.contents.unread) == ["runs.csv", "writeup.md"]
    assert "solution.py" not in merged({"a.ipynb": notebook(FIXED)}).submission.files
    beside = merged(STARTER | {"a.ipynb": notebook(FIXED)}).submission.files
    assert (beside["solution.py"], beside["runs.csv"]) == (STARTER["solution.py"], TABLE)


@pytest.mark.parametrize(("language", "lesson"), [("en", ""), ("zh", "https://example.edu/lesson")])
def test_the_untouched_starter_as_a_notebook_is_no_work(course, language, lesson):
    for assignment in map(course.assignment, ("hw01", "hw04")):
        variants = assignment.variants
        for variant in [None, variants.numbered(1)] if variants.exist else [None]:
            files = starter_files(assignment, language, True, lesson, variant)
            with pytest.raises(NoWorkError):
                merge(assignment, Submission(files), None)
            edited = files["solution.ipynb"].replace(b"raise NotImplementedError", b"return 0", 1)
            assert merge(assignment, Submission({"solution.ipynb": edited}), None).contents.taken


def test_a_file_that_was_not_read_leaves_the_earlier_one_in_use():
    upload = Submission({"runs.csv": TABLE}, unread={"solution.py": "too large"})
    result = merge(HW05, upload, Submission(BEFORE))
    assert (result.submission.files, result.submission.unread) == (BEFORE, {})
    assert result.contents.unread == upload.unread


@pytest.mark.parametrize(
    "upload",
    [
        STARTER,
        {"handout.md": HW05.handout("en").read_bytes()},
        {"solution.py": b"print('hello')"},
        {"Untitled.ipynb": notebook(b"")},
        {"answers.yaml": b"total: 17"},
    ],
)
def test_an_upload_with_no_part_is_refused(upload):
    with pytest.raises(NoWorkError):
        merged(upload)


@pytest.mark.parametrize("assignment", COURSE.assignments(), ids=lambda each: each.id)
def test_every_sample_is_taken_whole_and_only_by_its_own_assignment(assignment):
    before = Submission(reference(assignment.id))
    for sample in samples_of(assignment):
        if sample.path.is_relative_to(COURSE.reference):  # not the starter
            work = sample.submission()
            assert merge(assignment, work, before).contents.taken == list(work.files)
    for other in set(COURSE.ids) - {assignment.id}:
        with pytest.raises(NoWorkError, match=f"looks like work for {other}"):
            merged(reference(other), None, assignment)


def test_one_file_of_another_assignment_is_left_out():
    result = merged(
        {
            "solution.py": FIXED,
            "writeup.md": HW05.course.assignment("hw04").starter("en")["writeup.md"],
        }
    )
    assert result.submission.files == BEFORE | {"solution.py": FIXED}
    assert "hw04" in str(result.contents.unread["writeup.md"])


def test_listed_modules_and_checkpoints_are_parts(tmp_path):
    for folder in ("assignments", "rubrics"):
        (tmp_path / folder).mkdir()
    (tmp_path / "assignments/course.yaml").write_text("title: Models")
    (tmp_path / "rubrics/lm.yaml").write_text(
        "{title: LM, points: 1, files: [lm/*.py, '*.pt'], items: [{id: a, title: A, points: 1}]}"
    )
    lm = Course(tmp_path).assignment("lm")
    before = {"lm/model.py": b"A = 1", "lm/optim.py": b"B = 1", "epoch1.pt": b"weights"}
    for upload in ({"lm/model.py": b"A = 2"}, {"lm/new.py": b"C = 1"}, {"epoch1.pt": b"better"}):
        assert merged(upload, before, lm).submission.files == before | upload
    assert merged({"epoch2.pt": b"better"}, before, lm).contents.removed == ["epoch1.pt"]
    with pytest.raises(NoWorkError, match=r"lm/\*.py"):
        merged({"notes.py": b"x = 1"}, before, lm)


def test_kept_files_count_towards_the_limits():
    before = BEFORE | {f"{number}.bin": b"x" for number in range(990)}
    with pytest.raises(NoWorkError, match="over 1000 files"):
        merged({f"{number}.jpg": b"x" for number in range(10)}, before)


PROSE = "With two units, train often ends in a local minimum."


def writeup_of(submission):
    return find_writeup(submission, expected_writeup(HW05, "writeup.md"))


@pytest.mark.parametrize("script", [{"solution.py": FIXED}, {"xor.py": b"def train(model:\n"}])
def test_a_script_replaces_a_notebooks_code_and_leaves_its_text(script):
    before = {"solution.ipynb": notebook(CODE, PROSE), "runs.csv": TABLE}
    work = merged(script | {"runs.csv": TABLE}, before).submission
    assert writeup_of(work).hash == writeup_of(Submission(before)).hash
    assert [main_file(work, HW05.graded_names)] == list(script)
    assert not any("ipynb" in str(note.message) for note in choice_notes(work, *script))
    assert "solution.ipynb" not in merged({"writeup.md": b"New."}, work.files).submission.files


def test_a_notebook_that_the_new_code_only_mentions_is_no_rival():
    exported = {"untitled0.py": b'"""Untitled0.ipynb, exported by Colab."""\n' + FIXED}
    assert merged(exported, {"Untitled0.ipynb": notebook(CODE)}).submission.files == exported


def test_a_notebook_of_text_is_a_writeup_and_replaces_no_code():
    report = {"thoughts.ipynb": notebook(b"", PROSE)}
    assert merged(report, {"solution.py": CODE}).submission.files == report | {"solution.py": CODE}
    with pytest.raises(NoWorkError, match="none of the names"):
        merged({"plots.ipynb": notebook(b"import matplotlib", PROSE)})
