"""Grades the submissions that arrive on standard input, so that a test can choose the machine."""

import json
import sys
from pathlib import Path

from grader.course import load_course
from grader.errors import IsolationError
from grader.grading import Grader
from grader.intake import submission_from_files

course, *private = map(Path, sys.argv[1:])
with Grader(load_course(course), private=private) as grader:
    for line in sys.stdin:
        assignment, files = json.loads(line)
        work = submission_from_files({name: text.encode() for name, text in files.items()})
        try:
            answer = grader.grade(assignment, work, key=b"secret").dump().decode()
        except IsolationError as error:
            answer = json.dumps({"refused": str(error)})
        print(answer, flush=True)
