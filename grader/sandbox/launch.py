"""The two ways to get a student process: forked from the warm template, or spawned."""

from __future__ import annotations

import os
import signal
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import msgspec

from grader.errors import MachineError
from grader.sandbox import channel
from grader.sandbox.scratch import remove
from grader.text import _

_PASSED_ON = ["LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]
if sys.platform == "win32":
    _PASSED_ON += ["SYSTEMROOT", "PATH", "WINDIR"]  # for torch's DLLs and matplotlib's fonts
_MALLOC = (
    "hugetlb=1",  # a heap of large pages forks in half the time
    "tcache_count=200",  # a step of training frees many small blocks, which the next one needs
    # It would raise these two to this by itself, but in each process afresh.
    f"mmap_threshold={2**25}",
    f"trim_threshold={2**26}",
)
_SECONDS_TO_END = 2
_WINDOWS_CRASHES = range(0xC0000000, 0xD0000000)  # exit codes, where Unix has a signal


@dataclass
class Child:
    """A confined process in which no student code has run yet."""

    pid: int
    connection: socket.socket
    mechanism: str
    interrupt: Callable[[], object]
    stop: Callable[[], int | None]  # kills it, and returns its exit code if that is known


class _Launcher:
    def __init__(self, scratch_root: Path, private: list[Path]) -> None:
        self._scratch_root = scratch_root
        self._private = private
        self._setup = channel.Setup(str(scratch_root), [str(path) for path in private])
        self._log = scratch_root / "log"

    def _python(
        self, module: str, argument: str, home: Path, prefix: list[str], **options: Any
    ) -> subprocess.Popen[bytes]:
        command = [
            sys.executable,
            "-P",
            "-m",
            module,
            msgspec.json.encode(self._setup).decode(),
            argument,
        ]
        with self._log.open("wb") as log:
            return subprocess.Popen(
                [*prefix, *command],
                cwd=home,
                env=_environment(home),
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the grader, which then cleans up
                **options,
            )

    def _listener(self, module: str, theirs: socket.socket) -> subprocess.Popen[bytes]:
        """A process that takes its orders from this socket."""
        return self._python(
            module,
            str(theirs.fileno()),
            self._home(),
            [],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )

    def _home(self) -> Path:
        (home := self._scratch_root / "libraries").mkdir(exist_ok=True)
        return home

    def _await_greeting(self, connection: socket.socket) -> str:
        greeting = b""
        while (byte := connection.recv(1)) != b"!":
            if not byte:
                raise self._failure()
            greeting += byte
        return greeting.decode()

    def _failure(self) -> MachineError:
        log = self._log.read_text("utf-8", "replace") if self._log.exists() else ""
        return MachineError(_("No process could be started for the code. {log}", log=log[-2000:]))


def can_fork() -> bool:
    return sys.platform == "linux" and not os.environ.get("GRADE_SPAWN")


class Origin(_Launcher):
    """Any process that is given `orders` can have its `Template` forked from this one."""

    def __init__(self) -> None:
        super().__init__(Path(tempfile.mkdtemp(prefix="grade-")).resolve(), [])
        with ExitStack() as undo:
            undo.callback(remove, self._scratch_root)
            self.orders, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            with theirs:
                self._process = self._listener("grader.sandbox.origin", theirs)
            undo.pop_all()

    def close(self) -> None:
        self.orders.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_END / 4)  # longer only if it is still importing
        self._process.kill()
        self._process.wait()
        remove(self._scratch_root)


class Template(_Launcher):
    """It is forked from the `origin`, once that has the `imports`, or else started afresh."""

    def __init__(
        self,
        scratch_root: Path,
        private: list[Path],
        origin: socket.socket | None,
        imports: list[str],
    ) -> None:
        super().__init__(scratch_root, private)
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            is_copy = origin and self._copy(origin, imports, theirs)
            self._process = None if is_copy else self._listener("grader.sandbox.template", theirs)

    @property
    def alive(self) -> bool:
        """It speaks only when asked, so anything to read is its end."""
        try:
            self._control.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def preload(self, imports: list[str]) -> None:
        with suppress(ConnectionError):  # `start` reports it
            self._control.send(msgspec.json.encode(channel.Preload(imports)))

    def start(self, order: channel.Start) -> Child:
        ours, theirs = socket.socketpair()
        with theirs:
            pid, mechanism = self._ask(order, [theirs.fileno()])
        self._await_greeting(ours)
        return Child(
            pid,
            ours,
            mechanism,
            interrupt=lambda: os.kill(pid, signal.SIGINT),
            stop=lambda: self._stop(pid),
        )

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        else:  # it stops its processes and ends, which closes the socket
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_WR)
                self._control.settimeout(_SECONDS_TO_END)
                while self._control.recv(1024):
                    pass
        self._control.close()

    def _copy(self, origin: socket.socket, imports: list[str], theirs: socket.socket) -> bool:
        order = channel.Copy(self._setup, imports, str(self._home()), str(self._log))
        with suppress(OSError):
            return socket.send_fds(origin, [msgspec.json.encode(order)], [theirs.fileno()]) > 0
        return False

    def _stop(self, pid: int) -> int | None:
        with suppress(MachineError):  # the template was killed, and its processes with it
            return int(self._ask(channel.Stop(pid), []))
        return None

    def _ask(self, order: msgspec.Struct, descriptors: list[int]) -> Any:
        with suppress(OSError):
            socket.send_fds(self._control, [msgspec.json.encode(order)], descriptors)
            if answer := self._control.recv(1024):
                return msgspec.json.decode(answer)
        self.close()  # it may be dying still, and must not pass for alive
        raise self._failure()


class Spawner(_Launcher):
    """Only pipes can be inherited everywhere, and only sockets time out; threads join the two."""

    alive = True

    def preload(self, imports: list[str]) -> None:
        """Nothing stays warm between spawned processes."""

    def start(self, order: channel.Start) -> Child:
        from grader.sandbox.confinement import launcher

        process = self._python(
            "grader.sandbox.spawned",
            msgspec.json.encode(order).decode(),
            Path(order.scratch),
            launcher(Path(order.scratch), self._private, order.given),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        ours, theirs = socket.socketpair()
        threading.Thread(target=_feed, args=(theirs, process.stdin), daemon=True).start()
        threading.Thread(target=_drain, args=(process.stdout, theirs), daemon=True).start()
        # On Windows, a virtual environment's `python` only starts the process that does the work.
        pid, mechanism = self._await_greeting(ours).split()

        def stop() -> int:
            process.kill()
            exit_code = process.wait()
            return -signal.SIGSEGV if exit_code in _WINDOWS_CRASHES else exit_code

        interrupt = channel.frame(channel.Interrupt())
        return Child(int(pid), ours, mechanism, lambda: ours.sendall(interrupt), stop)

    def close(self) -> None:
        """Each spawned process is stopped on its own."""


def _feed(source: socket.socket, pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe, source:
        while data := source.recv(2**16):
            pipe.write(data)
            pipe.flush()


def _drain(pipe: IO[bytes], target: socket.socket) -> None:
    with suppress(OSError), pipe:
        while data := os.read(pipe.fileno(), 2**16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def _environment(home: Path) -> dict[str, str]:
    search_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return {
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home)),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        **dict.fromkeys(("USER", "USERNAME"), "student"),
        "PYTHONPATH": os.pathsep.join(path for path in search_path if Path(path).is_absolute()),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{setting}" for setting in _MALLOC),
        "OMP_WAIT_POLICY": "PASSIVE",
        "CUDA_VISIBLE_DEVICES": "-1",
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLBACKEND": "Agg",
        "TORCHDYNAMO_DISABLE": "1",  # `torch.compile` would need to start a compiler
    }
