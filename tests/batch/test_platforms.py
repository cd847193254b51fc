"""Every student in a platform's download is accounted for, through to the sheet."""

import csv
import io
import zipfile

import pytest
from click.testing import CliRunner

from grader.batch import discovery
from grader.cli import grade
from grader.cli.batch import command as batch
from grader.cli.export import command as export
from grader.gradebook import Gradebook
from grader.lms import FOLDERS, PLATFORMS

WORKSHEET = (
    "Identifier,Full name,Email address,Status,{}Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)
GROUPS = WORKSHEET.format("Group,") + "".join(
    f"Participant {n},Student {n},s{n}@example.edu,Submitted,{group},,100.00,Yes,-,-,\n"
    for n, group in enumerate(["A/1", "A/1", "C", "C", "B_2", "Default group"], 1)
)
DUE = ("--due", "2020-12-01 20:00", "--zone", "Asia/Shanghai", "--late-penalty", "10")


class Term:
    """Runs commands in this process, which is quicker."""

    def __init__(self, tiny):
        self.tiny = tiny

    def run(self, command, *words, code=0):
        words = [command, *words, "--course", self.tiny.root]
        ran = CliRunner().invoke(grade, map(str, words), catch_exceptions=False)
        assert ran.exit_code == code, ran.output
        return ran.output

    def batch(self, files, name="download.zip", **options):
        path = self.tiny.write(name, files)
        words = "--assignment", "lab1", "--out", self.tiny.out, "--jobs", 1
        return self.run("batch", path, *words, **options)

    def sheet(self, text, encoding="utf-8-sig"):
        (path := self.tiny.folder / "sheet.csv").write_text(text, encoding)
        return path

    def roster(self, text, *more):
        return self.run("roster", self.tiny.out, self.sheet(text), *more)

    def export(self, column, *words):
        out = self.tiny.folder / "exported.csv"
        self.said = self.run("export", self.tiny.out, "lab1", "--out", out, *words)
        self.written = out.read_bytes()
        return [row[column] for row in csv.DictReader(io.StringIO(out.read_text("utf-8-sig")))]

    def grades(self):
        with Gradebook(self.tiny.out) as book:
            return {each.student.id: (each.state, each.score) for each in book.grades("lab1")}


@pytest.fixture
def term(tiny):
    return Term(tiny)


def group_work(tiny):
    return {
        "A1_3_assignsubmission_file/solution.py": tiny.code(),
        "B 2_4_assignsubmission_file/solution.py": tiny.code(square="x"),
        "Default group_assignsubmission_file/solution.py": tiny.code(double="x"),
    }


@pytest.mark.parametrize("imported", ["before", "after", "never"])
def test_a_moodle_groups_members_get_its_grade(tiny, term, imported):
    if imported == "before":
        term.roster(GROUPS, "--assignment", "lab1")
    term.batch(group_work(tiny))
    if imported == "after":
        term.roster(GROUPS, "--assignment", "lab1")
    filled = term.export("Grade", "--moodle", term.sheet(GROUPS))
    assert filled == ["80", "80", "", "", "50", "30"]
    assert "New work: 0" in term.batch(group_work(tiny))
    assert tiny.count("attempts") == 3
    if imported != "never":
        assert term.export("score", "--missing-zero") == ["80", "80", "0", "0", "50", "30"]
        assert len(tiny.reports()) == 4
        term.run("export", tiny.out, "lab1", "--reports", "moodle", "--out", tiny.folder / "r.zip")
        names = zipfile.ZipFile(tiny.folder / "r.zip").namelist()
        assert [name.split("_")[1] for name in names] == ["1", "2", "5", "6"]


def test_a_team_is_marked_once_and_a_member_is_adjusted_alone(tiny, term):
    term.roster(GROUPS, "--assignment", "lab1")
    term.batch({**group_work(tiny), "A1_3_assignsubmission_file/writeup.md": "Because."})
    term.run("review", tiny.out, "lab1", "--out", tiny.folder / "marking")
    header, row = csv.reader(
        io.StringIO((tiny.folder / "marking/review.csv").read_text("utf-8-sig"))
    )
    marked = io.StringIO()
    csv.writer(marked).writerows([header, [*row[:2], "15", *row[3:]]])
    term.run("review", tiny.out, "lab1", "--from", term.sheet(marked.getvalue()))
    assert term.export("score")[:2] == ["95", "95"]
    term.run("adjust", tiny.out, "lab1", "s2@example.edu", "--score", "40", "--why", "absent")
    assert term.export("score")[:2] == ["95", "40"]


@pytest.mark.parametrize("imported", ["before", "after", "never"])
def test_a_folder_under_another_name_is_not_the_participants(tiny, term, imported):
    sheet = GROUPS.replace("Group,", "Kikundi,")
    if imported == "before":
        term.roster(sheet, "--assignment", "lab1")
    term.batch(group_work(tiny) | {"1 STUDENT_1_assignsubmission_file/solution.py": tiny.code()})
    if imported == "after":
        term.roster(sheet, "--assignment", "lab1")
    assert term.export("Grade", "--moodle", term.sheet(sheet), "--missing-zero") == [
        "80",
        *[""] * 5,
    ]


def test_a_team_that_staff_made_shares_a_members_folder(tiny, term):
    term.roster("id\ns1\ns2\ns3\n")
    term.batch(files := {"s1/solution.py": tiny.code()})
    term.run("teams", tiny.out, "lab1", "s1", "s2", "--team", "Red")
    assert "New work: 0" in term.batch(files)
    assert term.export("score") == ["80", "80", ""]
    term.batch({"s1/solution.py": tiny.code(square="x")})
    assert term.export("score") == ["50", "50", ""]


def test_of_teammates_undated_hand_ins_the_best_counts_and_staff_are_told(tiny, term):
    term.roster("id\ns1\ns2\n")
    term.run("policy", tiny.out, "lab1")
    term.run("teams", tiny.out, "lab1", "s1", "s2", "--team", "Red")
    said = term.batch({"s1/solution.py": tiny.code(), "s2/solution.py": tiny.code("0", "0")})
    assert term.export("score") == ["80", "80"]
    assert "Teammates handed in different work" in said


def test_work_that_is_matched_later_reaches_the_team(tiny, term):
    term.roster("id\ns1\ns2\ns3\ns4\n")
    term.batch({"a_11_90_solution.py": tiny.code(), "b_13_91_solution.py": tiny.code(square="x")})
    term.run("teams", tiny.out, "lab1", "s1", "s2", "--team", "Red")
    term.run("teams", tiny.out, "lab1", "s3", "s4", "--team", "Blue")
    term.run("roster", tiny.out, "--join", "s1", "canvas-11")
    term.roster("id,canvas\ns3,13\n")
    assert term.export("score", "--missing-zero") == ["80", "80", "50", "50"]
    assert len(tiny.reports()) == 4


def test_a_worksheet_dates_work_that_has_become_a_teams(tiny, term):
    row = 'Participant {0},S,s{0}@example.edu,Submitted,,100.00,Yes,"{1}",-,\n'
    sheet = WORKSHEET.format("") + row.format(1, "Wednesday, 2 December 2020, 9:00 AM")
    term.roster("id,email\ns1,s1@example.edu\ns2,s2@example.edu\n")
    term.batch({"S_1_assignsubmission_file/solution.py": tiny.code()})
    term.run("policy", tiny.out, "lab1", *DUE)
    term.run("roster", tiny.out, "--join", "s1", "moodle-lab1-1")
    term.run("teams", tiny.out, "lab1", "s1", "s2", "--team", "Red")
    term.roster(sheet, "--assignment", "lab1")
    assert term.export("score") == ["70", "70"]


def test_a_document_that_version_1_did_not_read_joins_the_code_before_it(tiny, term):
    term.batch({"a_11_90_solution.py": tiny.code()}, "first.zip")
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr(discovery, "_is_only_documents", lambda work, assignment: True)
        term.batch(report := {"a_11_91_report.pdf": "%PDF"})
    assert term.grades() == {"canvas-11": ("final", 80)}
    for new in (1, 0):
        assert f"New work: {new}" in term.batch(report)
        assert term.grades() == {"canvas-11": ("pending", 80)}


def test_a_group_that_the_worksheet_lacks_is_nobodys(tiny, term):
    term.roster(GROUPS, "--assignment", "lab1")
    assert "renamed" in term.batch({"Renamed_3_assignsubmission_file/solution.py": tiny.code()})
    assert term.export("Grade", "--moodle", term.sheet(GROUPS), "--missing-zero") == [""] * 6


def test_canvas_group_work_gives_no_zero_and_then_reaches_all(tiny, term):
    sheet = 'Student,ID,SIS User ID,SIS Login ID,Section,"Lab 1, sums (7)"\n' + "".join(
        f'"{name}",1{n},s{n},u{n},A,\n' for n, name in enumerate(["One, A", "Two, B", "शर्मा, C"], 1)
    )
    term.roster(sheet)
    term.batch({"शर्माc_13_90_solution.py": tiny.code(square="x")})
    export = "Lab 1, sums (7)", "--canvas", tiny.folder / "sheet.csv", "--missing-zero"
    assert term.export(*export) == ["0", "0", "50"]
    assert term.written.startswith("\ufeffStudent,".encode())
    term.batch({"redteam_11_91_solution.py": tiny.code()})
    assert term.export(*export) == ["80", "", "50"]
    assert "no 0 for s2" in term.said
    groups = "name,canvas_user_id,user_id,login_id,sections,group_name\n"
    term.roster(groups + "A,11,s1,u1,A,Red Team\nB,12,s2,u2,A,Red Team", "--assignment", "lab1")
    assert term.export("score") == ["80", "80", "50"]


def test_a_canvas_upload_of_one_file_keeps_the_others(tiny, term):
    first = {"a_11_90_solution.py": tiny.code(square="x"), "a_11_91_writeup.md": "Because."}
    term.batch(first, "first.zip")
    for new in (1, 0):
        assert f"New work: {new}" in term.batch({"a_11_92_solution-1.py": tiny.code()})
        assert term.grades() == {"canvas-11": ("pending", 80)}


@pytest.mark.parametrize("roster_first", [True, False])
def test_a_name_is_matched_by_the_roster_id_in_it(tiny, term, roster_first):
    names = ["2027001_林", "2027002 周", "沈2027003", "2027004+何+作业1", "2027005_2027006"]
    roster = "id\n" + "".join(f"202700{n}\n" for n in range(1, 9))
    files = {f"{name}.zip": tiny.zipped({"solution.py": tiny.code()}) for name in names}
    if roster_first:
        term.roster(roster)
    term.batch({**files, "2027007 report.pdf": "?"}, "class")
    if not roster_first:
        term.roster(roster)
    scores = dict(zip(term.export("id"), term.export("score", "--missing-zero"), strict=True))
    assert [scores[f"202700{n}"] for n in range(1, 9)] == [*["80"] * 4, "", "", "", "0"]
    assert "2027005_2027006" in term.said


@pytest.mark.parametrize("roster_first", [True, False])
def test_moodles_worksheet_says_who_was_late(tiny, term, roster_first):
    rows = [
        ("Submitted for grading - 2 days 3 hours late", "Thursday, 3 December 2020, 11:00 PM"),
        ("Submitted for grading", "Tuesday, 1 December 2020, 7:59 PM"),
        ("Abgegeben - 1 Tag zu spät", "Mittwoch, 2. Dezember 2020, 21:00"),
        ("Abgegeben", "Dienstag, 1. Dezember 2020, 10:00"),
    ]
    sheet = WORKSHEET.format("") + "".join(
        f'Participant {n},S,s{n}@example.edu,{status},,100.00,Yes,"{date}",-,\n'
        for n, (status, date) in enumerate(rows, 1)
    )
    if roster_first:
        term.roster(sheet, "--assignment", "lab1")
    term.batch({f"S_{n}_assignsubmission_file/solution.py": tiny.code() for n in range(1, 5)})
    term.run("policy", tiny.out, "lab1", *DUE)
    assert term.export("score") == (["50", "80", "", "80"] if roster_first else [""] * 4)
    assert term.export("Grade", "--moodle", term.sheet(sheet)) == ["50", "80", "", "80"]
    assert "modified more recently" in term.said


def test_a_moodle_grade_of_someone_excused_is_listed_and_no_reports_are_named_for_canvas(
    tiny, term
):
    sheet = WORKSHEET.format("") + "Participant 1,S,s1@example.edu,No submission,0,100,Yes,-,-,"
    term.roster(sheet, "--assignment", "lab1")
    term.run("adjust", tiny.out, "lab1", "s1@example.edu", "--excuse", "--why", "ill")
    assert term.export("Grade", "--moodle", term.sheet(sheet)) == ["0"]
    assert "remove it on the platform: s1@example.edu" in term.said
    words = "--reports", "canvas", "--out", tiny.folder / "r.zip"
    assert "came through Canvas" in term.run("export", tiny.out, "lab1", *words, code=2)


def test_blackboard_from_its_download_to_its_sheet(tiny, term):
    one, again = "Lab_1_a_b_attempt_2020-12-01-19-00-00", "Lab_1_a_b_attempt_2020-12-02-09-00-00"
    two, three = "Lab_1_cd_attempt_2020-12-01-10-00-00", "Lab_1_ef_attempt_2020-12-01-10-00-00"
    files = {
        f"{one}.txt": "Name: A B (a_b)\r\nAssignment: Lab_1\r\n",
        f"{one}_solution.py": tiny.code(square="x"),
        f"{again}.txt": "Name: A B (a_b)\r\n",
        f"{again}_solution.py": tiny.code(),
        f"{two}.txt": "Name: C D (cd)\nFiles:\n\tOriginal filename: 作业.py\n\tFilename: 9f3c.py\n",
        "9f3c.py": tiny.code(double="x"),
        f"{three}.txt": "Name: E F (ef)\n",
    }
    assert "No file was attached" in term.batch(files)
    assert "New work: 0" in term.batch(files)
    term.run("policy", tiny.out, "lab1", *DUE)
    column = "Lab 1 [Total Pts: 10 Score] |77"
    sheet = f"Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\t{column}\n" + "".join(
        f"L\tF\t{user}\ts{n}\t\t{cell}\n"
        for n, (user, cell) in enumerate([("a_b", "Needs Grading"), ("cd", ""), ("gh", "")])
    )
    term.run("roster", tiny.out, term.sheet(sheet, "utf-16"))
    filled = term.export(column, "--blackboard", tiny.folder / "sheet.csv", "--missing-zero")
    assert filled == ["7", "3", "0"]
    assert term.grades()["s0"] == ("final", 70)
    assert tiny.count("attempts") == 4
    term.batch({**files, "Lab_1_Red Team_attempt_2020-12-01-10-00-00_solution.py": tiny.code()})
    assert term.export(column, "--blackboard", tiny.folder / "sheet.csv", "--missing-zero")[2] == ""


@pytest.mark.parametrize(
    "names",
    [
        ["Lab 1 - ann - solution.py", "Lab 1 - ann - writeup.md", "Lab 1 - bo - solution.py"],
        [f"12345{n}-678 - S{n} - Mar 1, 2027 1000 AM/solution.py" for n in (1, 2)],
    ],
)
def test_an_unknown_layout_is_refused(tiny, term, names):
    assert "no layout" in term.batch(dict.fromkeys(names, "x = 1"), code=2)
    assert not tiny.out.exists()


def test_the_commands_offer_every_platform():
    layouts = next(option.type.choices for option in batch.params if option.name == "layout")
    options = {option.name: option for option in export.params}
    assert set(layouts) == set(PLATFORMS)
    for name, platform in PLATFORMS.items():
        assert (name in options) == platform.has_grade_sheet
        assert (name in options["reports"].type.choices) == (
            platform.takes_reports or platform is FOLDERS
        )
