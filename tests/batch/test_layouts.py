"""What each kind of download is read as, before anything is graded."""

from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.batch.discovery import discover, read_work
from grader.errors import UserError
from grader.intake.sources import Entry
from grader.intake.tree import Node
from grader.lms import PLATFORMS, DownloadListing, detect
from grader.lms.identity import settle

packed_or_not = pytest.mark.parametrize("name", ["download", "download.zip"])


class Sorted:
    def __init__(self, tiny, path, layout=None, out=None):
        assignment = tiny.course.assignment("lab1")
        with ExitStack() as archives:
            discovery = discover(path, assignment, out or tiny.out, layout, archives)
            self.by_id = {c.student: c.delivery for c in settle(discovery.deliveries, None)}
            read = {id: read_work(delivery, assignment) for id, delivery in self.by_id.items()}
        self.layout, self.left_out = (
            discovery.platform.name,
            sorted(name for name, _why in discovery.left_out),
        )
        self.problems = {id: str(problem) for id, (_work, problem) in read.items() if problem}
        self.files = {
            id: {name: data.decode() for name, data in work.files.items()}
            for id, (work, problem) in read.items()
            if not problem
        }


@packed_or_not
def test_a_folder_zip_or_file_for_each_student(tiny, name):
    files = {
        "007/solution.py": "a",
        "007/feedback/report.html": "old",
        "first.last/lab1/solution.py": "b",
        "first.last/lab2/solution.py": "other",
        "s3.zip": tiny.zipped({"mine/LAB1/solution.py": "c", "mine/lab2/solution.py": "other"}),
        "s4.ipynb": "d",
        "s4.md": "words",
        "s5/lab2/solution.py": "other",
        "s6.zip": "cut short",
        "s7.rar": "?",
        "s8/lab1-final/solution.py": "e",
        "s8/lab2-final/solution.py": "other",
        "s9/solution.py": "f",
        "s9/lab1/plot.png": "picture",
        "roster.csv": "id",
        "s10.pdf": "?",
        "__MACOSX/._007": "",
    }
    found = Sorted(tiny, tiny.write(name, files))
    assert found.files == {
        "007": {"solution.py": "a"},
        "first.last": {"solution.py": "b"},
        "s3": {"solution.py": "c"},
        "s4": {"s4.ipynb": "d", "s4.md": "words"},
        "s8": {"solution.py": "e"},
        "s9": {"solution.py": "f", "lab1/plot.png": "picture"},
    }
    assert set(found.problems) == {"s5", "s6", "s7"}
    assert "no `lab1` here" in found.problems["s5"]
    assert found.left_out == ["roster.csv", "s10.pdf"]


@packed_or_not
def test_canvas(tiny, name):
    files = {
        "one001_11_501_solution-2.py": "a",
        "one001_11_502_my_helper-1.py": "helper",
        "one001_11_503_plot-1.png": "picture",
        "学生_LATE_12_504_2027_01_work.ipynb": "b",
        "three_13_505_solution.py": "old",
        "three_13_600_solution-1.py": "new",
        "four_14_text.html": "typed",
        "five_15_506_work.zip": tiny.zipped({"lab2/solution.py": "misnamed"}),
        "LATE_anon_Ab3xY_507_solution.py": "c",
        "notes.txt": "",
    }
    found = Sorted(tiny, tiny.write(name, files))
    assert found.files == {
        "canvas-11": {"solution.py": "a", "my_helper.py": "helper", "plot-1.png": "picture"},
        "canvas-12": {"2027_01_work.ipynb": "b"},
        "canvas-13": {"solution.py": "new"},
        "canvas-14": {"text.html": "typed"},  # lab1 has a write-up
        "canvas-15": {"solution.py": "misnamed"},
        "canvas-lab1-anon-Ab3xY": {"solution.py": "c"},
    }
    late = {id for id, delivery in found.by_id.items() if delivery.late}
    assert late == {"canvas-12", "canvas-lab1-anon-Ab3xY"}
    assert found.by_id["canvas-13"].original_names == ("three_13_600_solution-1.py",)
    assert found.left_out == ["notes.txt", "three_13_505_solution.py"]


@packed_or_not
def test_moodle(tiny, name):
    files = {
        "Student 001_21_assignsubmission_file/solution.py": "a",
        "Student 001_21_assignsubmission_onlinetext/onlinetext.html": "typed",
        "Student 002_22_assignsubmission_file_/work/solution.py": "b",
        "Student 003_23_assignsubmission_file_solution.py": "c",
        "Student 003_23_assignsubmission_file_my_helper.py": "helper",
        "Default group_assignsubmission_file/solution.py": "d",
        ". Student_24_assignsubmission_file/solution.py": "e",
        "._Student 001_21_assignsubmission_file": "from macOS",
    }
    found = Sorted(tiny, tiny.write(name, files))
    assert found.files == {
        "moodle-lab1-21": {"solution.py": "a", "onlinetext.html": "typed"},
        "moodle-lab1-22": {"solution.py": "b"},
        "moodle-lab1-23": {"solution.py": "c", "my_helper.py": "helper"},
        "moodle-lab1-0": {"solution.py": "d"},
        "moodle-lab1-24": {"solution.py": "e"},
    }
    names = found.by_id["moodle-lab1-22"].original_names
    assert names == ("Student 002_22_assignsubmission_file",)
    assert found.left_out == []


@packed_or_not
def test_chaoxing(tiny, name):
    files = {
        "B01-学生甲.zip": tiny.zipped({"作业/solution.py": "a"}),
        "0020270002-Student-Two.zip": tiny.zipped({"solution.py": "b"}),
        "0020270003-学生丙/solution.py": "c",
    }
    found = Sorted(tiny, tiny.write(name, files))
    assert {id: files["solution.py"] for id, files in found.files.items()} == {
        "B01": "a",
        "0020270002": "b",
        "0020270003": "c",
    }
    assert found.by_id["0020270002"].name == "Student-Two"


def test_chaoxing_names_in_gbk(tiny):
    names = {"XXXXXX": "学生甲", "YYYYYY": "学生乙"}
    inner = tiny.zipped({"solution.py": "a"})
    content = tiny.zipped({f"202700{n}-{blank}.zip": inner for n, blank in enumerate(names)})
    for blank, name in names.items():
        content = content.replace(blank.encode(), name.encode("gbk"))
    found = Sorted(tiny, tiny.write("class", {"班级1-作业(附件).zip": content}))
    assert [delivery.name for delivery in found.by_id.values()] == list(names.values())


@pytest.mark.parametrize(
    ("folder", "prefix", "mark"),
    [
        ("week-one-submissions", "week-one-", ".git/HEAD"),
        ("ml-week-1_submissions_2027_01_02_T_10_00_00", "ml-week-1-", ".git/HEAD"),
        ("clones", "ml-lab1-", ".git/HEAD"),
        ("clones", "ml-lab1-tensors-", ".classroom50.yaml"),
        ("clones", "ml-week-1-", ".classroom50.yaml"),
    ],
)
def test_classroom_clones(tiny, folder, prefix, mark):
    files = {"scores.csv": "username"}
    for user in ("User-One", "s2"):
        files |= {f"{prefix}{user}/{name}": "a" for name in ("solution.py", "result.json", mark)}
    path = tiny.write(f"downloads/{folder}", files)
    for found in (Sorted(tiny, path), Sorted(tiny, path.parent)):
        assert found.layout == "github"
        assert found.files == {"user-one": {"solution.py": "a"}, "s2": {"solution.py": "a"}}
        assert found.left_out == ["scores.csv"]


@pytest.mark.parametrize("users", [["alice"], ["li-wei", "li-na"]])
def test_a_few_clones_say_where_the_slug_ends(tiny, users):
    inside = {"solution.py": "a", ".classroom50.yaml": 'classroom: ml\nassignment: "lab1-tensors"'}
    files = {f"ml-lab1-tensors-{u}/{name}": text for u in users for name, text in inside.items()}
    assert set(Sorted(tiny, tiny.write("clones", files)).files) == set(users)


@pytest.mark.parametrize(
    "names",
    [
        ["student-01", "student-02"],
        ["202701-001", "202701-002"],
        ["lab2-学生甲", "lab2-学生乙"],
        ["s1", "s2", "s3_1_2_x"],
        ["s1", "s2", "Student_1_assignsubmission_file"],
    ],
)
def test_plain_names_are_not_taken_for_a_platforms(tiny, names):
    files = {f"{name}/{file}": "a" for name in names for file in ("solution.py", ".git/HEAD")}
    assert set(Sorted(tiny, tiny.write("lab1-submissions", files)).files) == set(names)


def test_the_layout_can_be_named(tiny):
    path = tiny.write("class", {"s1_2027_01_work.py": "a", "s2_2027_01_work.py": "b"})
    with pytest.raises(UserError, match="same id"):
        Sorted(tiny, path)
    assert set(Sorted(tiny, path, "folders").files) == {"s1_2027_01_work", "s2_2027_01_work"}


@packed_or_not
@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (["class/s1/solution.py", "class/s2/solution.py"], {"s1", "s2"}),
        (["lab1/s1/solution.py", "lab1/s2/solution.py", "lab2/s3/solution.py"], {"s1", "s2"}),
        (["s1/solution.py"], {"s1"}),
        (["s1/lab1/solution.py", "s1/lab2/solution.py"], {"s1"}),
        (["s1/main.py", "s1/model.py"], {"s1"}),
        (["s1/code/solution.py", "s1/figures/plot.png"], {"s1"}),
    ],
)
def test_a_wrapper_is_told_from_a_class_of_one(tiny, name, paths, students):
    assert set(Sorted(tiny, tiny.write(name, dict.fromkeys(paths, "a"))).files) == students


@pytest.mark.parametrize("out", ["results", "staff/results", "s1/results"])
def test_the_output_is_never_input(tiny, out):
    files = {"s1/solution.py": "a", "s2/solution.py": "b", "earlier/gradebook.sqlite": ""}
    path = tiny.write("class", {**files, f"{out}/lab1/s1/result.json": "{}"})
    found = Sorted(tiny, path, out=path / out)
    assert found.files == {"s1": {"solution.py": "a"}, "s2": {"solution.py": "b"}}
    assert found.left_out == ["earlier"]


def test_links_to_other_work_are_not_followed(tiny):
    path = tiny.write("class", {"s1/lab1/solution.py": "a", "s2/README.md": ""})
    (path / "s2/lab1").symlink_to(path / "s1/lab1")
    (path / "s3").symlink_to(path / "s1")
    found = Sorted(tiny, path)
    assert set(found.files) == {"s1"}
    assert all("link" in found.problems[id] for id in ("s2", "s3"))


def test_a_path_that_leaves_the_zip_is_listed_and_stops_nobody(tiny):
    files = {"s1/solution.py": "a", "s2/solution.py": "b", "../s3/solution.py": "c"}
    found = Sorted(tiny, tiny.write("class.zip", files))
    assert (set(found.files), found.left_out) == ({"s1", "s2"}, ["../s3/solution.py"])


@pytest.mark.parametrize(
    "paths",
    [["solution.py", "helper.py", "figures/plot.png"], ["lab1/solution.py", "lab2/solution.py"]],
)
def test_one_students_folder_is_not_a_class(tiny, paths):
    path = tiny.write("mine", dict.fromkeys(paths, "a"))
    with pytest.raises(UserError, match="grade submit"):
        Sorted(tiny, path)


PIECES = ["a", "1", "2027001", "_", "-", "LATE", "_1_2_", "_3_assignsubmission_file", ".py", ".zip"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


@given(st.dictionaries(NAMES, st.booleans(), max_size=6), st.sampled_from([None, *PLATFORMS]))
def test_every_name_is_either_somebodys_or_listed(is_folder, layout):
    nodes = [
        Node(name, inside=[Entry("x.py", 0, [name.encode()].copy)])
        if is_folder[name]
        else Node(name, Entry(name, 0, [name.encode()].copy))
        for name in is_folder
    ]
    listing = DownloadListing("class", nodes, "lab1", {"solution.py"})
    deliveries = (PLATFORMS[layout] if layout else detect(listing)).deliveries(listing)
    taken = [e.read().decode() for d in deliveries for node in d.nodes for e in node.entries()]
    assert sorted([*taken, *(name for name, _why in listing.left_out)]) == sorted(is_folder)
