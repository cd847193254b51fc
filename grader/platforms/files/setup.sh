#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail
# Without Landlock, student code runs as another user, who must be able to read Python.
umask 022

glibc=$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)
if [ "$(printf '%s\n' 2.28 "$glibc" | sort -V | head -n1)" != 2.28 ]; then
  echo "PyTorch needs glibc 2.28, and this base image has $glibc. Choose Ubuntu 22.04." >&2
  exit 1
fi

if python3 -I -m pip --version >/dev/null 2>&1; then
  :
elif command -v apt-get >/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y python3 python3-pip
else
  dnf install -y python3 python3-pip
fi
# The image's own Python is too old for the grader.
python3 -I /autograder/source/engine/grader/platforms/install.py /opt/grade --python 3.12
/opt/grade/venv/bin/python -I -m compileall -q /autograder/source/engine/grader
/opt/grade/venv/bin/python -I -c 'import grader.checks, torch'
