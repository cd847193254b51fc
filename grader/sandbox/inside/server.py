"""Answers the check process's requests, one at a time, until the channel closes."""

from __future__ import annotations

import io
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from types import FrameType, FunctionType
from typing import IO, Any

from grader.sandbox import channel, values
from grader.sandbox.inside import documents, libraries, models, notebook, probes
from grader.sandbox.inside.bodies import Bodies
from grader.sandbox.inside.forbidden import Forbidden, ForbiddenCall
from grader.sandbox.inside.loader import Loader
from grader.sandbox.inside.statements import OutOfTime
from grader.sandbox.output import HeadAndTail
from grader.sandbox.scratch import lay

RESTORED_TIME = 10**9


class NotDefined(Exception):
    pass


class _Printed(io.RawIOBase):
    def __init__(self) -> None:
        self.text = HeadAndTail()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.text.add(bytes(data).decode(errors="replace"))
        return len(data)

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Stay open: the check process still wants what was printed."""


class Server:
    def __init__(self, scratch: Path, replies: IO[bytes]) -> None:
        self._scratch = scratch
        self._replies = replies
        self._loader = Loader(scratch)
        self._forbidden = Forbidden(self._loader)
        bodies = Bodies(self._loader)
        self._printed = _Printed()
        self._kept: dict[int, object] = {}
        self._functions: dict[str, object] | None = {}  # as last fetched; None under watch
        self._running: int | None = None
        self._operations: dict[str, Callable[..., object]] = {
            "convert": documents.convert,
            "converted_picture": documents.picture,
            "probe": probes.are_refused,
            "prepare": self._loader.prepare,
            "plan": self._loader.plan,
            "forbid": self._forbidden.watch,
            "execute": self._execute,
            "restore": self._restore,
            "get": self._get,
            "getattr": getattr,
            "call": self._call,
            "import": bodies.load,
            "run": bodies.run,
            "whereabouts": bodies.whereabouts,
            "watch": self._watch,
            "parameters": models.parameters,
            "set_parameters": models.set_parameters,
            "sharing_memory": models.sharing_memory,
            "dtype": models.dtype_name,
            "outputs": models.outputs,
            "order_of_use": models.order_of_use,
        }

    def serve(self, requests: Iterable[channel.Request]) -> None:
        self._settle_in()
        for request in requests:
            self._send(self._answer(request))

    def _settle_in(self) -> None:
        os.chdir(self._scratch)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), str(self._scratch)))
        tempfile.tempdir = None
        sys.dont_write_bytecode = True
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self._printed,
            encoding="utf-8",
            errors="replace",
            write_through=True,
        )
        notebook.install()

    def _answer(self, request: channel.Request) -> bytearray:
        try:
            try:
                signal.signal(signal.SIGINT, self._interrupt)
                self._running = request.number
                arguments = values.decode(
                    request.arguments, self._resolve, True, request.arrays, values.SENT
                )
                request.arrays.clear()  # which frees the message
                libraries.fit()
                if request.seed:
                    libraries.reseed(request.seed)
                result = self._operations[request.operation](*arguments)
                arrays: list[memoryview] = []
                room = values.Room(request.room) if request.room else values.ORDINARY
                value = values.encode(result, self._keep, True, arrays, room)
            finally:
                self._running = None
                if call := self._forbidden.take():
                    raise call  # in place of any result or error
            reply = channel.frame(
                channel.Returned(request.number, self._output(), value, arrays, self._is_as_got())
            )
            if channel.is_too_long(len(reply), arrays, request.room):
                raise values.TooLargeError
            return reply
        except BaseException as error:
            return channel.frame(self._describe(request.number, error))

    def _describe(self, number: int, error: BaseException) -> channel.Raised:
        try:
            message = error.msg if isinstance(error, SyntaxError) else str(error)
        except Exception:
            message = ""
        missing = error.name if isinstance(error, NameError | ImportError) else None
        return channel.Raised(
            number,
            self._output(),
            [kind.__name__ for kind in type(error).__mro__[:100]],
            # The scratch folder's name differs on every run, and means nothing to the student.
            f"{message}"[:2000].replace(str(self._scratch), ".").encode(errors="replace").decode(),
            missing if isinstance(missing, str) else "",
            error.place if type(error) is ForbiddenCall else self._loader.place_of_error(error),
            self._loader.caller_of_error(error),
        )

    def _output(self) -> str:
        return self._printed.text.take().replace(str(self._scratch), ".")

    def _send(self, frame: bytearray) -> None:
        self._replies.write(frame)
        self._replies.flush()

    def _interrupt(self, _signal: int, frame: FrameType | None) -> None:
        if self._running is not None:
            place = self._loader.place_of_frame(frame)
            self._send(channel.frame(channel.Interrupted(self._running, place)))
            raise OutOfTime

    def _execute(self, indices: list[int]) -> None:
        self._loader.execute(indices, self._forbidden.loading)

    def _restore(self, name: str, content: bytes | str, is_first_piece: bool) -> None:
        """`content` is a piece of a file, or the place of given data."""
        path = self._scratch / name
        if is_first_piece:
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(PermissionError):  # Windows deletes no open file, but lets us empty it
                path.unlink(missing_ok=True)  # whoever has it open keeps the other file
        if isinstance(content, str):
            lay(path, Path(content))
            return
        with path.open("wb" if is_first_piece else "ab") as file:
            file.write(content)
        with suppress(OSError):  # so that a write in this same clock tick still shows
            os.utime(path, (RESTORED_TIME, RESTORED_TIME))

    def _watch(self, may_stop: bool, keeps_samples: bool) -> None:
        from grader.sandbox.inside.watching.watcher import Watcher

        self._functions = None  # the watcher must see each name that a check asks for
        Watcher(self._operations, self._loader, may_stop, keeps_samples)

    def _get(self, name: str) -> object:
        if name not in vars(self._loader.module):
            raise NotDefined(name)
        self._forbidden.note_read(self._loader.module, name)
        value = vars(self._loader.module)[name]
        if self._functions is not None and type(value) is FunctionType:
            self._functions[name] = value
        return value

    def _is_as_got(self) -> bool:
        names = vars(self._loader.module)
        if self._functions and all(names.get(n) is f for n, f in self._functions.items()):
            return True
        if self._functions:
            self._functions.clear()
        return False

    def _call(self, function: Any, arguments: list[Any], options: dict[str, Any]) -> object:
        libraries.enable_gradients()
        return function(*arguments, **options)

    def _keep(self, value: object) -> values.Reference:
        self._kept[id(value)] = value
        kind = type(value).__name__
        return values.Reference(id(value), kind, models.is_model(value), callable(value))

    def _resolve(self, reference: values.Reference) -> object:
        return self._kept[reference.number]


def read_messages(stream: IO[bytes]) -> Iterable[channel.Request | channel.Interrupt]:
    while len(header := stream.read(channel.HEADER.size)) == channel.HEADER.size:
        yield channel.decode_request(stream.read(channel.HEADER.unpack(header)[0]))
