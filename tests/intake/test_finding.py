import pytest

from grader.course import load_course
from grader.errors import SubmissionError
from grader.intake.finding import find_work
from grader.intake.tree import open_download

HW01 = load_course().assignment("hw01")


def found(root):
    work = find_work([open_download(root)], HW01, is_mixed=False)
    return " ".join(data.decode() for data in work.files.values())


@pytest.mark.parametrize(
    ("files", "taken"),
    [
        ("solution.py answers.yaml", "answers.yaml solution.py"),
        ("hw01/solution.py hw02/solution.py setup.py", "hw01/solution.py"),
        ("HW01/solution.py HW02/solution.py", "HW01/solution.py"),
        ("main/hw01/solution.py main/hw02/solution.py .DS_Store", "main/hw01/solution.py"),
        ("solution.ipynb hw01/solution.py", "hw01/solution.py"),
        ("solution.py hw01/plot.png", "hw01/plot.png solution.py"),
        ("hw01 work.py", "hw01 work.py"),
        ("hw02/solution.py", "hw02/solution.py"),
        ("assignments/course.yaml hw01/answers.yaml", "hw01/answers.yaml"),
    ],
)
def test_the_work_is_found_where_students_put_it(folder, files, taken):
    assert found(folder({name: name for name in files.split()})) == taken


def test_a_released_course_is_not_taken_for_work(folder):
    with pytest.raises(SubmissionError, match="no `hw01` here, only `hw02`"):
        found(folder({"assignments/course.yaml": "", "hw02/solution.py": ""}))


def test_a_folder_that_is_a_link_is_not_followed(folder, tmp_path):
    (tmp_path / "solution.py").write_text("x = 1")
    root = folder({"assignments/course.yaml": ""})
    (root / "hw01").symlink_to(tmp_path, target_is_directory=True)
    with pytest.raises(SubmissionError, match="links are not followed"):
        found(root)
