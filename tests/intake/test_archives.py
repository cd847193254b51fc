import contextlib
import io
import stat
import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import SubmissionError
from grader.intake import bounds, read_program
from grader.intake.archives import Archive


def patched_index(data, offset, layout, value):
    """Change one field of the last entry in a zip's index."""
    data = bytearray(data)
    struct.pack_into(layout, data, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(data)


def test_members_are_listed_clean_and_read_one_at_a_time(tmp_path, zipped):
    path = tmp_path / "export.zip"
    names = ["s001/", "s001\\a?.py", "__MACOSX/s001/._a.py", "../out.py", "./s002/b.py"]
    path.write_bytes(zipped(dict.fromkeys(names, b"12345")))
    with Archive(path) as archive:
        assert [member.name for member in archive.members] == ["s001/a_.py", "s002/b.py"]
        assert archive.escaping == ["../out.py"]
        assert b"".join(archive.chunks(archive.members[0])) == b"12345"


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_names_in_an_unstated_encoding(encoding, zipped):
    raw = "第五次作业/图表.png".encode(encoding)
    data = zipped({"x" * len(raw): b""}).replace(b"x" * len(raw), raw)
    with Archive(io.BytesIO(data)) as archive:
        assert archive.members[0].name == "第五次作业/图表.png"


def test_a_gbk_name_whose_second_byte_is_a_backslash(zipped):
    raw = "作业/淺色的图表.png".encode("gbk")
    assert b"\\" in raw
    with Archive(
        io.BytesIO(zipped({"x" * len(raw): b""}).replace(b"x" * len(raw), raw))
    ) as archive:
        assert archive.members[0].name == "作业/淺色的图表.png"


def test_a_member_that_expands_too_far_is_never_expanded(upload, zipped):
    bomb = patched_index(zipped({"solution.py": "x", "zeros.bin": "0"}), 24, "<I", 4_000_000_000)
    submission = upload({"a.zip": bomb})
    assert list(submission.files) == ["solution.py"]
    assert "limit of 20 MB" in str(submission.notes[0].message)


def test_a_member_that_understates_its_size(upload, zipped):
    liar = patched_index(zipped({"solution.py": bytes(500_000)}), 24, "<I", 10)
    with pytest.raises(SubmissionError, match="damaged"):
        upload({"a.zip": liar})


def test_nested_zips_share_one_allowance(upload, zipped):
    inner = zipped({f"{number}.py": bytes(9 * bounds.MB) for number in range(3)})
    submission = upload({"a.zip": zipped({f"{number}.zip": inner for number in range(4)})})
    assert sum(map(len, submission.files.values())) == 36 * bounds.MB


@pytest.mark.parametrize("count", [11, 6_000])
def test_too_many_names(count, zipped):
    data = zipped({f"{number:0200}": b"" for number in range(count)}, zipfile.ZIP_STORED)
    with pytest.raises(SubmissionError, match="more than 10 files"):
        Archive(io.BytesIO(data), max_names=10)


def test_unreadable_zips_name_the_cause(upload, zipped):
    link = zipfile.ZipInfo("solution.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    good = zipped({"solution.py": "x = 1"})
    for data, cause in [
        (good[:-30], "damaged or incomplete"),
        (b"", "damaged or incomplete"),
        (patched_index(good, 8, "<H", 1), "password"),
        (patched_index(good, 10, "<H", zipfile.ZIP_BZIP2), "unusual compression"),
        (zipped([(link, "../canary")]), "links are not followed"),
    ]:
        with pytest.raises(SubmissionError, match=cause):
            upload({"a.zip": data})


def test_a_name_that_is_in_a_zip_twice(upload, zipped):
    same = upload({"a.zip": zipped([("solution.py", "x = 1")] * 2)})
    assert same.files == {"solution.py": b"x = 1"}
    different = upload({"a.zip": zipped([("solution.py", f"x = {n}") for n in range(3)])})
    with pytest.raises(SubmissionError, match="More than one file"):
        read_program(different)


def test_two_zips_are_not_guessed_between(upload, zipped):
    submission = upload({f"v{n}.zip": zipped({"solution.py": f"x = {n}"}) for n in (1, 2)})
    with pytest.raises(SubmissionError, match=r"v1.*v2"):
        read_program(submission)


def test_a_zip_beside_the_code_stays_data(upload, zipped):
    files = {"solution.py": b"x = 1", "data.zip": zipped({"solution.py": "x = 2"})}
    assert upload(files).files == files


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_corrupted_zip_is_read_right_or_refused(upload, zipped, changes):
    data = bytearray(zipped([(zipfile.ZipInfo("作业/a.py"), "x = 1"), (zipfile.ZipInfo("b"), "y")]))
    for position, byte in changes:
        data[position] = byte
    with contextlib.suppress(SubmissionError):
        assert set(upload({"a.zip": bytes(data)}).files.values()) <= {b"x = 1", b"y"}


def test_zips_seven_deep_name_the_limit(upload, zipped):
    files = {"solution.py": "x = 1"}
    for _level in range(7):
        files = {"a.zip": zipped(files)}
    for beside in ({}, {"notes.txt": ""}):
        with pytest.raises(SubmissionError, match="2 levels deep"):
            read_program(upload(files | beside))


@pytest.mark.parametrize("copy", [{}, {"hw05/solution.py": "x = 1"}])
def test_a_zip_of_work_joins_the_code_beside_it(copy, upload, zipped):
    packed = zipped({"hw05/runs.csv": "a", "hw05/writeup.md": "b", "hw05/f/p.png": "c"} | copy)
    work = upload({"solution.py": "x = 1", "hw05.zip": packed})
    assert work.files.keys() == {"solution.py", "runs.csv", "writeup.md", "f/p.png", "hw05.zip"}
    assert upload(work.files) == work


def test_a_zip_that_contradicts_the_code_beside_it(upload, zipped):
    files = {"solution.py": "x = 1", "a.zip": zipped({"solution.py": "x = 2", "runs.csv": "a"})}
    with pytest.raises(SubmissionError, match=r"versions of `solution\.py`\. Which do you mean"):
        upload(files)
    backed_up = upload(files | {"runs.csv": "a"})
    assert backed_up.files["solution.py"] == b"x = 1"
    assert "not its own versions of `solution.py`" in str(backed_up.notes[0].message)
