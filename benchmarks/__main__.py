"""`python benchmarks NAME [options]` runs the benchmark of that name."""

import runpy
import sys

NAMES = ("compare", "survey", "scale", "deadline_rush", "marking")

if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
    sys.exit(f"Name a benchmark: {', '.join(NAMES)}")
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
