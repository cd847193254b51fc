"""An instructor's week with 300 students, from a platform's download back to its sheet."""

import csv
import io
import zipfile

import pytest

pytestmark = pytest.mark.slow

CLASS = range(1, 301)
ABSENT, DAMAGED, EXTENDED, LATE = 300, 299, 1, 2


def work(tiny, n):
    if n == DAMAGED:
        return {"work.zip": "cut short"}
    double, square = "x + 2" if n % 5 == 0 else "2 * x", "x" if n % 7 == 0 else "x * x"
    return {"solution.py": tiny.code(double, square), "writeup.md": f"Reason {n % 4}."}


def right_total(n):
    if n in (ABSENT, DAMAGED):
        return "" if n == ABSENT else "0"
    return str(50 * (n % 5 != 0) + 30 * (n % 7 != 0) + n % 21 - 20 * (n == LATE))


class Canvas:
    name, column = "canvas", "lab1 (77)"
    roster_options = ()

    def entry(self, n, file):
        late = "LATE_" if n in (EXTENDED, LATE) else ""
        return f"{n:03}student_{late}{1000 + n}_{5000 + 2 * n + (file[0] == 'w')}_{file}"

    def sheet(self):
        yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", self.column]
        yield ["    Points Possible", "", "", "", "", "100.00"]
        yield from ([f"{n:03}, Student", 1000 + n, f"s{n:03}", f"s{n:03}", "A", ""] for n in CLASS)

    def is_report_of(self, n, name):
        return name.startswith(f"{n:03}student_{1000 + n}_")


class Moodle:
    name, column = "moodle", "Grade"
    roster_options = ("--assignment", "lab1")

    def entry(self, n, file):
        return f"Student {n:03}_{1000 + n}_assignsubmission_file/{file}"

    def sheet(self):
        yield [
            *("Identifier", "Full name", "ID number", "Email address", "Status", "Grade"),
            *("Maximum Grade", "Grade can be changed", "Last modified (submission)"),
            *("Last modified (grade)", "Feedback comments"),
        ]
        for n in CLASS:
            who = [f"Participant {1000 + n}", f"Student {n:03}", f"s{n:03}", f"s{n}@example.org"]
            yield [*who, "Submitted", "", "100.00", "Yes", "-", "-", ""]

    def is_report_of(self, n, name):
        return name == self.entry(n, "report.html")


def write_csv(path, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


@pytest.mark.parametrize("platform", [Canvas(), Moodle()], ids=["canvas", "moodle"])
def test_from_a_download_to_the_right_totals(tiny, platform):
    out, folder = tiny.out, tiny.folder
    files = {
        platform.entry(n, name): content
        for n in CLASS
        if n != ABSENT
        for name, content in work(tiny, n).items()
    }
    download = tiny.write("download.zip", files)
    sheet = write_csv(folder / "sheet.csv", platform.sheet())
    tiny.run("roster", out, sheet, *platform.roster_options)
    due = ("--due", "2020-03-01 23:59", "--zone", "Asia/Shanghai", "--late-penalty", "10")
    tiny.run("policy", out, "lab1", *due)

    tiny.edit_checks("x**2", "x**3")  # a faulty check, which the instructor notices later
    assert "Students: 299. New work: 299" in tiny.batch(download).stdout
    assert len(tiny.reports()) == 299

    def exported():
        filled = folder / "filled.csv"
        tiny.run("export", out, "lab1", f"--{platform.name}", sheet, "--out", filled)
        return [row[platform.column] for row in read_csv(filled)[-len(CLASS) :]]

    assert exported() == ["0" if n == DAMAGED else "" for n in CLASS]  # write-ups are waiting

    tiny.run("review", out, "lab1", "--out", folder / "marking")
    rows = read_csv(folder / "marking/review.csv")
    header = list(rows[0])
    marked = [{**row, header[2]: int(row["student"][1:]) % 21}.values() for row in rows]
    tiny.run("review", out, "lab1", "--from", write_csv(folder / "marked.csv", [header, *marked]))

    for n in (EXTENDED, LATE):
        tiny.run("adjust", out, "lab1", f"s{n:03}", "--submitted", "2020-03-03 12:00")
    tiny.run("adjust", out, "lab1", f"s{EXTENDED:03}", "--due", "2020-03-04 23:59", "--why", "ill")

    tiny.edit_checks("x**3", "x**2")
    before = exported()
    assert "grade regrade" in tiny.batch(download).stdout  # the assignment is closed
    printed = tiny.run("regrade", out, "lab1").stdout
    moved = sorted(line.split()[0] for line in printed.splitlines() if "->" in line)
    assert moved == [f"s{n:03}" for n in CLASS if n % 7 and n not in (ABSENT, DAMAGED)]
    assert exported() == before
    tiny.run("regrade", out, "lab1", "--apply")

    assert exported() == [right_total(n) for n in CLASS]
    tiny.run("export", out, "lab1", "--reports", platform.name, "--out", folder / "reports.zip")
    with zipfile.ZipFile(folder / "reports.zip") as pack:
        assert len(pack.namelist()) == 299
        (name,) = (name for name in pack.namelist() if platform.is_report_of(35, name))
        assert "s035" in pack.read(name).decode()
    assert "Two was added" in (out / "lab1-class-report.html").read_text("utf-8")
