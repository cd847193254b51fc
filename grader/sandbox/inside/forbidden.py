"""Notices when the student's code calls what the rubric forbids.

Each forbidden function is replaced, before any of their code runs, by one that looks at its
caller. The call itself goes ahead, so there is no error for a `try` to hide.
"""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec
from types import FrameType, FunctionType, ModuleType
from typing import Any, Literal

from grader.sandbox.channel import Place
from grader.sandbox.inside import aliases
from grader.sandbox.inside.loader import Loader

Caller = Literal["student", "staff", "library"]

# Torch's modules that call whatever they are handed, on behalf of their own caller.
_GO_BETWEENS = (
    "torch.nn.modules.module",
    "torch.nn.modules.container",
    "torch.optim.optimizer",
    "torch.optim.lr_scheduler",
    "torch.autograd.functional",
    "torch.utils.checkpoint",
    "torch.utils._contextlib",
    "torch._functorch",
    "torch._dynamo",
    "torch._compile",
)
_BUILT_BY = "_built_by"


class ForbiddenCall(Exception):
    def __init__(self, name: str, place: Place | None) -> None:
        super().__init__(name)
        self.place = place


class _Watched:
    """Stands in for a function, and keeps its attributes, such as a ufunc's `reduce`."""

    def __init__(self, original: Any, on_call: Callable[[FrameType], None]) -> None:
        functools.update_wrapper(self, original, updated=())
        self._original, self._on_call = original, on_call

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        self._on_call(sys._getframe(1))
        return self._original(*arguments, **options)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else functools.partial(self, instance)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_original"), name)


class Forbidden:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._names: dict[int, str] = {}  # of each watched function and class, by its id
        self._packages: list[str] = []
        self._seen_modules: set[int] = set()
        self._import_depth = 0
        self._kernels: dict[str, str] = {}
        self._call: ForbiddenCall | None = None
        self._at_top_level: ForbiddenCall | None = None
        self._results: dict[str, tuple[object, ForbiddenCall]] = {}  # of calls at the top level

    def watch(self, names: list[str]) -> list[str]:
        """Returns the names that are unknown, or cannot be watched."""
        refused = [name for name in names if not self._watch(name)]
        self._watch_packages()
        self._watch_imports()
        if self._kernels:
            self._watch_operators()
        return refused

    def take(self) -> ForbiddenCall | None:
        """The first forbidden call since this was last asked."""
        call, self._call = self._call, None
        return call

    @contextmanager
    def loading(self) -> Iterator[None]:
        """A statement costs nothing by itself, but a check may go on to read what it computed."""
        self._at_top_level = None
        before = dict(vars(self._loader.module)) if self._names or self._packages else {}
        try:
            yield
        finally:
            self._call = None
            self._note_results(before)

    def _note_results(self, before: dict[str, object]) -> None:
        if call := self._at_top_level:
            for name, value in vars(self._loader.module).items():
                is_code = isinstance(value, FunctionType | type | ModuleType)
                if before.get(name) is not value and not is_code:
                    self._results[name] = (value, call)

    def note_read(self, module: ModuleType, name: str) -> None:
        """A check has taken `name` from one of the student's modules."""
        value = vars(module).get(name)
        result, call = self._results.get(name, (None, None))
        if call and result is value and module is self._loader.module:
            self._call = self._call or call
        elif alias := self._names.get(
            id(value.func if type(value) is functools.partial else value)
        ):
            place = self._loader.place_of_name(module, name)
            self._call = self._call or ForbiddenCall(alias, place)

    def _watch(self, name: str) -> bool:
        if "." not in name:  # importing it could take seconds, which most work would not
            self._packages.append(name)
            return find_spec(name) is not None
        found = aliases.resolve(name)
        if isinstance(found, ModuleType):
            self._packages.append(name)
            return True
        try:
            if isinstance(found, type):
                self._watch_class(found, name)
            elif found is not None:
                self._kernels |= dict.fromkeys(aliases.kernel_names(name), name)
                for owner, key in list(aliases.slots_of(name, found)):
                    self._watch_function(owner, key, name)
                for layer in aliases.layers_of(name):
                    self._watch_class(layer, name)
        except (TypeError, AttributeError):  # a type written in C, such as `numpy.ndarray`
            return False
        return found is not None

    def _watch_packages(self) -> None:
        for package in self._packages:
            for module in aliases.public_modules(package):
                if id(module) not in self._seen_modules:
                    self._seen_modules.add(id(module))
                    for _module, key in aliases.slots_in(module, package):
                        found, name = getattr(module, key), f"{module.__name__}.{key}"
                        with suppress(TypeError, AttributeError):
                            if isinstance(found, type):
                                self._watch_class(found, name)
                            else:
                                self._watch_function(module, key, name)

    def _watch_function(self, owner: Any, key: str, name: str) -> None:
        original = getattr(owner, key)
        if id(original) in self._names:
            return

        def on_call(frame: FrameType) -> None:
            is_direct = key.startswith("__") or key in frame.f_code.co_names
            if not self._call and self._caller(frame, is_direct) == "student":
                self._record(name, frame)

        watched = _Watched(original, on_call)
        is_static = isinstance(inspect.getattr_static(owner, key, None), staticmethod | classmethod)
        setattr(owner, key, staticmethod(watched) if is_static else watched)
        self._names[id(watched)] = name

    def _watch_class(self, kind: Any, name: str) -> None:
        """An object stays its maker's, so a check may hand the student one of its own."""

        def on_build(instance: Any, frame: FrameType) -> None:
            family = type(instance).__mro__
            own = [each for each in family if self._loader.owns_module(each.__module__)]
            if next(each for each in family if each not in own and issubclass(each, kind)) != kind:
                return  # another class of the library's, or of staff's, is built on it
            maker = "student" if own else self._caller(frame)
            place = self._loader.place_of_frame(frame) if maker == "student" else None
            if own and not self._loader.owns(frame.f_code.co_filename):
                place = self._loader.place_of_name(sys.modules[own[0].__module__], own[0].__name__)
            with suppress(TypeError):
                vars(instance)[_BUILT_BY] = (maker, place and (place.file, place.cell, place.line))
            if maker == "student":
                self._record(name, frame, place)

        def on_use(instance: Any, frame: FrameType) -> None:
            maker, built = getattr(instance, "__dict__", {}).get(_BUILT_BY, ("library", None))
            if self._call or maker == "staff":
                return
            is_borrowed = type(instance) is kind or not isinstance(instance, kind)
            if maker == "student" or (is_borrowed and self._caller(frame) == "student"):
                place = self._loader.place_of_frame(frame) or (built and Place(*built))
                self._record(name, frame, place)

        if id(kind) in self._names:
            return
        kind.__init__ = _observed(kind.__init__, on_build)
        for key in ("forward", "step", "fit", "predict", "__call__"):
            is_own = key != "__call__" or key in vars(kind)
            if is_own and isinstance(inspect.getattr_static(kind, key, None), FunctionType):
                setattr(kind, key, _observed(getattr(kind, key), on_use))
        self._names[id(kind)] = name

    def _watch_operators(self) -> None:
        """`torch.ops.aten.softmax`, and its overloads."""

        def on_call(operator: Any, frame: FrameType) -> None:
            name = self._kernels.get(operator.__name__.partition(".")[0])
            if name and self._caller(frame, is_direct=True) == "student":
                self._record(name, frame)

        operators = sys.modules["torch._ops"]
        for kind in (operators.OpOverloadPacket, operators.OpOverload):
            kind.__call__ = _observed(kind.__call__, on_call)

    def _watch_imports(self) -> None:
        """Sees checks read the student's modules, and forbidden packages arrive."""
        guard, loader, execute = self, self._loader, SourceFileLoader.exec_module

        class StudentsModule(ModuleType):
            def __getattribute__(self, name: str) -> Any:
                if name[:2] != "__":
                    frame = sys._getframe(1)
                    code = frame.f_code  # `import *` names nothing, and so reads nothing
                    is_named = name in code.co_names or "getattr" in code.co_names
                    if is_named and guard._caller(frame, is_direct=True) == "staff":
                        guard.note_read(self, name)
                return super().__getattribute__(name)

        def create_module(_importer: object, spec: ModuleSpec) -> ModuleType | None:
            return StudentsModule(spec.name) if loader.owns(spec.origin or "") else None

        def exec_module(importer: SourceFileLoader, module: ModuleType) -> None:
            is_library = not loader.is_in_folder(importer.path)
            self._import_depth += is_library
            try:
                execute(importer, module)
            finally:
                self._import_depth -= is_library
            if not self._import_depth:
                self._watch_packages()

        loader.module.__class__ = StudentsModule
        SourceFileLoader.create_module = create_module  # type: ignore[assignment]
        if self._packages:
            SourceFileLoader.exec_module = exec_module  # type: ignore[assignment]

    def _caller(self, frame: FrameType | None, is_direct: bool = False) -> Caller:
        while frame:
            file, module = frame.f_code.co_filename, frame.f_globals.get("__name__")
            if self._loader.owns(file):
                return "student"
            is_go_between = not is_direct and str(module).startswith(_GO_BETWEENS)
            if not (is_go_between or file in ("<string>", __file__)):
                is_installed = os.path.isabs(file) and not self._loader.is_in_folder(file)  # noqa: PTH117
                return "library" if is_installed or file.startswith("<frozen") else "staff"
            frame = frame.f_back
        return "library"

    def _record(self, name: str, frame: FrameType | None, place: Place | None = None) -> None:
        call = ForbiddenCall(name, place or self._loader.place_of_frame(frame))
        while frame:
            if frame.f_code.co_name == "<module>" and self._loader.owns(frame.f_code.co_filename):
                if frame.f_globals is vars(self._loader.module):
                    self._at_top_level = self._at_top_level or call
                return  # whichever check happens to import it first has not reached it
            frame = frame.f_back
        self._call = self._call or call


def _observed(method: Any, observe: Callable[[Any, FrameType], None]) -> Any:
    @functools.wraps(method)
    def observed(instance: Any, /, *arguments: Any, **options: Any) -> Any:
        observe(instance, sys._getframe(1))
        if method is object.__init__:  # which takes no arguments once it is overridden
            return None
        return method(instance, *arguments, **options)

    return observed
