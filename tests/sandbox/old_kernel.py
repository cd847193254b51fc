"""Runs a command as if the kernel had no Landlock: `old_kernel.py [KEPT_FOLDER...] -- COMMAND`.

With folders, the command also gets temporary folders of its own, in which only those folders are
kept, so that it may change their permissions. That needs root.
"""

import ctypes
import errno
import os
import struct
import sys
from pathlib import Path

from grader.sandbox.confinement import libc, seccomp
from grader.sandbox.selftest.proof import SHARED_FOLDERS

CLONE_NEWNS, MS_BIND, MS_REC, MS_PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000
C = ctypes.CDLL(None, use_errno=True)


def mount(source, target, kind, flags):
    if C.mount(os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), None):
        raise OSError(ctypes.get_errno(), f"cannot mount {target}")


def use_own_temporary_folders(kept):
    if C.unshare(CLONE_NEWNS):
        raise OSError(ctypes.get_errno(), "cannot unshare")
    mount("none", "/", None, MS_REC | MS_PRIVATE)
    descriptors = {folder: os.open(folder, os.O_PATH) for folder in kept}
    for shared in filter(os.path.isdir, SHARED_FOLDERS):
        mount("tmpfs", shared, b"tmpfs", 0)
    for folder, descriptor in descriptors.items():
        Path(folder).mkdir(parents=True, exist_ok=True)
        mount(f"/proc/self/fd/{descriptor}", folder, None, MS_BIND | MS_REC)
    os.environ["TMPDIR"] = "/tmp"


def hide_landlock():
    steps = [
        (0x20, 0, 0, 0),  # load the call's number
        (0x35, 0, 2, 444),  # below the Landlock calls?
        (0x25, 1, 0, 446),  # above them?
        (0x06, 0, 0, 0x00050000 | errno.ENOSYS),
        (0x06, 0, 0, 0x7FFF0000),
    ]
    libc.prctl(libc.PR_SET_NO_NEW_PRIVS, 1)
    seccomp.load(b"".join(struct.pack("=HBBI", *step) for step in steps))


divider = sys.argv.index("--")
if folders := sys.argv[1:divider]:
    use_own_temporary_folders(folders)
hide_landlock()
os.execvp(sys.argv[divider + 1], sys.argv[divider + 1 :])
