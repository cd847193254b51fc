"""The `student` fixture: the submission's names, used as if they were in this process."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.checks.coerce import Array, as_array, show, wrong_kind
from grader.checks.verdicts import CheckFailure
from grader.errors import CourseError, Location, SubmissionError
from grader.sandbox.arrays import dtype_named
from grader.sandbox.exchange import Kept, claimed
from grader.sandbox.faults import StudentError
from grader.sandbox.session import Session
from grader.sandbox.values import Tensor
from grader.text import Text, _


@dataclass(frozen=True)
class Call:
    """A call to student code. It is put into words only if the check fails."""

    function: str  # the top-level name that it goes back to
    describe: Callable[[], str]
    is_body: bool = False
    describe_result: Callable[[], str] | None = None  # once it has returned


class Link:
    """What a `Student` and its handles share: the session, the seeds and the last call."""

    def __init__(self, session: Session, next_seed: Callable[[], int]) -> None:
        self.session = session
        self.last_call: Call | None = None
        self.handles_made = 0
        self.before_call: Callable[[Sequence[object]], None] = lambda _inputs: None
        self._next_seed = next_seed

    def ask(self, call: Call, subject: Text, operation: str, *arguments: object) -> Any:
        self.last_call = call
        seed = self._next_seed() if operation in ("call", "outputs") else 0
        try:
            found = self.session.request(operation, [*arguments], subject, self.wrapper(call), seed)
        except SubmissionError as error:
            error.during_call = True
            raise
        self.last_call = replace(call, describe_result=lambda: show(found))
        return found

    def wrapper(self, origin: Call) -> Callable[[Kept], Handle]:
        def wrap(kept: Kept) -> Handle:
            self.handles_made += 1
            return (Model if kept.reference.is_model else Handle)(self, kept, origin)

        return wrap


class _ReadOnly:
    """Setting an attribute here would leave the student's own object as it was."""

    def __setattr__(self, name: str, value: object) -> None:
        if name not in ("_link", "_kept", "_origin"):
            raise CourseError(stays_behind())
        super().__setattr__(name, value)


def stays_behind() -> Text:
    return _(
        "The student's objects stay in their process, and tensors come back as NumPy copies. To "
        "set, index, iterate over, compute with or differentiate one, do it in the body of an "
        "`@inside` function, and return the values to judge."
    )


class Student(_ReadOnly):
    """`student.train` is the submission's `train`: a copy if it is plain data, else a `Handle`.

    Random generators are seeded afresh, and differently, before every call.
    """

    def __init__(self, link: Link) -> None:
        self._link = link

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._link.last_call = call = Call(name, lambda: name)
        return self._link.session.get(name, self._link.wrapper(call))


class Handle(_ReadOnly):
    """A function or other object that stays in the student process."""

    def __init__(self, link: Link, kept: Kept, origin: Call) -> None:
        self._link = link
        self._kept = kept
        self._origin = origin

    @property
    def where(self) -> Location | None:
        """Where the function is defined, or the one that returned this object."""
        return self._link.session.definition_of(self._origin.function)

    def __call__(self, /, *arguments: object, **options: object) -> Any:
        def describe() -> str:
            named = [f"{name}={_written(value)}" for name, value in options.items()]
            return f"{self._origin.describe()}({', '.join([*map(_written, arguments), *named])})"

        name = self._origin.function
        if not self._kept.reference.is_callable:
            wrong_kind(self, name, _("a function"))
        subject = Text.verbatim(f"`{name}`")
        self._link.before_call([*arguments, *options.values()])
        return self._link.ask(Call(name, describe), subject, "call", self, arguments, options)

    def attribute(self, name: str) -> Any:
        call = Call(self._origin.function, lambda: f"{self._origin.describe()}.{name}")
        return self._link.ask(call, Text.verbatim(f"`.{name}`"), "getattr", self, name)

    def __bool__(self) -> bool:
        wrong_kind(self, "result", _("`True` or `False`"))

    def __repr__(self) -> str:
        return f"<{self._kept.reference.type_name}>"


@dataclass(frozen=True)
class Parameter:
    name: str
    value: Array
    grad: Array | None
    trainable: bool


class Model(Handle):
    """Any `nn.Module`. Inputs reach it in its own dtype, in evaluation mode, without gradients."""

    def outputs(self, inputs: ArrayLike, parameters: Sequence[ArrayLike] | None = None) -> Array:
        """Run the model. `parameters`, in the order of `parameters()`, stand in for this run."""
        batch = self._batch(inputs)
        values = None if parameters is None else [tensor(value) for value in parameters]
        found = self._inspect(
            "outputs", batch, values, written=lambda: f"(tensor({show(batch.array)}))"
        )
        return as_array(found, "model(x)", finite=False)

    def parameters(self) -> list[Parameter]:
        """The parameters, in the order in which the model defines them."""
        listing = claimed(
            self._inspect("parameters"), list[tuple[str, Any, Any, bool]], self._subject
        )
        try:
            return [
                Parameter(
                    name[:80],
                    as_array(value, name[:80]),
                    None if grad is None else as_array(grad, f"{name[:80]}.grad", finite=False),
                    trainable,
                )
                for name, value, grad, trainable in listing
            ]
        except CheckFailure as failure:
            failure.discreet = None  # it would have a name that student code chose
            raise

    def set_parameters(self, values: Sequence[ArrayLike]) -> None:
        self._inspect("set_parameters", [tensor(value) for value in values])
        # The call that built it would give other weights, so an example must not show that call.
        self._origin = Call(self._origin.function, lambda: "model", self._origin.is_body)

    def order_of_use(self, inputs: ArrayLike) -> list[int]:
        """Positions in `parameters()`, in the order in which a forward pass first uses them."""
        return claimed(self._inspect("order_of_use", self._batch(inputs)), list[int], self._subject)

    def sharing_memory(self) -> list[tuple[str, str]]:
        """The names of each two parameters that cannot be changed apart."""
        return claimed(self._inspect("sharing_memory"), list[tuple[str, str]], self._subject)

    def tensor(self, values: ArrayLike) -> Tensor:
        """An argument that arrives as a tensor of this model's dtype."""
        is_double = claimed(self._inspect("dtype"), str, self._subject) == "float64"
        return tensor(values, "float64" if is_double else "float32")

    @property
    def _subject(self) -> Text:
        return _("The model from `{function}`", function=self._origin.function)

    def _batch(self, inputs: ArrayLike) -> Tensor:
        """Whole numbers stay so, as they may be the ids of tokens."""
        batch = tensor(inputs, "int64" if np.asarray(inputs).dtype.kind in "iu" else "float64")
        self._link.before_call([batch])
        return batch

    def _inspect(self, operation: str, *arguments: object, written: Callable[[], str] = str) -> Any:
        call = Call(self._origin.function, lambda: self._origin.describe() + written())
        return self._link.ask(call, self._subject, operation, self, *arguments)


def tensor(values: ArrayLike, dtype: str = "float64") -> Tensor:
    """An argument that arrives as a `torch.Tensor`. Any other array arrives as nested lists."""
    return Tensor(np.asarray(values, dtype_named(dtype)).view(dtype_named(dtype)))


def as_model(value: object, name: str = "result") -> Model:
    if not isinstance(value, Model):
        wrong_kind(value, name, _("an `nn.Module`"))
    return value


@contextmanager
def expect_error(kind: type[Exception], *, mistake: str | None = None) -> Iterator[None]:
    """Student code in this block must raise `kind`. If it raises nothing, `mistake` is named."""
    try:
        yield
    except StudentError as error:
        # A starter's stub raises this, which is a `RuntimeError` too.
        if "NotImplementedError" in error.kinds and kind is not NotImplementedError:
            raise
        if kind.__name__ in error.kinds:
            return
        instead = _("This input should raise `{kind}`.", kind=kind.__name__)
        message = _("{miss} {how}", miss=error.message, how=instead)
        failure: SubmissionError = CheckFailure(message, about_last_call=True)
        failure.where = error.where
        raise failure from None
    message = _("This input should raise `{kind}`, but nothing was raised.", kind=kind.__name__)
    unraised = CheckFailure(message, mistake=mistake, about_last_call=True)
    unraised.shows_result = True  # code often returns the error, or a value in its place
    raise unraised


def _written(value: object) -> str:
    return value._origin.describe() if isinstance(value, Handle) else show(value)
