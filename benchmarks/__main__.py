"""`python benchmarks NAME [options]` runs the benchmark of that name."""

import compileall
import os
import runpy
import sys

from measure import ROOT

NAMES = ("compare", "commands", "survey", "scale", "large", "term", "deadline_rush", "marking")

if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
    sys.exit(f"Name a benchmark: {', '.join(NAMES)}")
# An installed package has its bytecode, and so has every peer.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
compileall.compile_dir(ROOT / "grader", quiet=1)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
