"""One run of a Classroom 50 bundle: `python -m grader.platforms.classroom50 BUNDLE CHECKOUT`."""

from __future__ import annotations

import sys
from pathlib import Path

from grader.disclosure import Audience
from grader.files import replace_file
from grader.platforms import github, platform_json
from grader.platforms.bundles import open_bundle
from grader.platforms.formats import needs_work
from grader.platforms.running import grade_confined
from grader.reports import render_report
from grader.reports.plain import summary_text
from grader.reports.wording import headline, score_of

REPORT = "grade-report.html"


def main(bundle: Path, checkout: Path) -> int:
    """Any exit code but 0 tells the runner that there is no grade."""
    assignment, settings = open_bundle(bundle)
    language = settings.language
    result = grade_confined(assignment, checkout, github.command_files())
    print(summary_text(result, Audience.STUDENT, language))
    if result.has_error:
        return 3
    report = render_report(result, Audience.STUDENT, language)
    replace_file(checkout / REPORT, report.encode())
    replace_file(checkout / "release-body.md", github.summary_markdown(result, language).encode())
    replace_file(checkout / "result.json", platform_json("classroom50", result, language))
    # Left to itself, the runner would call the hidden points a failure.
    github.set_outputs(
        {
            "status": "failure" if needs_work(result) else "success",
            "summary": f"{score_of(result)}. {headline(result)}",
        }
    )
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
