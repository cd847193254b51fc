"""The grading step of `action.yml`, which passes its inputs as `ACTION_*` variables."""

from __future__ import annotations

import base64
import json
import os
import sys
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.authoring.release import failures
from grader.course import load_course
from grader.disclosure import Audience
from grader.errors import SubmissionError, UserError
from grader.intake.finding import work_path
from grader.platforms import formats, github
from grader.platforms.running import confined_to, grade_confined
from grader.reports import write_outputs
from grader.reports.plain import summary_text
from grader.reports.sanitise import loggable
from grader.reports.wording import points
from grader.result import Result
from grader.text import LANGUAGES, Text, _, current_language, listed


def main() -> int:
    try:
        return _run(Path(os.environ["GITHUB_WORKSPACE"]))
    except UserError as error:
        reason, status = str(error), 2
    except Exception:
        reason, status = traceback.format_exc(), 3
    github.annotate("error", reason)
    _set_outputs("error", formats.classroom_error(reason))
    return status


def _run(checkout: Path) -> int:
    current_language.set(_choice("language", LANGUAGES))
    should_fail = _choice("fail-on-lost-points", ("true", "false")) == "true"
    path, out = Path(_input("path")), Path(tempfile.mkdtemp(dir=os.environ["RUNNER_TEMP"]))
    remarks: list[Text] = []
    if _input("server") or _input("token"):
        result, remarks = _hand_in(checkout, path, out)
    else:
        result = _grade(checkout, path)
    language = current_language.get()
    report = write_outputs(result, out, Audience.STUDENT, language, remarks=remarks)
    print(summary_text(result, Audience.STUDENT, language, remarks=remarks))
    github.append_to("GITHUB_STEP_SUMMARY", github.summary_markdown(result, language, remarks))
    document = formats.classroom(result, language)
    _set_outputs(document["status"], document)
    github.set_outputs({"assignment": result.assignment, "report": report})
    if result.has_error:
        github.annotate("error", "\n".join([document["tests"][0]["message"], *failures(result)]))
        return 3
    github.set_outputs({"score": points(result.score), "max-score": points(result.max_score)})
    github.set_outputs({"hidden": points(result.hidden), "pending": points(result.pending)})
    with suppress(SubmissionError):
        work = work_path(confined_to(checkout, checkout / path), result.assignment)
        github.annotate_work(result, checkout, work, language)
    return int(should_fail and formats.needs_work(result))


def _grade(checkout: Path, path: Path) -> Result:
    has_course = (checkout / "assignments/course.yaml").is_file()
    named = _input("course") or ("." if has_course else None)
    course = load_course(checkout / named if named else None)
    chosen = _input("assignment")
    assignment = course.assignment(chosen) if chosen else course.assignment_at(checkout / path)
    return grade_confined(assignment, checkout, github.command_files(), path=path)


def _hand_in(checkout: Path, path: Path, out: Path) -> tuple[Result, list[Text]]:
    """No student code runs here, so none can see the token."""
    from grader.remote.handing_in import hand_in
    from grader.remote.login import Login, clean_token, server_address

    if not (_input("server") and _input("token") and _input("assignment")):
        raise UserError(
            _(
                "To hand in, give `server`, `assignment` and `token`. Keep the token in the "
                "repository's secret `GRADE_TOKEN`."
            )
        )
    login = Login(server_address(_input("server")), clean_token(_input("token")))
    work = work_path(confined_to(checkout, checkout / path), _input("assignment"))
    returned = hand_in(login, work, _input("assignment"), out, _say, _accepts_late)
    return returned.result, returned.remarks


def _say(text: Text) -> None:
    print(loggable(str(text)), flush=True)


def _accepts_late() -> bool:
    if _choice("late", ("true", "false")) == "false":
        raise UserError(_("Nothing was handed in. To hand it in late, set `late` to true."))
    return True


def _set_outputs(status: str, document: formats.Document) -> None:
    encoded = base64.b64encode(json.dumps(document).encode()).decode()
    github.set_outputs({"status": status, "result": encoded})


def _input(name: str) -> str:
    return os.environ.get(f"ACTION_{name.upper().replace('-', '_')}", "").strip()


def _choice(name: str, allowed: Sequence[str]) -> str:
    if (value := _input(name).lower()) not in allowed:
        message = _(
            "The input `{name}` must be one of: {values}.", name=name, values=listed(allowed)
        )
        raise UserError(message)
    return value


if __name__ == "__main__":
    sys.exit(main())
