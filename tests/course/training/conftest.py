import pytest


@pytest.fixture(scope="session")
def lost():
    """The automatic items that did not pass, each with its status and the mistakes it names."""

    def of(result):
        items = (item for item in result.items if item.status not in ("passed", "pending"))
        return {item.id: (item.status, *item.mistakes) for item in items if not item.criteria}

    return of


@pytest.fixture(scope="session")
def said():
    """Every message and hint that the student reads."""

    def of(result):
        checks = [check for item in result.items for check in item.checks]
        findings = [finding for check in checks for finding in check.feedback.findings]
        return "\n".join(f"{finding.message} {finding.hint or ''}" for finding in findings)

    return of
