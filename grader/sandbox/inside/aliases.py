"""What a name in a rubric's `forbid` stands for, and every other name that it goes by."""

from __future__ import annotations

import pkgutil
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import ModuleType
from typing import Any

# Where torch offers one kernel under one name. `Tensor.unfold` and `linalg.cond` are namesakes.
_KERNEL_HOMES = (
    "torch",
    "torch.Tensor",
    "torch.nn.functional",
    "torch.special",
    "torch.linalg",
    "torch.autograd",
    "torch._VF",
    "torch._C._nn",
)
_NAMESAKES = ("unfold", "cond")
_SYNONYMS = [
    group.split()
    for group in (
        "sigmoid expit",
        "logsigmoid log_sigmoid",
        "abs absolute",
        "clamp clip",
        "cat concat concatenate",
        "inv inverse",
        "pinv pinverse",
        "outer ger",
        "matmul mm bmm __matmul__ __rmatmul__",
        "pow __pow__ __rpow__ __ipow__",
        "neg negative __neg__",
        "add __add__ __radd__ __iadd__",
        "sub subtract __sub__ __rsub__ __isub__",
        "mul multiply __mul__ __rmul__ __imul__",
        "div divide true_divide __truediv__ __rtruediv__ __itruediv__",
        "transpose swapaxes swapdims",
        "layer_norm native_layer_norm",
        "batch_norm native_batch_norm",
        "group_norm native_group_norm",
        "dropout native_dropout",
        "cross_entropy cross_entropy_loss",
        "binary_cross_entropy BCE",
        "binary_cross_entropy_with_logits BCEWithLogits",
        "multi_head_attention_forward MultiheadAttention",
    )
]
_LAYER_ENDING = re.compile(r"(\dd|Loss)$")

Slot = tuple[Any, str]
"""A module or class, and the name of something in it."""


def resolve(name: str) -> object:
    """None if there is no such function, class or module."""
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return None
    return found if callable(found) or isinstance(found, ModuleType) else None


def kernel_names(name: str) -> list[str]:
    """The names of torch's kernel, if `name` is one, with its in-place and private forms."""
    home, _dot, last = name.rpartition(".")
    if home not in _KERNEL_HOMES or last in _NAMESAKES:
        return []
    stem = last if last.startswith("__") else last.strip("_")
    group = next((group for group in _SYNONYMS if stem in group), [stem])
    forms = (form for each in group if each[:2] != "__" for form in (f"{each}_", f"_{each}"))
    return [*group, *forms]


def slots_of(name: str, function: object) -> Iterator[Slot]:
    """Wherever its own package keeps this function, or the same kernel."""
    home, _dot, last = name.rpartition(".")
    yield resolve(home), last
    for module, key in slots_by_id(name.partition(".")[0]).get(id(function), ()):
        if vars(module).get(key) is function:
            yield module, key
    kernels = kernel_names(name)
    for owner in map(resolve, _KERNEL_HOMES if kernels else ()):
        yield from ((owner, key) for key in kernels if _is_function(getattr(owner, key, None)))


def slots_by_id(package: str) -> dict[int, list[Slot]]:
    """Where it keeps each callable. The template asks first: a fork copies all that it reads."""
    return _slots_by_id(package, len(sys.modules))


@lru_cache(maxsize=4)
def _slots_by_id(package: str, _imported: int) -> dict[int, list[Slot]]:
    slots: dict[int, list[Slot]] = {}
    for module in public_modules(package):
        for key, value in list(vars(module).items()):
            if callable(value):
                slots.setdefault(id(value), []).append((module, key))
    return slots


def layers_of(name: str) -> list[type]:
    """Torch's layers of the same name, as `nn.BatchNorm2d` is for `F.batch_norm`."""
    stems = {kernel.replace("_", "").lower() for kernel in kernel_names(name)}
    return [
        layer
        for key, layer in (vars(sys.modules["torch.nn"]) if stems else {}).items()
        if hasattr(layer, "forward") and stems & {key.lower(), _LAYER_ENDING.sub("", key).lower()}
    ]


def slots_in(module: ModuleType, package: str) -> Iterator[Slot]:
    """The public functions and classes of a module, less those that it merely imports."""
    top = package.partition(".")[0]
    for key, value in list(vars(module).items()):
        if key[:1] != "_" and callable(value):
            origin = f"{getattr(value, '__module__', None) or top}."
            is_compiled = _is_function(value) and not hasattr(value, "__code__")
            if origin.startswith(f"{top}." if is_compiled else f"{package}."):
                yield module, key


def public_modules(package: str) -> list[ModuleType]:
    """The package and those of its modules that have been imported."""
    return [
        module
        for name, module in list(sys.modules.items())
        if (name == package or (name.startswith(f"{package}.") and "._" not in name))
        and isinstance(module, ModuleType)
    ]


def _is_function(value: object) -> bool:
    return callable(value) and not isinstance(value, type | ModuleType)
