"""One student process, seen from the check process: a request, then a reply or a limit."""

from __future__ import annotations

import selectors
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from grader.errors import MachineError
from grader.limits import Limits
from grader.sandbox import channel
from grader.sandbox.confinement.policy import STOP_SIGNALS
from grader.sandbox.launch import Child
from grader.sandbox.machine import Machine
from grader.sandbox.scratch import Scratch, remove
from grader.sandbox.shortages import Shortages
from grader.sandbox.watchdog import Resource, Watchdog
from grader.text import _

GRACE_SECONDS = 0.5  # to unwind after an interrupt, before being killed
WALL_FACTOR = 20
NOTICEABLE_SECONDS = 0.003  # long enough to have filled a disk quota, or started many threads


@dataclass
class Exceeded:
    resource: Resource
    place: channel.Place | None = None


@dataclass
class Ended:
    """The process died, or (with no exit code) broke the protocol."""

    exit_code: int | None


Outcome = channel.Returned | channel.Raised | Exceeded | Ended


class StudentProcess:
    def __init__(self, child: Child, scratch: Scratch, limits: Limits, machine: Machine) -> None:
        self.alive = True
        self.mechanism = child.mechanism
        self._child = child
        self.scratch = scratch
        self._watchdog = Watchdog(child.pid, scratch, limits)
        self._machine = machine
        self._shortages = Shortages(child.pid, scratch, limits)
        self.start_up_seconds = self._watchdog.start_up_seconds
        self._received = bytearray()
        self._number = 0
        self._note(self._shortages.of_disk(0) or self._shortages.of_files())

    @property
    def seconds(self) -> float:
        return self._watchdog.seconds

    def request(
        self,
        operation: str,
        arguments: Any,
        seed: int,
        seconds: float,
        arrays: Sequence[memoryview] = (),
        room: int = 0,
    ) -> Outcome:
        """Raises `MachineError` if the process was killed from outside, or starved of time."""
        self._number += 1
        request = channel.Request(self._number, operation, arguments, seed, [*arrays], room)
        with self._machine.watching():
            outcome = self._request(request, seconds)
            if isinstance(outcome, channel.Raised) and self.alive:
                self._note(self._shortages.behind(outcome))
            return outcome

    def close(self) -> int | None:
        """Returns the exit code, unless it is unknown."""
        if not self.alive:
            return None
        self.alive = False
        try:
            return self._child.stop()
        finally:
            self._child.connection.close()
            remove(self.scratch.path)

    def _request(self, request: channel.Request, seconds: float) -> Outcome:
        message = channel.frame(request)
        began = time.monotonic()
        try:
            outcome = self._exchange(memoryview(message), seconds, request.room)
        except channel.MalformedError:
            self.close()
            return Ended(None)
        except ConnectionError:
            return self._hung_up()
        # Looking now blames the call that used something up, not the next one.
        lasted = time.monotonic() - began > NOTICEABLE_SECONDS
        is_suspect = lasted or isinstance(outcome, channel.Raised)  # a refused write is quick
        if self.alive and is_suspect and (exhausted := self._look()):
            self.close()
            return Exceeded(exhausted)
        return outcome

    def _hung_up(self) -> Ended:
        # Closing kills it too, so its exit code tells something only if it had ended already.
        had_ended = self._watchdog.ends_within(GRACE_SECONDS)
        self._note(self._shortages.of_disk(0))
        exit_code = self.close()
        if not had_ended:
            return Ended(None)
        if exit_code is None or -exit_code in STOP_SIGNALS:
            message = _(
                "The process that ran the code was killed from outside, perhaps because the "
                "machine ran out of memory."
            )
            raise MachineError(message)
        if exit_code < 0:  # a library in C aborts when it gets no memory
            self._note(self._shortages.of_memory())
        return Ended(exit_code)

    def _look(self, owes_reply: Callable[[], bool] = lambda: False) -> Resource | None:
        exhausted = self._watchdog.look(owes_reply)
        if exhausted is None:
            self._note(self._shortages.of_disk(self._watchdog.deleted_bytes))
        return exhausted

    def _note(self, shortage: MachineError | None) -> None:
        self._machine.shortage = self._machine.shortage or shortage

    def _is_its_turn(self, sending: bool) -> bool:
        """Whether we are waiting for the process, and not it for us."""
        with selectors.DefaultSelector() as selector:
            event = selectors.EVENT_WRITE if sending else selectors.EVENT_READ
            selector.register(self._child.connection, event)
            return not selector.select(0)

    def _exchange(self, unsent: memoryview, seconds: float, room: int) -> Outcome:
        watchdog, connection = self._watchdog, self._child.connection
        exhausted = self._look() if watchdog.until_next_look() <= 0 else None
        deadline = watchdog.seconds + seconds
        backstop = time.monotonic() + WALL_FACTOR * (seconds + GRACE_SECONDS)
        overrun: Exceeded | None = None
        located = False
        while exhausted is None:
            connection.settimeout(max(watchdog.until_next_look(), 0.001))
            with suppress(TimeoutError):
                if unsent:
                    unsent = unsent[connection.send(unsent) :]
                elif data := connection.recv(2**16):
                    self._received += data
                else:
                    raise ConnectionResetError
            while reply := channel.take_reply(self._received, room):
                if reply.number != self._number:
                    raise channel.MalformedError("a reply to no request")
                if not isinstance(reply, channel.Interrupted):
                    return overrun or reply
                if overrun is None or located:
                    raise channel.MalformedError("nothing was interrupted")
                overrun.place, located = reply.place, True
            if watchdog.until_next_look() > 0:
                continue
            exhausted = self._look(partial(self._is_its_turn, bool(unsent)))
            if overrun and watchdog.seconds > deadline:
                self.close()
                return overrun
            if watchdog.seconds > deadline:
                overrun, deadline = Exceeded("time"), watchdog.seconds + GRACE_SECONDS
                with suppress(ProcessLookupError, TimeoutError):  # it is killed after the grace
                    self._child.interrupt()
            if time.monotonic() > backstop:
                self.close()
                raise MachineError(_("This machine is too busy to run the code."))
        self.close()
        return Exceeded(exhausted)
