"""Makes the runs of the student's protocol again, each only once, and keeps what was measured."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product

from common.logits import as_logits, same_logits
from common.rounding import trained
from grader.checks import (
    Array,
    Model,
    Student,
    SubmissionError,
    _,
    as_model,
    depends_on,
    fail,
)
from grader.checks.networks import logits_of, read_mlp, regions_plot
from grader.figures import Panels, Plot
from hw09.data import Data, expect_same_data_again
from hw09.protocol import CONFIGS

Run = tuple[str, int]  # a config and a seed
Logits = dict[str, Array]  # by split. Unlike a model, they outlive the student's process


@dataclass
class Experiment:
    student: Student
    data: Data
    widths: dict[str, list[int]]
    seeds: list[int]
    steps: int
    _plots: dict[str, Plot] = field(default_factory=dict)
    _logits: dict[tuple[Run, int], Logits] = field(default_factory=dict)

    @property
    def runs(self) -> list[Run]:
        return list(product(CONFIGS, self.seeds))

    @property
    def few_steps(self) -> int:
        """A number that is small and is not the protocol's."""
        return 60 if self.steps == 50 else 50

    def short_run(self, config: str, seed: int) -> Model:
        """A new call, for a few steps."""
        return as_model(self.student.run(self.widths[config], seed, self.few_steps))

    def logits(self, run: Run, nudge: int = 0) -> Logits:
        """From the whole run. With a `nudge`, as another machine's rounding might leave it."""
        if (run, nudge) not in self._logits:
            config, seed = run
            model = trained(self.student.run, self.widths[config], seed, self.steps, nudge=nudge)
            self._logits[run, nudge] = self._measure(model)
            if not nudge and seed == self.seeds[0]:
                title = _("`{config}`, seed {seed}", config=config, seed=seed)
                self._plots[config] = regions_plot(title, model, *self.data["val"])
        return self._logits[run, nudge]

    def val_logits_after(self, run: Run, steps: int) -> Array:
        if steps == self.steps:
            return self.logits(run)["val"]
        config, seed = run
        return self._measure(trained(self.student.run, self.widths[config], seed, steps))["val"]

    def drawing(self) -> Panels:
        """Both networks, on the first seed."""
        for config in CONFIGS:
            self.logits((config, self.seeds[0]))
        plots = [self._plots[config] for config in CONFIGS]
        return Panels(_("What your `run` learns"), plots, _("The marks are the points of `val`."))

    def outputs(self, model: Model) -> Array:
        return logits_of(model, self.data["train"].points)

    def expect_repeatable(self) -> None:
        """No table can reproduce if a run does not."""
        if not same_logits(*(self.outputs(self.short_run(*self.runs[0])) for _call in range(2))):
            with depends_on("task"):
                expect_same_data_again(self.student)
            message = _("Two calls of `run` with the same arguments differ.")
            hint = _(
                "Print the starting weights and the first losses of two calls, to see where they "
                "part. Each call must first give `seed` to every generator that it uses, and only "
                "then build a new model."
            )
            fail(message, at=self.student.run, hint=hint)

    def _measure(self, model: Model) -> Logits:
        """To return probabilities is a fault of the model, and no second one of the table."""
        found = {name: logits_of(model, split.points) for name, split in self.data.items()}
        if ((found["train"] >= 0) & (found["train"] <= 1)).all() and _ends_in_sigmoid(model):
            return {name: as_logits(outputs) for name, outputs in found.items()}
        return found


def _ends_in_sigmoid(model: Model) -> bool:
    with suppress(SubmissionError):
        return read_mlp(model, 2, "relu").output_activation == "sigmoid"
    return False
