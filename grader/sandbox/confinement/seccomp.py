"""Compiles the policy for system calls into a seccomp filter, and loads it."""

from __future__ import annotations

import ctypes
import errno
import itertools
import os
import struct
import sys

from grader.sandbox.confinement import libc
from grader.sandbox.confinement.policy import OWN_PID, CallRule, policy
from grader.sandbox.confinement.syscall_numbers import ARCHITECTURES, FIRST_RECENT, numbers

_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_ALLOW, _ERRNO, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_FILTER_MODE = 2
_STEP = struct.Struct("=HBBI")


def available() -> bool:
    if os.uname().machine not in ARCHITECTURES or sys.maxsize < 2**32:
        return False
    try:
        libc.prctl(libc.PR_SET_SECCOMP, _FILTER_MODE, None)
    except OSError as error:
        # Only a kernel that has filters gets as far as reading the missing one.
        return error.errno == errno.EFAULT
    return False


class Filter:
    def __init__(self) -> None:
        self._program = compile_filter(os.uname().machine)

    def enter(self) -> None:
        load(self._program.replace(struct.pack("=I", OWN_PID), struct.pack("=I", os.getpid())))


def load(program: bytes) -> None:
    steps = ctypes.create_string_buffer(program, len(program))
    header = struct.pack("HP", len(program) // _STEP.size, ctypes.addressof(steps))
    libc.prctl(libc.PR_SET_SECCOMP, _FILTER_MODE, header)


def compile_filter(machine: str) -> bytes:
    """Runs of neighbouring calls share one comparison: loading costs time for each step."""
    known = numbers(machine)
    rules = {known[name]: rule for name, rule in policy().items() if name in known}
    refused = CallRule(errno.EPERM)
    steps = [
        _step(_LOAD, _ARCHITECTURE_AT),
        _step(_IF_EQUAL, ARCHITECTURES[machine], 1, 0),
        _step(_RETURN, _KILL),
        _step(_LOAD, _NUMBER_AT),
    ]
    for rule, run in itertools.groupby(range(FIRST_RECENT), lambda call: rules.get(call, refused)):
        body = _decide(rule)
        steps += [_step(_IF_ABOVE, max(run), len(body), 0), *body]
    # The C library falls back on an older call only if the kernel seems to lack the new one.
    return b"".join([*steps, _step(_RETURN, _ERRNO | errno.ENOSYS)])


def _decide(rule: CallRule) -> list[bytes]:
    if rule.error is None:
        return [_step(_RETURN, _ALLOW)]
    refuse, allow = _step(_RETURN, _ERRNO | rule.error), _step(_RETURN, _ALLOW)
    if not rule.unless:
        return [refuse]
    steps = []
    for test in rule.unless:
        # The low half is all that the kernel reads of the arguments that the policy tests.
        steps += [_step(_LOAD, _ARGUMENTS_AT + 8 * test.position), _step(_AND, test.mask)]
        if test.negated:
            for value in test.values:
                steps += [_step(_IF_EQUAL, value, 0, 1), refuse]
            continue
        *others, last = test.values
        for position, value in enumerate(others):
            steps.append(_step(_IF_EQUAL, value, len(others) - position + 1, 0))
        steps += [_step(_IF_EQUAL, last, 1, 0), refuse]
    return [*steps, allow]


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return _STEP.pack(code, skip_if_true, skip_if_false, value)
