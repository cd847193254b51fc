"""What staff are told to look at."""

from grader.insights.concerns import concerns


def found(book, student):
    return [(kind, str(detail)) for kind, detail in concerns(book, book.grade("hw01", student))]


def test_points_lost_to_a_limit_are_listed_until_staff_decide(room, book):
    room.hand_in("s001", "limit", "")
    assert found(book, "s001") == [("limit", "code")]
    room.run("adjust", "hw01", "s001", "--item", "code", "--score", "60")
    assert found(book, "s001") == []


def test_new_work_under_an_override_is_listed(room, book):
    room.hand_in("s001", 10, "")
    room.run("adjust", "hw01", "s001", "--score", "98")
    room.hand_in("s001", 20, "")
    assert found(book, "s001") == [("unconfirmed", "")]
