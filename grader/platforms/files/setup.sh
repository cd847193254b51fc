#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail
# Without Landlock, student code runs as another user, who must be able to read Python.
umask 022

if ! python3 -I -m pip --version >/dev/null 2>&1; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y python3 python3-pip
fi
# The image's own Python is too old for the grader.
python3 -I /autograder/source/engine/grader/platforms/install.py /opt/grade --python 3.12
/opt/grade/venv/bin/python -I -m compileall -q /autograder/source/engine/grader
/opt/grade/venv/bin/python -I -c 'import grader.checks, torch'
