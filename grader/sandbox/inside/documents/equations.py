"""Word's equations (Office Math Markup) as MathML. Of an unknown construct, the text is kept."""

from __future__ import annotations

import re
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# Each construct's MathML element, and the children that it takes, in order.
_LAYOUTS = {
    "f": ("mfrac", "num", "den"),
    "sSub": ("msub", "e", "sub"),
    "sSup": ("msup", "e", "sup"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "rad": ("mroot", "e", "deg"),
    "limLow": ("munder", "e", "lim"),
    "limUpp": ("mover", "e", "lim"),
}
_ACCENTS = {
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "¯",
    "\u0305": "¯",
    "\u0307": "˙",
    "\u20d7": "→",
}


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def mathml(element: Element) -> str:
    name = name_of(element)

    def parts(wanted: str) -> list[str]:
        return [mathml(child) for child in element.findall(f"{{*}}{wanted}")]

    def part(wanted: str) -> str:
        return f"<mrow>{''.join(parts(wanted))}</mrow>"

    def sign(setting: str, default: str) -> str:
        found = element.find(f"{{*}}{name}Pr/{{*}}{setting}")
        character = default if found is None else attribute(found, "val")
        return f"<mo>{escape(_ACCENTS.get(character, character))}</mo>"

    if name in _LAYOUTS:
        tag, *children = _LAYOUTS[name]
        return f"<{tag}>{''.join(map(part, children))}</{tag}>"
    match name:
        case "t":
            return "".join(map(_token, re.findall(r"\d+\.?\d*|[A-Za-z]+|\S", element.text or "")))
        case "d":
            inside = sign("sepChr", "|").join(parts("e"))
            return f"<mrow>{sign('begChr', '(')}{inside}{sign('endChr', ')')}</mrow>"
        case "nary":
            limits = part("sub") + part("sup")
            return f"<munderover>{sign('chr', '∫')}{limits}</munderover>{part('e')}"
        case "acc" | "bar":
            accent = sign("chr", "^" if name == "acc" else "¯")
            return f'<mover accent="true">{part("e")}{accent}</mover>'
        case "m":
            return f"<mtable>{''.join(parts('mr'))}</mtable>"
        case "mr":
            return f"<mtr>{''.join(f'<mtd>{cell}</mtd>' for cell in parts('e'))}</mtr>"
        case "eqArr":
            rows = "".join(f"<mtr><mtd>{row}</mtd></mtr>" for row in parts("e"))
            return f"<mtable>{rows}</mtable>"
    return "" if name == "del" else "".join(map(mathml, element))


def _token(text: str) -> str:
    tag = "mn" if text[0].isdigit() else "mi" if text.isalpha() else "mo"
    stretch = ' stretchy="false"' if tag == "mo" else ""
    return f"<{tag}{stretch}>{escape(text)}</{tag}>"
