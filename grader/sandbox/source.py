"""What the check process knows of a program from its text alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from grader.errors import Location
from grader.intake import Program
from grader.result import Note
from grader.sandbox.channel import Place
from grader.text import _

# Slow imports that the template makes on a student's behalf, when their code has this pattern.
_POPULAR = {
    "numpy.random": re.compile(r"\b(import|from)\s[^\n#]*\b(numpy|torch)\b"),
    "torch": re.compile(r"^[^\n#]*\b(import|from)\s+([\w.]+( as \w+)?,\s*)*torch\b", re.MULTILINE),
    **{
        name: re.compile(rf"\b(import|from)\s[^\n#]*\b{name}\b")
        for name in ("einops", "pandas", "sklearn", "tqdm")
    },
    "matplotlib.pyplot": re.compile(r"\b(import|from)\s[^\n#]*\b(matplotlib|pylab|seaborn)\b"),
}
# Slow parts of torch that it imports on first use, and the signs of such a use.
_OF_TORCH = {
    "torch._dynamo": re.compile(
        r"torch\.(_dynamo|compile|export|func|utils\.checkpoint)\b|use_deterministic_algorithms"
        r"|(import|from) +(torch\w+|\w*lightning|functorch|timm|transformers)\b"
    ),
    "torch.fx.experimental.symbolic_shapes": re.compile(
        r"\.backward\((?!\)|retain_graph|create_graph)|grad_outputs|gradcheck\(|key_padding_mask"
        r"|broadcast_shapes|skip_init|nn\.Lazy"
    ),
}
_MISSPELT_INIT = re.compile(r"\s+def (_init_|__init_?|_init__|__innit__)\(")


def popular_in(lines: Iterable[str]) -> list[str]:
    starts = [line[:300] for line in lines]
    imports = "\n".join(line for line in starts if "import" in line)
    found = [name for name, pattern in _POPULAR.items() if pattern.search(imports)]
    code = "\n".join(starts) if "torch" in found else ""
    return found + [name for name, pattern in _OF_TORCH.items() if pattern.search(code)]


class Source:
    def __init__(self, program: Program) -> None:
        folder = PurePosixPath(program.file).parent
        self.file = program.file
        self.cells = [(cell.number, cell.code) for cell in program.cells]
        self.modules: Mapping[str, bytes] = {
            str(folder / name): code for name, code in program.modules.items()
        }
        self._text_cells = program.text_cells
        self._lines: dict[tuple[str, int | None], list[str]] = {
            (name, None): code.decode(errors="replace").split("\n")
            for name, code in self.modules.items()
        }
        for cell in program.cells:
            self._lines[program.file, cell.number] = cell.original.split("\n")

    def text_cell_defining(self, name: str) -> Location | None:
        word = re.escape(name)
        definition = re.compile(rf"\s*((def|class) +{word}\b|{word} *=(?!=))")
        for cell, text in self._text_cells.items():
            for number, line in enumerate(text.split("\n"), start=1):
                if definition.match(line):
                    return Location(self.file, number, cell, line.strip()[:200])
        return None

    def popular_imports(self, given: Iterable[bytes] = ()) -> list[str]:
        theirs = (module.decode(errors="replace").split("\n") for module in given)
        return popular_in(line for lines in (*self._lines.values(), *theirs) for line in lines)

    def slips(self) -> Iterator[Note]:
        """A misspelt constructor fails far from its cause, and Python's error never names it."""
        for (file, cell), lines in self._lines.items():
            for number, line in enumerate(lines, start=1):
                if found := _MISSPELT_INIT.match(line):
                    message = _(
                        "Python never calls `{name}`. The constructor is `__init__`, with two "
                        "underscores on each side.",
                        name=found[1],
                    )
                    yield Note(message, self.locate(Place(file, cell, number)))

    def locate(self, place: Place) -> Location | None:
        """The source line comes from our own copy, and a place that is not in it is dropped."""
        lines = self._lines.get((place.file, place.cell), [])
        if place.line == 0 and (lines or (self.cells and place.file == self.file)):
            return Location(place.file)
        if not 1 <= place.line <= len(lines):
            return None
        return Location(place.file, place.line, place.cell, lines[place.line - 1].strip()[:200])
