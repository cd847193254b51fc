"""Runs student code in a process of its own.

`host` starts processes, from a warm `template` where it can. `session` loads a program into one
and calls it, through `process`, which enforces the limits. `inside` is all that runs beside the
student's code, and `channel` and `values` are what crosses between the two. `confinement` is what
the operating system refuses that process, and `selftest` tests it before any student code
runs. `machine` and `shortages` keep the machine's trouble from being charged to the student.
"""
