"""How long a marker waits for the next write-up, in a real browser and a large class.

The write-ups still to mark are half Markdown and half PDFs of three pages; the rest of the class is
marked. Each wait runs from the key to the first frame with the write-up and its first page drawn.
"""

import io
import shutil
import statistics
import tempfile
from pathlib import Path

import click
from live_server import enrol, serving
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from playwright.sync_api import expect, sync_playwright

from grader.course import Assignment, load_course
from grader.gradebook import Gradebook, ItemOutline
from grader.grading import Grader
from grader.intake import Submission, read_submission
from grader.server.documents import Documents

PARAGRAPH = (
    "The layer computes $y = Wx + b$, so two of them give $W_2 W_1 x + c$, which is linear.\n\n"
)
NEXT = """async () => {
  const [writeup, start] = [document.getElementById("writeup"), performance.now()];
  const watch = (done) => new MutationObserver(done).observe(writeup, { childList: true });
  const drawn = new Promise(watch);
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "n", bubbles: true }));
  await drawn;
  const page = writeup.querySelector("img");
  await page?.decode();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return [page ? "PDF" : "Markdown", performance.now() - start];
}"""


def pdf(number: int) -> bytes:
    with PdfPages(file := io.BytesIO()) as document:
        for page in range(3):
            figure = Figure((8.3, 11.7))
            figure.text(0.1, 0.1, f"Write-up {number}, page {page}: two layers stay linear.\n" * 40)
            document.savefig(figure)
    return file.getvalue()


def fill(folder: Path, assignment: Assignment, students: int, unmarked: int) -> ItemOutline:
    """Everyone has the reference's code and its result, and a write-up of their own."""
    course = assignment.course
    reference = read_submission(course.reference / assignment.id)
    with Gradebook(folder) as book:
        book.versions.register(assignment)
        item = next(item for item in book.rules.outline(assignment.id).items if item.criteria)
        code = {name: data for name, data in reference.files.items() if name != item.file}
        with Grader(course) as grader:
            work = Submission(code | {item.file: PARAGRAPH.encode()})
            result = grader.grade(assignment.id, work, book.key)
        with book.transaction():
            for number in range(students):
                writeup = {item.file: f"# Write-up {number}\n\n{PARAGRAPH * 12}".encode()}
                if number < unmarked and number % 2:
                    writeup = {"report.pdf": pdf(number)}
                whose = assignment.id, f"s{number:05}"
                attempt = book.attempts.add(*whose, Submission(code | writeup), source="folder")
                book.results.save(attempt, result)
                if number >= unmarked:
                    place = *whose, item.id, book.writeups.work(attempt, item)
                    full = {criterion.id: criterion.points for criterion in item.criteria}
                    book.marks.save_review(*place, full, revision=0, who="benchmark", draft=True)
        documents = Documents(course, book)  # as the server does while uploads arrive
        documents.start()
        documents.prepare()
        documents.close()
    return item


@click.command(help=__doc__)
@click.option("--students", default=1000, show_default=True)
@click.option("--unmarked", default=60, show_default=True)
@click.option("--reading", default=1.0, show_default=True, help="Seconds spent on each write-up.")
@click.option("--assignment", "assignment_id", default="hw04", show_default=True)
def main(students: int, unmarked: int, reading: float, assignment_id: str) -> None:
    waits: dict[str, list[float]] = {"Markdown": [], "PDF": []}
    expect.set_options(timeout=120_000)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        token, _tokens = enrol(folder, students)
        item = fill(folder, load_course().assignment(assignment_id), students, unmarked)
        with serving(folder) as (url, _pid), sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"{url.rstrip('/')}/staff/assignments/{assignment_id}/review/{item.id}")
            page.fill("[name=token]", token)
            page.keyboard.press("Enter")
            expect(page.locator("#desk")).to_be_visible()
            for _step in range(unmarked - 1):
                page.wait_for_timeout(reading * 1000)
                page.keyboard.press("f")
                expect(page.locator("#state")).to_contain_text("Saved")
                kind, wait = page.evaluate(NEXT)
                waits[kind].append(wait)
    for kind, times in waits.items():
        click.echo(
            f"{kind}: {len(times)} write-ups in a class of {students}, median "
            f"{statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
        )


if __name__ == "__main__":
    main()
