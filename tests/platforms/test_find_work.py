from pathlib import Path

import pytest

from grader.platforms.running import find_work


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ("solution.py answers.yaml", "."),
        ("hw01/solution.py hw02/solution.py setup.py", "hw01"),
        ("HW01/solution.py HW02/solution.py", "HW01"),
        ("class-main/hw01/solution.py class-main/hw02/solution.py .DS_Store", "class-main/hw01"),
        ("solution.ipynb hw01/solution.py", "."),
        ("hw01 work.py", "."),
        ("mine/solution.py", "."),
        ("assignments/course.yaml hw02/solution.py", "hw01"),
    ],
)
def test_the_work_is_found_where_students_put_it(tmp_path, files, found):
    for name in files.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_work(tmp_path, Path(), "hw01") == tmp_path / found
