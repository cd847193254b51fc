import contextlib
import csv
import io
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import SubmissionError
from grader.intake import bounds, read_table
from grader.intake.tables import read_rows

COLUMNS = ["seed", "final_loss", "solved"]
CLEAN = "seed,final_loss,solved\n7,0.347,false\n2026,1.250,true\n"
VALUES = [(7, F("0.347"), False), (2026, F("1.25"), True)]
GERMAN = "seed;final_loss;solved\n7;0,347;FALSCH\n2026;1,250;WAHR\n"


@pytest.fixture(scope="module")
def read(upload):
    def values(content, name="runs.csv"):
        return [
            (row["seed"].integer(), row["final_loss"].number(), row["solved"].boolean())
            for row in read_table(upload({name: content}), "runs.csv", COLUMNS)
        ]

    return values


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("实验结果,,\n,,\n" + CLEAN).encode("gbk"),
        CLEAN.replace(",", "，"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace("seed,final_loss", "Seed, Final Loss"),
        CLEAN.replace("0.347", '"tensor(0.3470, grad_fn=<Mean>)"').replace("true", "tensor(True)"),
        CLEAN.replace("0.347", '"0,347"').replace("1.250", '"1,250"'),
        CLEAN.replace("2026", "2 026").replace("7,0", '="7",0'),
        CLEAN.replace("\n2026", "\nseed,final_loss,solved\n2026"),
        "# " + CLEAN + "# the end\nMade with Adam\n",
        f"```csv\n{CLEAN}```\n",
        GERMAN,
        "sep=;\nRuns, all of them\n" + GERMAN,
        ",solved,note,seed,final_loss\n0,False,a,7,3.47E-01\n1,True,,2026.0,1.25\n",
        "#,seed,final_loss,solved\n#1,7,0.347,0\n#2,2026,1.25,1\n",
        "| seed | final_loss | solved |\n|---|---|---|\n| 7 | 0.347 | no |\n| 2026 | 1.25 | yes |",
    ],
)
def test_tables_as_people_save_them(content, read):
    assert read(content) == VALUES


@pytest.mark.parametrize("name", ["Runs.CSV", "runs.csv.csv", "runs (2).csv", "结果.csv"])
def test_a_table_under_another_name(name, read):
    assert read(CLEAN, name) == VALUES


def test_three_decimals_between_semicolons(read):
    for loss in ("1,250", "1.250"):
        assert read(f"seed;final_loss;solved\n7;{loss};1") == [(7, F("1.25"), True)]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CLEAN.replace("0.347", "0,347"), 2, "more cells than the header"),
        (CLEAN.replace("0.347", "(0.347)"), 2, "can mean a minus sign"),
        (CLEAN.replace("0.347", ""), 2, "`final_loss` is blank"),
        (CLEAN.replace("0.347", '"0.347'), 2, "quotation mark"),
        (CLEAN.replace("7,0.347", "#NUM!,0.347"), 2, "`seed` is `#NUM!`"),
        (CLEAN.replace("2026", '"2,026"'), 3, "more than one way"),
        (CLEAN.replace(",1.250,true", ""), 3, "`final_loss` is blank"),
        (GERMAN.replace("2026", "2.026"), 3, "two ways"),
        ("Title\n\n" + CLEAN.replace("final_loss", "loss"), 3, "lacks `final_loss`"),
        ("seed,seed,final_loss,solved\n1,2,0,0", 2, "`seed` is given different values"),
        ("\n", None, "empty"),
        (b"PK\x03\x04", None, "choose CSV"),
        (CLEAN + "1,1,1\n" * bounds.MAX_TABLE_ROWS, None, "too large"),
        ("seed,final_loss,solved" + ",x" * 1900 + "\n1,1,1" * 900, None, "too large"),
        ("x" * (bounds.MAX_TABLE_BYTES + 1), None, "limit of 2 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_give_the_line_and_cause(content, line, cause, read):
    with pytest.raises(SubmissionError, match=cause) as refusal:
        read(content)
    assert (refusal.value.where.file, refusal.value.where.line) == ("runs.csv", line)


def test_an_unclosed_quote_costs_only_its_row(upload):
    bad, good = read_table(upload({"runs.csv": CLEAN.replace("0.3", '"0.3')}), "runs.csv", COLUMNS)
    assert good["seed"].integer() == 2026
    with pytest.raises(SubmissionError, match="quotation mark"):
        bad["seed"].integer()


def test_raw_rows_stay_text():
    data = 'Class;2027\n\nID;Full Name;Mark\n007;"Student;\n007";1,5\n;;\n010;Student\xa0010\n'
    table = read_rows(data.encode(), "roster.csv", lambda cells: "ID" in cells)
    assert (table.delimiter, table.above, table.header_line) == (";", [["Class", "2027"]], 3)
    assert [(row.line, row.cells) for row in table.rows] == [
        (4, ["007", "Student;\n007", "1,5"]),
        (7, ["010", "Student 010", ""]),
    ]
    assert (table.column("full_name"), table.find("email", "id"), table.find("x")) == (1, 0, None)


def test_a_single_column_is_not_split_at_spaces():
    table = read_rows(b"id\nStudent 001\n", "roster.csv", ["id"])
    assert [row.cells for row in table.rows] == [["Student 001"]]


CELLS = st.text('ab1,;\t"\n é中|').map(lambda text: f"x{text}x")


@given(st.lists(st.lists(CELLS, min_size=2, max_size=2)), st.sampled_from(",;\t"))
def test_what_csv_writes_is_read_back(rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([["id", "name"], *rows])
    table = read_rows(buffer.getvalue().encode(), "roster.csv", ["id", "name"])
    assert [row.cells for row in table.rows] == rows


@given(st.text("019.,;\"'\n\t #(e-=%"))
def test_any_rows_are_read_or_refused(read, text):
    with contextlib.suppress(SubmissionError):
        assert read(CLEAN.replace("1.250", "1.25") + text)[:2] == VALUES


def test_an_empty_cell_is_nan_only_as_a_measured_figure(upload):
    (row,) = read_table(upload({"runs.csv": "seed,final_loss,solved\n7,,\n"}), "runs.csv", COLUMNS)
    assert str(row["final_loss"].real()) == "nan"
    for read in (row["final_loss"].number, row["solved"].boolean):
        with pytest.raises(SubmissionError, match="is blank"):
            read()
