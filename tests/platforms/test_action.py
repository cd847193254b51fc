"""Runs the steps of action.yml as a runner would. The actions that it `uses` are stood in for."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from markdown_it import MarkdownIt

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the runner is Linux"),
]


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """Shared, so that only the first job installs, as with a cache."""
    return tmp_path_factory.mktemp("runner")


@pytest.fixture
def repository(released, tmp_path):
    return shutil.copytree(released, tmp_path / "student's repository")


@pytest.fixture
def action(machine, new_runner, run, repository):
    def run_action(inputs, at=repository / ".grader", prefix=(), variables=None):
        definition = yaml.safe_load((at / "action.yml").read_bytes())
        known = {
            f"inputs.{name}": inputs.get(name, entry["default"])
            for name, entry in definition["inputs"].items()
        }
        known["steps.python.outputs.python-path"] = sys.executable
        known["runner.temp"] = str(machine / "_temp")

        def fill(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: known.get(match[1], ""), text)

        log = ""
        for step in (step for step in definition["runs"]["steps"] if "run" in step):
            assert "${{" not in step["run"]
            runner = new_runner(machine, repository) | {"GITHUB_ACTION_PATH": str(at)}
            own = {name: fill(value) for name, value in step["env"].items()}
            done = run(
                *(*prefix, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]),
                cwd=fill(step["working-directory"]),
                env=runner | own | (variables or {}),
            )
            log += done.stdout
            for line in Path(runner["GITHUB_OUTPUT"]).read_text("utf-8").splitlines():
                name, value = line.split("=", 1)
                known[f"steps.{step['id']}.outputs.{name}"] = value
            if done.returncode:
                break
        assert step.get("id") == "grade", log
        assert not any(Path(runner[name]).read_bytes() for name in ("GITHUB_ENV", "GITHUB_PATH"))
        outputs = {name: fill(entry["value"]) for name, entry in definition["outputs"].items()}
        return SimpleNamespace(
            code=done.returncode,
            log=log,
            outputs=outputs,
            result=json.loads(base64.b64decode(outputs["result"], validate=True)),
            summary=Path(runner["GITHUB_STEP_SUMMARY"]).read_text("utf-8"),
            commands=[line for line in re.split(r"[\r\n]", log) if line.lstrip().startswith("::")],
        )

    return run_action


def test_a_template_repository_grades_itself(action, repository, put_work, contracts, registry):
    put_work("hw01", repository / "hw01")
    job = action({"assignment": "hw01"})
    assert (job.code, job.commands) == (0, []), job.log
    shown = [job.outputs[name] for name in ("status", "score", "max-score", "hidden", "pending")]
    assert shown == ["pass", "10", "100", "90", "0"]
    assert contracts.classroom(job.result) == (10, 100)
    assert "Points still hidden: 90" in job.summary
    assert "Points still hidden: 90" in Path(job.outputs["report"]).read_text("utf-8")
    installs = [call for call in registry.calls() if "install" in call]
    assert installs[-1][installs[-1].index("--torch-backend") + 1] == "cpu"

    calls = registry.calls()
    assert action({"assignment": "hw03", "fail-on-lost-points": "false"}).code == 0
    assert registry.calls() == calls  # the environment was reused


def test_its_python_can_find_its_own_library_in_a_container(action, repository, tmp_path):
    """There, setup-python's Python is not where it was built to be."""
    python = tmp_path / "x64/bin/python"
    python.parent.mkdir(parents=True)
    needs_library = f'[ "${{LD_LIBRARY_PATH%%:*}}" = "{tmp_path}/x64/lib" ] || exit 127'
    python.write_text(f'#!/bin/sh\n{needs_library}\nexec "{sys.executable}" "$@"\n', "utf-8")
    python.chmod(0o755)
    inputs = {"assignment": "hw03", "fail-on-lost-points": "false"}
    assert action(inputs, variables={"BASE_PYTHON": str(python)}).code == 0


def test_it_works_in_any_repository(action, repository, put_work, checkout, tmp_path):
    project = shutil.move(repository / ".grader", tmp_path / "action")
    for name in ("assignments", "rubrics"):
        shutil.copytree(checkout / name, project / name)
    shutil.rmtree(repository)
    put_work("hw03", repository / "week 3, mine/hw03")
    job = action({"path": "week 3, mine/hw03", "language": "zh"}, at=project)
    assert (job.code, job.outputs["score"]) == (0, "100"), job.log
    assert "通过" in job.summary


def test_the_students_lines_are_annotated(action, repository):
    (repository / "hw03/a,b").mkdir()
    for name in ("solution.py", "answers.yaml", "handout.md"):
        (repository / "hw03" / name).rename(repository / "hw03/a,b" / name)
    (repository / "hw03/a,b/solution.py").write_text("x = 1\nx / 0\n", "utf-8")
    job = action({"assignment": "hw03"})
    assert (job.code, job.outputs["status"]) == (1, "fail")
    assert any(c.startswith("::warning file=hw03/a%2Cb/solution.py,line=2,") for c in job.commands)
    assert any(c.startswith("::error file=hw03/a%2Cb/answers.yaml,line=") for c in job.commands)


def test_student_text_stays_text(action, repository, forged_text):
    code = f"def forge():\n    print({forged_text!r})\n    raise ValueError({forged_text!r})\n"
    code += "pieces = forge()\n"
    (repository / "hw03/solution.py").write_text(code, "utf-8")
    job = action({"assignment": "hw03"})
    assert "add-mask" in job.log
    assert "add-mask" in job.summary
    assert "##[" not in job.log
    assert all(re.match(r"::(error|warning) file=hw03/", command) for command in job.commands)
    assert job.outputs["score"] == "0"
    page = MarkdownIt().render(job.summary)
    assert set(re.findall(r"</?(\w+)", page)) == {"h2", "pre", "details", "summary"}


def test_student_code_cannot_reach_the_command_files(action, repository, machine):
    files = machine / "_temp/_runner_file_commands"
    lines = [f"open('{files / name}', 'a').write('score=100\\n')" for name in ("env", "path")]
    (repository / "hw03/solution.py").write_text("\n".join(lines), "utf-8")
    assert action({"assignment": "hw03"}).log.count("PermissionError") >= 2


def test_nothing_in_the_checkout_stands_in_for_a_module(
    action, repository, put_work, plant_impostors, machine, tmp_path
):
    shutil.rmtree(machine / "_temp/grade-environment", ignore_errors=True)
    put_work("hw03", repository / "hw03")
    plant_impostors(repository, tmp_path / "canary")
    job = action({"assignment": "hw03"}, variables={"PYTHONPATH": str(repository)})
    assert (job.code, job.outputs["score"]) == (0, "6"), job.log
    assert not (tmp_path / "canary").exists()


def test_without_a_sandbox_nothing_is_run(action, repository, checkout, tmp_path):
    (repository / "hw03/solution.py").write_text(f"open('{tmp_path}/canary', 'w')", "utf-8")
    no_landlock = [sys.executable, checkout / "tests/sandbox/old_kernel.py", "--"]
    job = action({"assignment": "hw03"}, prefix=no_landlock)
    assert (job.code, job.outputs["status"], job.outputs["score"]) == (3, "error", "")
    assert "cannot keep other people's code contained" in job.commands[-1]
    assert job.result["max_score"] == 0
    assert not (tmp_path / "canary").exists()


def test_a_link_out_of_the_checkout_is_not_followed(action, repository, put_work, tmp_path):
    shutil.rmtree(repository / "hw03")
    (repository / "hw03").symlink_to(put_work("hw03", tmp_path / "elsewhere"))
    job = action({"assignment": "hw03"})
    assert (job.code, job.outputs["score"]) == (1, "0")
    assert "links are not followed" in job.log


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({"assignment": "$(false)\n::notice::x"}, "has no assignment `$(false)%0A"),
        ({"language": "fr"}, "`language` must be one of: en, zh"),
        ({"assignment": "hw03", "token": "grade_mine"}, "To hand in, give `server`"),
    ],
)
def test_bad_inputs_are_named(action, inputs, reason):
    job = action(inputs)
    assert (job.code, job.outputs["status"], len(job.commands)) == (2, "error", 1)
    assert reason in job.log
    assert "grade_mine" not in job.log


def test_it_hands_in_to_a_class_server(action, repository, put_work, grade, tmp_path):
    book = tmp_path / "grades"
    (tmp_path / "roster.csv").write_text("id,name\ns001,Student 001\n", "utf-8")
    assert grade("roster", book, tmp_path / "roster.csv").returncode == 0
    token = grade("token", book, "--student", "s001").stdout.strip()
    with (put_work("hw03", repository / "hw03") / "solution.py").open(
        "a", encoding="utf-8"
    ) as file:
        file.write("\nimport os\nprint(os.environ)\n")
    command = [sys.executable, "-m", "grader", "serve", book, "--port", "0", "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            url = next(filter(None, found))[0]
            job = action({"assignment": "hw03", "server": url, "token": token})
        finally:
            server.terminate()
    assert (job.code, job.outputs["score"]) == (0, "100"), job.log
    assert "Receipt 1" in job.log
    assert token not in job.log + job.summary + Path(job.outputs["report"]).read_text("utf-8")


def test_the_workflows_pass_actionlint(repository, checkout, run):
    if not (actionlint := shutil.which("actionlint")):
        assert not os.environ.get("CI"), "CI must install actionlint"
        pytest.skip("needs actionlint on PATH")
    page = (checkout / "docs/github.md").read_text("utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert examples
    for number, example in enumerate(examples):
        local = example.replace("OWNER/REPOSITORY@REF", "./.grader")
        (repository / f".github/workflows/example-{number}.yml").write_text(local, "utf-8")
    # actionlint does not look into an action's steps, so they are also given to it as a workflow.
    action = yaml.safe_load((checkout / "action.yml").read_bytes())
    steps = {
        "on": {
            "workflow_call": {"inputs": {name: {"type": "string"} for name in action["inputs"]}}
        },
        "jobs": {
            "steps": {
                "runs-on": "ubuntu-latest",
                "steps": action["runs"]["steps"],
                "outputs": {name: entry["value"] for name, entry in action["outputs"].items()},
            }
        },
    }
    (repository / ".github/workflows/steps.yml").write_text(yaml.safe_dump(steps), "utf-8")
    (repository / ".git").mkdir()
    for project in (repository, checkout):  # each action is checked where a workflow uses it
        done = run(actionlint, *project.glob(".github/workflows/*"), cwd=project)
        assert (done.returncode, done.stdout) == (0, "")
