import pytest

from grader.authoring.new import add_assignment
from grader.authoring.tree import write_tree
from grader.course import Course
from grader.errors import CourseError
from grader.samples import Edits, samples_of

FILES = {"a.py": b"one\r\ntwo\r\none\r\n", "b.csv": b"x\n"}


@pytest.mark.parametrize(
    ("diff", "changes"),
    [
        ("--- a.py\n-two\n+2", {"a.py": b"one\n2\none\n"}),
        ("--- a.py\n two\n-one\n\n one\n+and", {"a.py": b"one\nand\ntwo\n"}),
        ("# Why.\n--- b.csv\n+y\n+\n+z\n--- c.txt\n+c", {"b.csv": b"y\n\nz\n", "c.txt": b"c\n"}),
        ("without: b.csv", {"b.csv": None}),
    ],
)
def test_edits_change_only_what_they_name(diff, changes):
    expected = {name: content for name, content in (FILES | changes).items() if content}
    assert Edits(diff, "x.diff").apply(dict(FILES)) == expected


@pytest.mark.parametrize(
    ("diff", "complaint"),
    [
        ("--- a.py\n-one", "line 2: These lines should occur once in `a.py`, but occur 2 times"),
        ("--- a.py\n-three", "occur 0 times"),
        ("--- a.py\n-two\n\n+2", "line 4: To say where these lines go"),
        ("--- c.py\n-one", "has no `c.py`"),
        ("--- ../c.py\n+one", "has no `../c.py`"),
        ("without: c.py", "has no `c.py`"),
        ("score: most", "line 1: Expected"),
        ("-two", "line 1: Expected"),
    ],
)
def test_an_edit_that_is_unclear_is_refused_with_its_line(diff, complaint):
    with pytest.raises(CourseError, match=complaint):
        Edits(diff, "x.diff").apply(dict(FILES))


def test_a_folder_is_a_whole_sample_and_may_have_a_score(tmp_path):
    add_assignment(tmp_path, "avg")
    files = {"slip.own/own.py": b"pass", "slip.own.diff": b"\xef\xbb\xbfscore: 2.5\r\n"}
    write_tree(files, tmp_path / "reference/wrong/avg")
    folder, edit = samples_of(Course(tmp_path).assignment("avg"), "wrong")
    assert (folder.name, folder.mistake, folder.score) == ("slip.own", "slip", 2.5)
    assert folder.submission().files == {"own.py": b"pass"}
    assert edit.submission().files == {
        "solution.py": b"def mean(values):\n    return sum(values)\n"
    }
