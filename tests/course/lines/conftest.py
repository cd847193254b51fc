import pytest

from grader.reports.outline import outline_item


@pytest.fixture(scope="session")
def losses():
    """The automatic items that lost points, each with the mistakes that it names."""

    def of(result):
        assert all(item.status != "error" for item in result.items)
        lost = (item for item in result.items if item.status != "passed" and not item.criteria)
        return {item.id: list(item.mistakes) for item in lost}

    return of


@pytest.fixture(scope="session")
def notes():
    """What the report adds to an item, in English."""

    def of(result, item_id):
        (item,) = (item for item in result.items if item.id == item_id)
        return " ".join(note.render("en") for c in item.checks for note in c.feedback.notes)

    return of


@pytest.fixture(scope="session")
def hints():
    """Every hint that the report shows for an item, in English."""

    def of(result, item_id):
        (item,) = (item for item in result.items if item.id == item_id)
        own = [finding.hint for check in item.checks for finding in check.feedback.findings]
        return [hint.render("en") for hint in (*own, outline_item(item, result).hint) if hint]

    return of
