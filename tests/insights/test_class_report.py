"""The class report of a graded hw01 class, in a real browser, and the demo that leads to it."""

import json
import shutil
from collections import Counter

import pytest

from grader.gradebook import Gradebook, Student
from grader.insights import render_class_report

MARKUP = "<img src=x onerror=alert(1)>"
ODD_ID = "s5 #%&'é"


@pytest.fixture(scope="module")
def out(tmp_path_factory, checkout, put_sample, grade):
    folder = tmp_path_factory.mktemp("class")
    samples = {
        **{f"right{n}": "hw01" for n in range(6)},
        **{f"bias{n}": "wrong/hw01/bias-not-counted" for n in range(4)},
        ODD_ID: "wrong/hw01/no-activation",
        "source": "right/hw01/bare-parameters",
        "copy": "right/hw01/bare-parameters",
    }
    for student, sample in samples.items():
        put_sample(sample, folder / "work" / student)
    script = folder / "work/copy/solution.py"
    code = script.read_text("utf-8").replace("\n", f"  # {MARKUP}\n").replace("hidden", "inner")
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": code}]}
    script.with_suffix(".ipynb").write_text(json.dumps(notebook), "utf-8")
    script.unlink()
    shutil.copytree(checkout / "assignments/hw01/starter", folder / "work/starter")
    (folder / "work/damaged.zip").write_bytes(b"cut short")
    out = folder / "out"
    with Gradebook(out, create=True) as book:
        for student in [*samples, "starter", "damaged"]:
            book.roster.enrol(Student(student), who="test")
        book.roster.enrol(Student("absent", MARKUP), who="test")
    done = grade("batch", folder / "work", "--assignment", "hw01", "--out", out, "--jobs", "1")
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture
def show(browser, out, grade):
    pages = []

    def open_page(width=1280, language="en", folder=out):
        assert grade("report", folder, "hw01", "--lang", language).returncode == 0
        pages.append(browser.new_page(viewport={"width": width, "height": 800}))
        pages[-1].goto((folder / "hw01-class-report.html").as_uri())
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()


def test_it_leads_with_the_commonest_mistake_and_links_to_examples(show):
    page = show()
    first, second = page.locator(".lesson").all()  # the untouched starter teaches nothing
    assert "The biases were not counted" in first.inner_text()
    assert "4 of 14 students" in first.inner_text()
    second.get_by_role("link", name=ODD_ID).click()
    assert "no activation" in page.locator(":target").inner_text()


def test_its_numbers_are_the_classs(show):
    page = show()
    counts = [int(text) for text in page.locator(".bars .number").all_inner_texts()]
    assert (counts[0], counts[-1], sum(counts)) == (8, 2, 15)
    assert "64%" in page.locator("#items tr", has_text="Counting parameters").inner_text()
    weakest = page.locator("#knowledge tbody tr").first.locator("td").all_inner_texts()
    assert (weakest[0].splitlines()[0], weakest[2]) == ("Affine layers", "6")
    for heading, student in [
        ("could not be read", "damaged"),
        ("Nothing handed in", "absent"),
        ("Under half", "starter"),
    ]:
        (name,) = page.locator("#attention .card", has_text=heading).locator("li").all_inner_texts()
        assert name.startswith(student)


def test_a_copy_is_shown_beside_its_source_as_text_and_keeps_its_score(show, out):
    page = show()
    left, right = page.locator(".pair .halves > div").all()
    assert "solution.ipynb, cell 1" in left.inner_text()
    assert MARKUP in left.inner_text()
    assert "solution.py" in right.inner_text()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert right.locator("mark").count() > 10
    assert page.locator("img").count() == 0
    with Gradebook(out) as book:
        assert book.grade("hw01", "copy").score == 100


@pytest.mark.parametrize(
    ("language", "heading"), [("en", "What to reteach"), ("zh", "需要重讲的内容")]
)
def test_it_fits_a_phone_with_everything_open(show, language, heading):
    page = show(width=360, language=language)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("h2").first.inner_text() == heading


def test_it_follows_the_gradebook(show, out, grade, tmp_path):
    shutil.copytree(out, tmp_path / "out")
    (tmp_path / "out/.fingerprints.sqlite").unlink()
    assert grade("policy", tmp_path / "out", "hw01", "--drop", "build-mlp").returncode == 0
    page = show(folder=tmp_path / "out")
    assert page.locator(".lesson").count() == page.locator(".pair").count() == 1
    assert "Dropped" in page.locator("#items").inner_text()


def test_a_class_that_has_handed_in_nothing(tmp_path, course):
    with Gradebook(tmp_path, create=True) as book:
        book.versions.register(course.assignment("hw01"))
        page = render_class_report(book, course.assignment("hw01"), "en")
    assert "No work has been graded yet." in page


def test_the_demo_grades_a_mixed_class(grade, tmp_path):
    done = grade("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    results = tmp_path / "grade-demo/results"
    assert "hw01-class-report.html" in done.stdout
    assert 'class="card pair"' in (results / "hw01-class-report.html").read_text("utf-8")
    with Gradebook(results) as book:
        scores = Counter(each.score for each in book.grades("hw01"))
    assert scores.total() == 40
    assert len(scores) > 3
    assert "Unchanged: 39" in grade("demo", cwd=tmp_path).stdout


def test_the_demo_needs_samples_and_a_folder_of_its_own(grade, out, checkout, tmp_path):
    assert "already holds other files" in grade("demo", out).stderr
    for name in ("assignments", "rubrics"):
        shutil.copytree(checkout / name, tmp_path / "course" / name)
    done = grade("demo", tmp_path / "demo", "--course", tmp_path / "course")
    assert (done.returncode, "reference/" in done.stderr) == (2, True)
    assert not (tmp_path / "demo").exists()


def test_code_that_cannot_be_read_is_named_for_staff_and_teaches_nothing(
    show, put_sample, grade, tmp_path
):
    put_sample("hw01", tmp_path / "work/s1")
    (tmp_path / "work/s1/solution.py").unlink()
    (tmp_path / "work/s1/solution.ipynb").write_bytes(b"")
    out = tmp_path / "out"
    done = grade("batch", tmp_path / "work", "--assignment", "hw01", "--out", out, "--jobs", "1")
    assert "Their code could not be read:\n  s1  solution.ipynb" in done.stdout
    page = show(folder=out)
    card = page.locator("#attention .card", has_text="Their code could not be read")
    assert "This notebook is empty" in card.inner_text()
    assert page.locator(".lesson").count() == 0
