"""Classes in which each student has their own way of writing, drawn from `styles/`.

Every notebook is really run, so its table, its pictures and its saved output are its own.
"""

import base64
import hashlib
import io
import os
import re
import shutil
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import jinja2
from measure import CACHE, ROOT, cores
from nbformat import v4

STYLES = Path(__file__).with_name("styles")


@dataclass(frozen=True)
class Work:
    folder: Path
    mistake: str | None = None


@dataclass(frozen=True)
class Cohort:
    assignment: str
    size: int
    mistakes: tuple[str, ...] = ()  # a third of the students make one of these
    experiments: bool = True  # whether the notebook runs them, or a script did so elsewhere
    script_share: float = 0
    course: Path = ROOT

    def write(self, size: int, folder: Path) -> list[Work]:
        """Any first few students are as mixed as the class is."""
        with ProcessPoolExecutor(cores()) as pool:
            made = list(pool.map(self._made, range(size)))
        return [
            Work(shutil.copytree(source, folder / f"s{number:05}"), self._mistake(number))
            for number, source in enumerate(made)
        ]

    @property
    def _reference(self) -> Path:
        return self.course / "reference" / self.assignment

    def _mistake(self, number: int) -> str | None:
        is_wrong = self.mistakes and number % 3 == 1
        return self.mistakes[number // 3 % len(self.mistakes)] if is_wrong else None

    def _made(self, number: int) -> Path:
        """Running sixty notebooks takes a minute, so each is kept."""
        text = self._text(number)
        is_script = Random(number).random() < self.script_share
        folder = CACHE / "students" / hashlib.sha256(f"{is_script}{text}".encode()).hexdigest()
        if not folder.exists():
            draft = folder.with_suffix(f".{os.getpid()}")
            shutil.copytree(self._reference, draft, ignore=shutil.ignore_patterns("*.py", "__*"))
            with chdir(draft):
                self._hand_in(text, is_script)
            draft.rename(folder)
        return folder

    def _hand_in(self, text: str, is_script: bool) -> None:
        names: dict[str, Any] = {"__name__": "__main__"}
        parts = re.split(r"^# %%( text)?\n", text, flags=re.MULTILINE)[1:]
        cells = [
            v4.new_markdown_cell(source) if is_text else _run(source.strip(), names)
            for is_text, source in zip(parts[::2], parts[1::2], strict=True)
        ]
        if not self.experiments:  # the reference's loop makes the table, with their functions
            theirs: dict[str, Any] = {"__name__": "reference"}
            exec((self._reference / "solution.py").read_bytes(), theirs)
            theirs |= {name: names[name] for name in ("SEEDS", "build_model", "train")}
            with redirect_stdout(io.StringIO()):
                theirs["write_table"]()
        notebook = v4.new_notebook(cells=cells)
        if is_script:
            Path("solution.py").write_text(script_of(notebook), "utf-8")
        else:
            Path("solution.ipynb").write_text(v4.writes(notebook), "utf-8")

    def _text(self, number: int) -> str:
        random = Random(f"{self.assignment} {number}")
        source = (STYLES / f"{self.assignment}.jinja").read_text("utf-8")
        template: jinja2.Template = jinja2.Template(source, trim_blocks=True)
        return template.render(
            mistake=self._mistake(number),
            experiments=self.experiments,
            pick=lambda *choices: random.choice(choices),
            chance=lambda share: random.random() < share,
            some=lambda below, count: random.sample(range(below), count),
        )


def script_of(notebook: Any) -> str:
    cells = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return _without_magics("\n\n".join(cells)) + "\n"


def _without_magics(code: str) -> str:
    return re.sub(r"^[!%].*\n?", "", code, flags=re.MULTILINE)


def _run(source: str, names: dict[str, Any]) -> object:
    import torch
    from matplotlib import pyplot

    torch.set_num_threads(1)
    pyplot.switch_backend("agg")
    with redirect_stdout(io.StringIO()) as printed:
        exec(_without_magics(source).replace("plt.show()", ""), names)
    outputs = [v4.new_output("stream", text=printed.getvalue())] if printed.getvalue() else []
    for number in pyplot.get_fignums():
        pyplot.figure(number).savefig(picture := io.BytesIO())
        data = {"image/png": base64.b64encode(picture.getvalue()).decode()}
        outputs.append(v4.new_output("display_data", data))
    pyplot.close("all")
    return v4.new_code_cell(source, outputs=outputs)
