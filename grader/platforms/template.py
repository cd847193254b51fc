"""A released course as a template repository: work folders, workflows and the grader itself."""

from __future__ import annotations

from collections.abc import Sequence

from grader.authoring.release import Files, released_course, under
from grader.authoring.starter import starter_files
from grader.course import Assignment
from grader.errors import CourseError
from grader.platforms.engine import engine_files, platform_file
from grader.platforms.install import COURSE_NEEDS
from grader.text import Text, _

_IGNORED = b"feedback/\n__pycache__/\n.ipynb_checkpoints/\n.venv/\n"


def template_files(assignments: Sequence[Assignment], language: str, notebook: bool) -> Files:
    files = {
        **released_course(assignments),
        **under(".grader", engine_files(assignments)),
        ".gitignore": _IGNORED,
        "README.md": _readme(assignments, language).encode(),
    }
    for assignment in assignments:
        if assignment.id in ("assignments", "rubrics"):
            raise CourseError(_("An assignment cannot be named `{id}`.", id=assignment.id))
        files |= under(assignment.id, starter_files(assignment, language, notebook))
        workflow = platform_file("workflow.yml").replace(b"$LANGUAGE", language.encode())
        name = f".github/workflows/grade-{assignment.id}.yml"
        files[name] = workflow.replace(b"$ID", assignment.id.encode())
    return files


def _readme(assignments: Sequence[Assignment], language: str) -> str:
    has_needs = any(each.rubric.requires for each in assignments)
    needs = f" -r .grader/{COURSE_NEEDS.name}" if has_needs else ""
    parts: list[str | Text] = [
        f"# {assignments[0].course.outline.title.render(language)}",
        "\n".join(
            f"- [{each.id}]({each.id}/handout.md): {each.rubric.title.render(language)}"
            for each in assignments
        ),
        _(
            "Work in each assignment's folder. To check your work, install the grader into a "
            "virtual environment with Python 3.11 or later, and run it from this folder:"
        ),
        "```sh\npip install uv\n"
        f"uv pip install --torch-backend cpu -c .grader/constraints.txt ./.grader{needs}\n"
        f"grade submit {assignments[0].id} --course .\n```",
        _(
            "On GitHub, each push is checked too: see the Actions tab. Only the public checks run "
            "here, so the score is advice. Your teacher's hidden checks decide the grade."
        ),
        _(
            "If your class has a server, hand in with `grade login ADDRESS` and then the same "
            "`grade submit`. Or save your token as the repository secret `GRADE_TOKEN`, and run "
            "the assignment's workflow by hand with the server's address."
        ),
    ]
    return "\n\n".join(p if isinstance(p, str) else p.render(language) for p in parts) + "\n"
