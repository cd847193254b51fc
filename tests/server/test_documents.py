"""Write-ups in each form, from the upload through the sandbox to the marker."""

import base64
import io
import json
import re
import shutil
import zipfile

import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from grader.disclosure import Audience
from grader.gradebook import student_view
from grader.reports import render_report
from grader.sandbox.inside.documents import MAX_PAGES

OFFICE = "http://schemas.openxmlformats.org"
EQUATION = """<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:sSub>
<m:e><m:r><m:t>x</m:t></m:r></m:e><m:sub><m:r><m:t>2</m:t></m:r></m:sub></m:sSub></m:den></m:f>
<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub><m:r><m:t>i</m:t></m:r></m:sub><m:sup/>
<m:e><m:d><m:e><m:r><m:t>y&lt;3</m:t></m:r></m:e></m:d></m:e></m:nary></m:oMath>"""


def picture(kind="PNG", **options):
    Image.new("RGB", (40, 20), "teal").save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def pdf(*pages):
    with PdfPages(file := io.BytesIO()) as document:
        for text in pages:
            figure = Figure((4, 0.5))
            figure.text(0.1, 0.5, text)
            document.savefig(figure)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def docx(text, more=""):
    body = f"""<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main"
        xmlns:m="{OFFICE}/officeDocument/2006/math"><w:body>
        <w:p><w:r><w:t>{text}</w:t></w:r>{more}</w:p></w:body></w:document>"""
    return zipped({"word/document.xml": body})


def odt(text):
    body = f"""<document xmlns:x="http://www.w3.org/1999/xlink"><p>{text}<object x:href="./f"/>
        <image x:href="a.png"/></p></document>"""
    formula = "<math><semantics><mi>q</mi><annotation>hidden</annotation></semantics></math>"
    return zipped({"content.xml": body, "f/content.xml": formula, "a.png": picture()})


def notebook(text):
    outputs = [{"text": "printed"}, {"data": {"image/png": base64.b64encode(picture()).decode()}}]
    cells = [
        {"cell_type": "markdown", "source": text},
        {"cell_type": "code", "source": "import math", "outputs": outputs},
    ]
    return json.dumps({"cells": cells}).encode()


class Marker:
    def __init__(self, site, work):
        self.site, self.staff, self.student = site, site.staff(), site.student()
        self.name = site.book.roster.get(self.student.name).name
        self.code = {name: work()[name] for name in ("solution.py", "answers.yaml")}

    def receives(self, files):
        self.attempt = self.student.hand_in(self.code | files)
        return self.view("writeup")

    def view(self, name, **query):
        response = self.staff.get(self.address(name), params=query)
        assert response.status_code == 200
        return response.text

    def address(self, name):
        return f"/staff/attempts/{self.attempt}/review/why/view/{name}"

    def pictures(self, html):
        addresses = re.findall(r'<img src="([^"]+)"', html)
        return [Image.open(io.BytesIO(self.staff.get(each).content)) for each in addresses]

    @property
    def state(self):
        return self.site.book.grade("tiny", self.student.name).state


@pytest.fixture
def marker(site, work):
    return Marker(site, work)


@pytest.mark.parametrize(
    ("name", "make", "pictures"),
    [
        ("实验报告.txt", lambda text: text.encode("utf-16"), 0),
        ("a.docx", docx, 0),
        ("a.wps", docx, 0),
        ("a.odt", odt, 1),
        ("a.rtf", lambda text: rb"{\rtf1 %b}" % text.encode(), 0),
        ("a.html", lambda text: f"<script>hidden</script><p onclick=hidden>{text}".encode(), 0),
        ("a.tex", str.encode, 0),
        ("notes.ipynb", notebook, 1),
    ],
)
def test_each_form_is_shown_without_the_name(marker, name, make, pictures):
    html = marker.receives({name: make(f"Twice is twice, says {marker.name}.")})
    assert marker.state == "pending"
    assert len(marker.pictures(html)) == pictures
    assert ("cannot be hidden" in html) == bool(pictures)
    assert not re.search("hidden</|=hidden|<script", html.replace("cannot be hidden", ""))
    for shown in (html, marker.view("source"), marker.view("files")):
        assert "Twice is twice, says ▒▒▒." in shown and marker.name not in shown
    assert marker.name in marker.view("writeup", names=True)


def test_a_pdf_is_shown_page_by_page_and_converted_ahead(marker, site):
    marker.attempt = marker.student.hand_in({"report.pdf": pdf("First page", "Second page")})
    site.room.documents.prepare()
    cache = site.book.folder / ".documents"
    assert any("Second page" in path.read_text("utf-8") for path in cache.rglob("*.json"))
    assert "Second page" in marker.view("source")
    shutil.rmtree(cache / "pictures")
    html = marker.view("writeup")
    assert [page.width for page in marker.pictures(html)] == [1400, 1400]
    assert "cannot be hidden" in html and "cannot be hidden" not in marker.view("writeup", names=1)


def test_a_pdf_that_is_cut_short_says_so(marker):
    html = marker.receives({"report.pdf": pdf(*[""] * (MAX_PAGES + 1))})
    assert f"Only {MAX_PAGES} of its {MAX_PAGES + 1} pages" in html


def test_words_equations_are_drawn_and_a_chart_is_noticed(marker):
    html = marker.receives({"a.docx": docx("So", EQUATION + "<w:r><w:drawing/></w:r>")})
    formula = re.sub(r'</?mrow>| stretchy="false"', "", html)
    assert "<mfrac><mn>1</mn><msub><mi>x</mi><mn>2</mn></msub></mfrac>" in formula
    assert "<mo>∑</mo><mi>i</mi></munderover><mo>(</mo><mi>y</mi><mo>&lt;</mo>" in formula
    assert "chart here cannot be shown" in html


def test_a_photo_that_browsers_cannot_show_is_converted_upright(marker):
    sideways = Image.Exif()
    sideways[0x0112] = 6
    html = marker.receives({"page.tiff": picture("TIFF", exif=sideways)})
    assert [(each.format, each.size) for each in marker.pictures(html)] == [("JPEG", (20, 40))]


@pytest.mark.parametrize(
    "text",
    [
        "![](figs/My%20Plot.png)",
        "![](figs/my plot.png)",
        '<img src="C:\\me\\My Plot.png" style="zoom:50%" />',
        "See attached.",
    ],
)
def test_a_picture_is_shown_once_however_it_is_placed(marker, text):
    html = marker.receives({"writeup.md": text.encode(), "figs/my plot.png": picture()})
    assert len(marker.pictures(html)) == 1 and "not handed in" not in html


def test_a_pasted_picture_is_shown_and_a_missing_one_is_noticed(marker):
    pasted = base64.b64encode(picture() + bytes(300_000)).decode()
    text = f"![](data:image/png;base64,{pasted}) ![](loss.png)"
    html = marker.receives({"writeup.md": text.encode()})
    assert len(marker.pictures(html)) == 1 and "<code>loss.png</code> was not handed in" in html


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pdf", b"%PDF-1.4 cut short"),
        ("doc", b"\xd0\xcf\x11\xe0\0<script>"),
        ("docx", docx("word " * 300_000)),
    ],
    ids=["damaged", "unknown", "endless"],
)
def test_what_cannot_be_shown_can_be_downloaded(marker, name, content):
    html = marker.receives({f"{marker.student.name}_nickname.{name}": content})
    assert marker.state == "pending" and "cannot be shown" in html and "nickname" not in html
    download = marker.staff.get(re.search(r'href="([^"]+)"', html)[1])
    assert download.content == content
    assert download.headers["content-type"] == "application/octet-stream"
    saved_as = rf"attachment; filename\*=UTF-8''attempt-\d+-file-\d\.{name}"
    assert re.fullmatch(saved_as, download.headers["content-disposition"])


def test_the_code_is_highlighted_and_a_notebook_is_in_cells(marker):
    marker.receives({"notes.ipynb": notebook("Words.")})
    html = marker.view("files")
    assert '<span class="k">def</span>' in html and '<span class="kn">import</span>' in html
    assert "printed" in html and "claim" in html


def test_a_markers_comment_is_rendered_for_the_student(marker, site):
    marker.receives({"writeup.md": b"Words."})
    grade = site.book.grade("tiny", marker.student.name)
    result = student_view(site.book, grade, marker.attempt).result
    result.items[-1].comment = "Use `tanh`, as $h_1$ shows. <script>"
    html = render_report(result, Audience.STAFF, "en")
    assert "<code>tanh</code>" in html and "<msub>" in html and "&lt;script&gt;" in html


def test_a_picture_enlarges(marker, site, browser):
    html = marker.receives({"plot.png": picture()})
    page = browser.new_page(viewport={"width": 1000, "height": 700})
    page.set_content(f"<style>{marker.staff.get('/staff/writeup.css').text}</style>{html}")
    page.locator("img").evaluate("img => img.src = 'data:,'")
    page.locator(".picture").evaluate("label => label.click()")
    assert page.locator("img").bounding_box()["width"] == 960
    page.mouse.click(5, 5)
    assert page.locator("img").bounding_box()["width"] < 100
    page.close()
