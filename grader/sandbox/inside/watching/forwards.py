"""Makes `model.forward(x)` the same as `model(x)`, which is the only one that torch's hooks see."""

from __future__ import annotations

import inspect
import sys
from functools import partial
from types import FunctionType
from typing import Any

from torch import nn


class Forwards:
    """Covers `nn.Sequential` and the student's own kinds of module, until it is closed."""

    def __init__(self) -> None:
        self._originals: dict[Any, FunctionType] = {}
        waiting = [nn.Module]
        while waiting:
            self.cover(kind := waiting.pop())
            waiting += kind.__subclasses__()

    def cover(self, kind: Any) -> None:
        if kind is nn.Sequential or not kind.__module__.startswith("torch."):
            for owner in kind.__mro__:
                forward = vars(owner).get("forward")
                if isinstance(forward, FunctionType) and owner is not nn.Module:
                    self._originals[owner], owner.forward = forward, _Forward(forward)

    def close(self) -> None:
        for owner, forward in self._originals.items():
            owner.forward = forward


class _Forward:
    def __init__(self, function: FunctionType) -> None:
        self._function = function

    def __get__(self, module: Any, kind: type | None = None) -> Any:
        is_torch = sys._getframe(1).f_globals.get("__name__", "").startswith("torch.")
        if module is None or is_torch or not self._is_all_of(module):
            return self._function.__get__(module, kind)
        return partial(nn.Module.__call__, module)

    def _is_all_of(self, module: Any) -> bool:
        """Not so for `super().forward`, or where a call would run the student's own hooks too."""
        has_hooks = module._forward_hooks or module._forward_pre_hooks
        return inspect.getattr_static(module, "forward") is self and not has_hooks
