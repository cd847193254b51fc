import pytest


@pytest.fixture(scope="session")
def losses():
    """The automatic items that lost points, each with the mistakes that it names."""

    def of(result):
        assert all(item.status != "error" for item in result.items)
        lost = (item for item in result.items if item.status != "passed" and not item.criteria)
        return {item.id: list(item.mistakes) for item in lost}

    return of
