"""`grade demo --serve`, on a course that is quick to grade."""

import re

from grader.gradebook import Gradebook

WEEKS = ("a", "b", "c", "d")


def test_the_sample_term_has_something_for_each_role(serve, tiny, tmp_path, work):
    checks = (tiny / "assignments/tiny/test_hidden.py").read_bytes()
    for id in WEEKS:
        files = {
            f"rubrics/{id}.yaml": (tiny / "rubrics/tiny.yaml").read_bytes(),
            f"assignments/{id}/test_hidden.py": checks,
            f"reference/wrong/{id}/flipped.diff": b"--- answers.yaml\n+claim: false\n",
            **{f"reference/{id}/{name}": content for name, content in work().items()},
        }
        for name, content in files.items():
            (tiny / name).parent.mkdir(parents=True, exist_ok=True)
            (tiny / name).write_bytes(content)

    def start():
        demo = serve(command=("demo", "--serve", "--students", "4"), lines=7)
        return demo, [demo.user(token) for token in re.findall(r"grade_\w{40}", demo.said)]

    demo, (instructor, marker, student) = start()
    page = student.get("/assignments").text
    for words in ("Closed", "Extended for you", "Student 02", "regrade request has an answer"):
        assert words in page
    assert "Homework" in page
    assert "/assignments/tiny" not in page
    assert "Open, at" in instructor.get("/staff/requests").text
    assert "awaiting review" in marker.get("/staff/assignments/c").text
    assert marker.get("/staff/audit").status_code == 403
    demo.terminate()
    demo.wait()

    _demo, (_instructor, _marker, student) = start()
    assert len(student.get("/api/assignments/a").json()["attempts"]) == 2
    with Gradebook(tmp_path / "grade-demo-term") as book:
        assert any(grade.counted.penalty for grade in book.grades("a") if grade.counted)
        assert len(book.requests.all()) == 2
