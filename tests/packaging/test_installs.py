"""Installs as users do. To save time, the libraries come from the environment of these tests."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

import grader

pytestmark = pytest.mark.slow

PROJECT = "grader assignments rubrics reference pyproject.toml action.yml LICENSE README.md"


def run(*command, code=0, **options):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        encoding="utf-8",
        env={**variables, "PYTHONUTF8": "1"},
        **options,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory, checkout):
    """The working tree, as a repository of its own."""
    folder = tmp_path_factory.mktemp("source")
    for name in [*PROJECT.split(), ".gitignore"]:
        copy = shutil.copytree if (checkout / name).is_dir() else shutil.copy
        copy(checkout / name, folder / name)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-C", folder)
    run(*git, "init", "--quiet")
    run(*git, "add", "--all")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--message", "Everything")
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, source):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source)  # via an sdist
    return next(folder.glob("*.whl"))


@pytest.fixture
def install(tmp_path, checkout):
    def install_into(name, requirement):
        folder = tmp_path / name
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
        python = shutil.which("python", path=paths["scripts"])
        options = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
        run(python, "-m", "pip", "install", "--no-compile", *options, requirement, cwd=tmp_path)
        probe = "import grader, json, sys; print(json.dumps([grader.__file__, *sys.path]))"
        package, *search_path = map(Path, json.loads(run(python, "-c", probe, cwd=tmp_path)))
        assert package.is_relative_to(folder)
        assert checkout not in search_path
        return shutil.which("grade", path=paths["scripts"])

    return install_into


def test_the_wheel_holds_the_course_where_the_sandbox_hides_it(wheel, source):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    for top, prefix in (
        ("grader", ""),
        ("assignments", "grader/bundled/"),
        ("rubrics", "grader/bundled/"),
        ("reference", "grader/bundled/"),
    ):
        files = run("git", "-C", source, "ls-files", top).splitlines()
        assert {prefix + name for name in files} <= names
    assert {"grader/reports/templates/report.html", "grader/locale/zh/reports.po"} <= names
    solutions = [name for name in names if "reference/" in name and "/scaffold/" not in name]
    assert all(name.startswith("grader/bundled/") for name in solutions)
    assert [name for name in names if name.endswith("licenses/LICENSE")]


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_starts_and_grades(install, source, request, tmp_path, kind):
    requirement = request.getfixturevalue("wheel") if kind == "wheel" else f"git+{source.as_uri()}"
    grade = install("environment", requirement)
    assert grader.__version__ in run(grade, "--version", cwd=tmp_path)
    run(grade, "lesson", "--out", "read", cwd=tmp_path)
    assert 'id="playground"' in (tmp_path / "read/lesson.html").read_text("utf-8")
    run(grade, "start", "hw01", cwd=tmp_path)
    assert "得分" in run(grade, "submit", "hw01", "--lang", "zh", code=1, cwd=tmp_path)
    shutil.copytree(source / "reference/hw01", tmp_path / "hw01", dirs_exist_ok=True)
    assert json.loads(run(grade, "submit", "hw01", "--json", cwd=tmp_path))["score"] == 100
    assert "100" in (tmp_path / "hw01/feedback/report.html").read_text("utf-8")


def test_an_install_runs_the_demo(install, wheel, tmp_path):
    run(install("environment", wheel), "demo", "--students", "3", cwd=tmp_path)
    assert (tmp_path / "grade-demo/results/hw01/s001/report.html").is_file()


def test_an_install_releases_a_grader_that_students_install(install, wheel, source, tmp_path):
    run(install("teacher", wheel), "release", "class", "--assignment", "hw03", cwd=tmp_path)
    released = tmp_path / "class"
    assert not [*released.rglob("*hidden*"), *released.rglob("bundled")]
    grade = install("student", released / ".grader")
    shutil.copytree(source / "reference/hw03", released / "hw03", dirs_exist_ok=True)
    result = json.loads(run(grade, "submit", "hw03", "--course", ".", "--json", cwd=released))
    assert (result["score"], result["hidden"]) == (6, 94)
