"""Classroom 50 runs this in the student's checkout. `grade bundle classroom50` wrote it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

bundle, checkout = Path(__file__).resolve().parent, Path.cwd()
with tempfile.TemporaryDirectory(dir=os.environ.get("RUNNER_TEMP")) as home:
    Path(home).chmod(0o755)  # without Landlock, student code runs as another user
    # -I keeps the checkout off the module path.
    install = [sys.executable, "-I", str(bundle / "engine/grader/platforms/install.py"), home]
    grade = [f"{home}/venv/bin/python", "-I", "-X", "utf8", "-m", "grader.platforms.classroom50"]
    sys.exit(
        subprocess.call(install, cwd=home) or subprocess.call([*grade, bundle, checkout], cwd=home)
    )
