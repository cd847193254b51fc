"""Where `grade` keeps what belongs to one user, such as their history and login."""

import os
from pathlib import Path

import platformdirs


def user_data_folder() -> Path:
    return Path(os.environ.get("GRADE_DATA") or platformdirs.user_data_dir("mlp-grader", False))
