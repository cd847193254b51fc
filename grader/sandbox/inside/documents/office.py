"""Word and OpenDocument files as HTML, with their equations as MathML."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

from grader.sandbox.inside.documents.equations import attribute, mathml, name_of

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element
    from zipfile import ZipFile

AddPicture = Callable[[bytes], str]

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OPEN_DOCUMENT = {"h": "h3", "p": "p", "list": "ul", "list-item": "li", "table": "table"}
_OPEN_DOCUMENT |= {"table-row": "tr", "table-cell": "td"}
_SPACES = {"s": " ", "tab": " ", "line-break": "<br>"}


def office_html(data: bytes, add_picture: AddPicture) -> str:
    from xml.etree.ElementTree import fromstring
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return _open_document(fromstring(archive.read("content.xml")), archive, add_picture)
        return _word(archive, add_picture)


def _word(archive: ZipFile, add_picture: AddPicture) -> str:
    """mammoth drops equations and charts, so each passes through it as a number."""
    from xml.etree.ElementTree import SubElement, fromstring, tostring
    from zipfile import ZipFile

    import mammoth

    document, aside = fromstring(archive.read("word/document.xml")), []
    for element in document.iter():
        name = name_of(element)
        if name in ("oMath", "oMathPara"):
            display = "inline" if name == "oMath" else "block"
            aside.append(f'<math display="{display}">{mathml(element)}</math>')
        elif name == "drawing" and not {"blip", "txbxContent"} & set(map(name_of, element.iter())):
            aside.append('<img src="">')
        else:
            continue
        element.clear()
        element.tag = f"{_WORD}r"
        SubElement(element, f"{_WORD}t").text = f"\ue000{len(aside) - 1}\ue001"
    with ZipFile(copy := io.BytesIO(), "w") as changed:
        for name in archive.namelist():
            is_body = name == "word/document.xml"
            changed.writestr(name, tostring(document) if is_body else archive.read(name))

    def placed(image: Any) -> dict[str, str]:
        with image.open() as file:
            return {"src": add_picture(file.read())}

    html = mammoth.convert_to_html(copy, convert_image=mammoth.images.img_element(placed)).value
    return re.sub("\ue000([0-9]+)\ue001", lambda match: aside[int(match[1])], html)


def _open_document(element: Element, archive: ZipFile, add_picture: AddPicture) -> str:
    name, address = name_of(element), attribute(element, "href").removeprefix("./")
    if name == "object" and f"{address}/content.xml" in archive.namelist():
        formula = re.search("(?s)<math.*</math>", archive.read(f"{address}/content.xml").decode())
        return formula[0].replace('display="block"', "") if formula else '<img src="">'
    if name == "image" and not address.startswith("ObjectReplacements/"):
        is_there = address in archive.namelist()
        return f'<img src="{add_picture(archive.read(address)) if is_there else ""}">'
    if name in ("annotation", "tracked-changes", "desc"):
        return ""
    inside = escape(element.text or "") + "".join(
        _open_document(child, archive, add_picture) + escape(child.tail or "") for child in element
    )
    tag = _OPEN_DOCUMENT.get(name)
    return f"<{tag}>{inside}</{tag}>" if tag else _SPACES.get(name, inside)
