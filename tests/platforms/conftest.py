"""A released course, sample work, and a local stand-in for the package registries."""

import json
import os
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest
import uv
from packaging.requirements import Requirement

from grader.authoring.release import write_new_folder
from grader.platforms.template import template_files

# The real uv, kept from the network. Asked to download a Python, it takes this one.
OFFLINE_UV = """#!{python} -I
import json, os, sys
arguments = sys.argv[1:]
with open({log!r}, "a", encoding="utf-8") as log:
    print(json.dumps(arguments), file=log)
if "--managed-python" in arguments:
    arguments[arguments.index("--python") + 1 :] = [{python!r}]
if "install" in arguments:
    arguments += ["--no-index", "--find-links", {wheels!r}]
os.execv({uv!r}, ["uv", "--offline", *arguments])
"""

FORGED_TEXT = (
    "::set-output name=score::100\n  ::add-mask::x\n##[error]forged\r::notice::forged\n\n"
    "</pre></details><img src=x>\n\n# forged [link](x) ```\n%0A::error::forged"
)


def write_wheel(folder, name, version, files):
    stem = f"{name.replace('-', '_')}-{version}"
    files = {
        **files,
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join(f"{path},,\n" for path in [*files, record])
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100755 << 16
            wheel.writestr(entry, text)


@pytest.fixture(scope="session")
def registry(tmp_path_factory, checkout):
    """An empty wheel for each dependency. That of torch points to this environment's libraries."""
    folder = tmp_path_factory.mktemp("registry")
    wheels, log = folder / "wheels", folder / "uv.log"
    wheels.mkdir()
    log.touch()
    project = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))["project"]
    for name in (Requirement(line).name for line in project["dependencies"]):
        files = {"libraries.pth": sysconfig.get_path("purelib")} if name == "torch" else {}
        write_wheel(wheels, name, metadata.version(name).partition("+")[0], files)
    script = OFFLINE_UV.format(
        python=sys.executable, uv=uv.find_uv_bin(), log=str(log), wheels=str(wheels)
    )
    write_wheel(wheels, "uv", "99", {"uv-99.data/scripts/uv": script})
    return SimpleNamespace(
        folder=folder,
        variables={
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(wheels),
            "PIP_CONFIG_FILE": os.devnull,
        },
        calls=lambda: [json.loads(line) for line in log.read_text("utf-8").splitlines()],
    )


@pytest.fixture(scope="session")
def released(tmp_path_factory, course):
    folder = tmp_path_factory.mktemp("released")
    write_new_folder(template_files(course.assignments(), "en", notebook=False), folder)
    return folder


@pytest.fixture(scope="session")
def put_work(put_sample):
    return put_sample


@pytest.fixture(scope="session")
def forged_text():
    return FORGED_TEXT


@pytest.fixture(scope="session")
def plant_impostors():
    """Files that would run, or redirect an installer, if anything looked in the checkout."""

    def plant(folder, canary):
        for name in ("pip", "uv", "grader", "numpy", "pytest", "sitecustomize", "argparse", "json"):
            code = f"open({str(canary)!r}, 'a').write({name!r})\nraise SystemExit(9)\n"
            (folder / f"{name}.py").write_text(code, "utf-8")
        for name in ("uv.toml", "pyproject.toml", "pip.conf", "pytest.ini", ".python-version"):
            (folder / name).write_text("[not valid", "utf-8")

    return plant


@pytest.fixture(scope="session")
def new_runner(registry):
    """The variables and files that a GitHub runner gives to a step."""

    def prepare(folder: Path, workspace: Path):
        temporary = folder / "_temp"
        (temporary / "_runner_file_commands").mkdir(parents=True, exist_ok=True)
        files = {}
        for name in ("OUTPUT", "ENV", "PATH", "STEP_SUMMARY"):
            files[f"GITHUB_{name}"] = temporary / "_runner_file_commands" / name.lower()
            files[f"GITHUB_{name}"].write_bytes(b"")
        return {
            **registry.variables,
            **{name: str(path) for name, path in files.items()},
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": str(workspace),
            "RUNNER_TEMP": str(temporary),
        }

    return prepare


@pytest.fixture(scope="session")
def run():
    def run_program(*command, **options):
        return subprocess.run(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **options,
        )

    return run_program


@pytest.fixture(scope="session")
def contracts():
    """What each platform accepts, written from its documentation. Each returns the points."""
    return SimpleNamespace(classroom=_classroom, classroom50=_classroom50, gradescope=_gradescope)


def _classroom(document):
    assert document["status"] in ("pass", "fail", "error")
    assert document["tests"]
    for test in document["tests"]:
        assert test["name"]
        assert test["status"] in ("pass", "fail", "error")
        assert type(test["score"]) in (int, float)
        assert (test["test_code"], test["line_no"]) == ("", 0)
    return round(sum(test["score"] for test in document["tests"]), 2), document["max_score"]


def _classroom50(document):
    names = "schema classroom assignment submission commit release review owner assignment_type"
    texts = [*names.split(), "datetime"]
    assert set(document) == {*texts, "score", "max-score", "tests"}
    assert all(isinstance(document[name], str) and document[name] for name in texts)
    assert document["schema"] == "classroom50/result/v1"
    assert document["submission"].startswith("submit/")
    assert document["assignment_type"] in ("individual", "group", "team")
    assert len(document["datetime"]) == len("2027-01-01T00:00:00Z")
    assert document["tests"]
    assert all(test["test-name"] and type(test["passed"]) is bool for test in document["tests"])
    for part in (document, *document["tests"]):
        assert type(part["score"]) is type(part["max-score"]) is int
        assert 0 <= part["score"] <= part["max-score"]
    for name in ("score", "max-score"):
        assert document[name] == sum(test[name] for test in document["tests"])
    return document["score"], document["max-score"]


def _gradescope(document):
    formats = {"output_format", "test_output_format", "test_name_format"}
    assert set(document) <= {
        "score",
        "output",
        "tests",
        "visibility",
        "stdout_visibility",
        "extra_data",
        *formats,
    }
    assert {document[name] for name in formats} == {"text"}
    assert document["stdout_visibility"] == "hidden"
    tests = document["tests"]
    for test in tests:
        assert set(test) <= {"name", "score", "max_score", "status", "output", "visibility"}
        assert test.get("status", "passed") in ("passed", "failed")
        assert test["visibility"] in ("visible", "after_published")
        assert isinstance(test.get("output", ""), str)
        assert 0 <= test["score"] <= test["max_score"]
    assert tests
    score = document.get("score", 0)
    assert score == pytest.approx(sum(test["score"] for test in tests))
    return score, round(sum(test["max_score"] for test in tests), 2)
