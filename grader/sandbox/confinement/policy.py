"""The system calls that student code may make. Any other is refused."""

from __future__ import annotations

import errno
from typing import NamedTuple

OPEN_FILES = 256
OWN_PID = 0x7EADBEEF  # replaced in each process
# SIGHUP, SIGKILL and SIGTERM. Code may not send itself these, so a death by one is the machine's.
STOP_SIGNALS = (1, 9, 15)


class Argument(NamedTuple):
    """Holds if the argument's bits under `mask` are one of `values`, or none if `negated`."""

    position: int
    values: tuple[int, ...]
    mask: int = 0xFFFFFFFF
    negated: bool = False


class CallRule(NamedTuple):
    """The call gives `error` (0 feigns success, None allows it) unless every test holds."""

    error: int | None
    unless: tuple[Argument, ...] = ()


# Landlock, or file permissions, judge the paths.
_FILES = """
    read write readv writev pread64 pwrite64 preadv pwritev lseek sendfile close dup dup2 dup3
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat getdents getdents64
    getcwd chdir fchdir readlink readlinkat rename renameat renameat2 rmdir unlink unlinkat
    link linkat symlink symlinkat ftruncate flock pipe pipe2
"""
_WAITING = """
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    futex nanosleep clock_nanosleep pause restart_syscall wait4
"""
_SOCKET_PAIRS = "sendto recvfrom getsockname getpeername getsockopt shutdown"
_MEMORY = "brk munmap mremap mprotect madvise mincore membarrier"
_OWN_PROCESS = """
    exit exit_group set_tid_address set_robust_list rseq getrlimit getrusage times
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack alarm getitimer setitimer
"""
_FACTS = """
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp uname sysinfo getcpu
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min clock_gettime clock_getres gettimeofday time getrandom
"""
# Landlock does not judge these, and `shutil.copy` or `Path.touch` would fail on a refusal.
# Flushing and yielding are skipped too, as waiting for the disk or for a core is not charged.
# conda's OpenMP aborts if it may not choose its cores.
_FEIGNED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat umask
    fsync fdatasync msync fadvise64 sched_yield sched_setaffinity
"""
_UNSUPPORTED = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr fallocate"

_O_WRONLY, _O_RDWR, _O_ACCMODE, _O_TRUNC = 1, 2, 3, 0o1000
_MAP_SHARED, _MAP_PRIVATE, _MAP_ANONYMOUS, _MAP_GROWSDOWN, _MAP_HUGETLB = 1, 2, 0x20, 0x100, 0x40000
_THREAD = 0x100 | 0x200 | 0x400 | 0x10000  # CLONE_VM, _FS, _FILES and _THREAD
_AF_UNIX = _SOCK_STREAM = 1
# F_DUPFD to F_SETLKW, and F_DUPFD_CLOEXEC. Owners, leases and notifications all send signals.
_PLAIN_FCNTLS = (*range(8), 1030)
_PLAIN_IOCTLS = (0x541B, 0x5421, 0x5450, 0x5451)  # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_THREAD_NAMES = (15, 16)  # PR_SET_NAME, PR_GET_NAME


def policy() -> dict[str, CallRule]:
    allowed = " ".join((_FILES, _WAITING, _SOCKET_PAIRS, _MEMORY, _OWN_PROCESS, _FACTS))
    return {
        **dict.fromkeys(allowed.split(), CallRule(None)),
        **dict.fromkeys(_FEIGNED.split(), CallRule(0)),
        **dict.fromkeys(_UNSUPPORTED.split(), CallRule(errno.EOPNOTSUPP)),
        "open": _opening(1),
        "openat": _opening(2),
        # The watchdog must be able to look into every folder.
        "mkdir": _only(Argument(1, (0o700,), mask=0o700)),
        "mkdirat": _only(Argument(2, (0o700,), mask=0o700)),
        "mmap": _mapping(),
        "clone": _only(Argument(0, (_THREAD,), mask=_THREAD)),
        "kill": _only(Argument(0, (OWN_PID,)), Argument(1, STOP_SIGNALS, negated=True)),
        "tgkill": _only(Argument(0, (OWN_PID,)), Argument(2, STOP_SIGNALS, negated=True)),
        "prlimit64": _only(Argument(0, (0, OWN_PID))),
        "prctl": _only(Argument(0, _THREAD_NAMES)),
        "fcntl": _only(Argument(1, _PLAIN_FCNTLS)),
        "ioctl": CallRule(errno.ENOTTY, (Argument(1, _PLAIN_IOCTLS),)),
        # For asyncio. One end of a datagram pair could still send to any other socket.
        "socketpair": _only(Argument(0, (_AF_UNIX,)), Argument(1, (_SOCK_STREAM,), mask=0xF)),
    }


def _only(*tests: Argument) -> CallRule:
    return CallRule(errno.EPERM, tests)


def _opening(flags: int) -> CallRule:
    """Before its third version, Landlock lets a file be emptied by opening it without writing."""
    modes = (0, _O_WRONLY, _O_RDWR, _O_WRONLY | _O_TRUNC, _O_RDWR | _O_TRUNC)
    return _only(Argument(flags, modes, mask=_O_ACCMODE | _O_TRUNC))


def _mapping() -> CallRule:
    """The memory limit would not count shared anonymous pages, or those that pose as a stack."""
    kinds = (_MAP_PRIVATE, _MAP_PRIVATE | _MAP_ANONYMOUS, _MAP_SHARED)
    mask = _MAP_SHARED | _MAP_PRIVATE | _MAP_ANONYMOUS | _MAP_GROWSDOWN | _MAP_HUGETLB
    return _only(Argument(3, kinds, mask))
