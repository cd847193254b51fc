"""Final grades go back to the LMS, and nothing else does."""

import shutil
import subprocess
import sys
from datetime import timedelta

import pytest

from grader.course import Course
from grader.gradebook.database import now
from grader.operations import lti, lti_sync, reviews
from grader.operations.lti_overview import needs_attention, overview
from grader.operations.lti_people import link_named, unlink_named
from grader.operations.marks import set_override
from grader.operations.roster import drop_student
from grader.operations.rules import allow, change_rules, register
from grader.operations.teams import set_teams

both = pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)


def student_of(lms):
    member = lms.add()
    student = lms.enter(member)
    student.subject = member["user_id"]
    return student


def grade_in(lms, student):
    lms.send()
    return lms.grades.get(student.subject, "nothing")


def override(lms, student, score):
    set_override(lms.context, "tiny", student.name, "", score)


def mark(lms, student, points, revision=0):
    work = lms.site.book.grade("tiny", student.name).work_of("why")
    scores = {"reason": points, "example": 0}
    reviews.save_review(lms.context, "tiny", student.name, "why", work, scores, revision=revision)


def troubles(lms):
    (column,) = overview(lms.site.book).columns
    return {id: str(trouble) for trouble, ids in column.troubles.items() for id in ids}


@both
def test_a_grade_waits_for_its_marks_to_be_published_and_its_verdicts_released(lms):
    student = student_of(lms)
    student.hand_in()
    change_rules(lms.context, "tiny", released=True)
    assert grade_in(lms, student) == "nothing"
    mark(lms, student, 5)
    assert grade_in(lms, student) == "nothing"
    change_rules(lms.context, "tiny", released=False, reopen=True)
    reviews.publish(lms.context, "tiny")
    assert grade_in(lms, student) == "nothing"
    change_rules(lms.context, "tiny", released=True)
    assert grade_in(lms, student) == 85
    mark(lms, student, 9, revision=1)
    assert grade_in(lms, student) == 85
    reviews.publish(lms.context, "tiny")
    assert grade_in(lms, student) == 89
    lms.sync()
    assert len(lms.posts) == 2


def test_a_release_comes_into_force_by_the_clock_for_a_whole_team(lms, monkeypatch):
    author, mate = student_of(lms), student_of(lms)
    set_teams(lms.context, "tiny", {author.name: "Red", mate.name: "Red"})
    author.hand_in(claim=False)
    due = now() + timedelta(minutes=20)
    change_rules(lms.context, "tiny", due=due, released=True, drop=["why"])
    assert grade_in(lms, author) == "nothing"
    monkeypatch.setattr(lti_sync, "now", lambda: due + timedelta(seconds=1))
    assert (grade_in(lms, author), grade_in(lms, mate)) == (62.5, 62.5)


@both
def test_changes_within_one_second_all_arrive_and_zero_is_a_grade(lms):
    student = student_of(lms)
    for score in (10, 20, 0):
        override(lms, student, score)
        assert grade_in(lms, student) == score


def test_canvas_counts_one_attempt_at_the_time_of_the_work(lms, site):
    student = student_of(lms)
    at = site.book.attempts.find(student.hand_in()).submitted_at
    for score in (10, 20):
        override(lms, student, score)
        lms.send()
    assert lms.attempts[student.subject] == 1
    assert abs(lms.handed_in[student.subject] - at) < timedelta(milliseconds=1)


@both
def test_a_grade_that_stops_being_final_is_not_cleared_but_shown_to_staff(lms):
    student = student_of(lms)
    override(lms, student, 70)
    lms.send()
    allow(lms.context, "tiny", student.name, excused=True)
    assert (grade_in(lms, student), len(lms.posts)) == (70, 1)
    assert "correct it in the LMS" in troubles(lms)[student.name]


def test_nothing_goes_for_an_unopened_assignment_or_a_dropped_student(lms):
    student, dropped = student_of(lms), student_of(lms)
    change_rules(lms.context, "tiny", opens=now() + timedelta(days=1))
    for each in (student, dropped):
        override(lms, each, 70)
    assert grade_in(lms, student) == "nothing"
    drop_student(lms.context, dropped.name)
    change_rules(lms.context, "tiny", opens=None)
    assert (grade_in(lms, student), grade_in(lms, dropped)) == (70, "nothing")


def test_missing_work_is_a_zero_only_when_asked_and_overdue(lms):
    absent, extended = student_of(lms), student_of(lms)
    change_rules(lms.context, "tiny", due=now() - timedelta(days=1), reopen=True)
    allow(lms.context, "tiny", extended.name, due=now() + timedelta(days=1))
    assert grade_in(lms, absent) == "nothing"
    lti.send_zeros(lms.context, "tiny", True)
    assert (grade_in(lms, absent), grade_in(lms, extended)) == (0, "nothing")


def test_after_an_outage_the_grade_goes_as_it_then_is(lms, site):
    student, staff = student_of(lms), site.staff()
    lms.fails = lambda address: 503
    override(lms, student, 30)
    assert grade_in(lms, student) == "nothing"
    assert "503" in staff.get("/staff/lms").text and "not in step" in staff.get("/staff").text
    override(lms, student, 40)
    lms.fails = lambda address: None
    lms.sync()
    assert ([each["scoreGiven"] for each in lms.posts], troubles(lms)) == ([40], {})


def test_a_score_that_was_redirected_has_not_arrived(lms):
    student = student_of(lms)
    lms.fails = lambda address: "scores" in address and 302
    override(lms, student, 30)
    assert grade_in(lms, student) == "nothing"
    assert "302" in troubles(lms)[student.name]


def test_a_refusal_holds_nobody_else_up(lms):
    gone, student = student_of(lms), student_of(lms)
    lms.send()
    del lms.members[gone.subject]
    for each in (gone, student):
        override(lms, each, 50)
    assert grade_in(lms, student) == 50
    assert "422" in troubles(lms)[gone.name]


@both
def test_a_score_whose_answer_was_lost_is_corrected(lms):
    student = student_of(lms)
    for score, lms.loses_answers in ((70, False), (80, True), (70, False)):
        override(lms, student, score)
        assert grade_in(lms, student) == score


def test_the_command_line(lms, site, grade):
    student, folder = student_of(lms), site.book.folder
    lms.is_published = False
    assert grade("adjust", folder, "tiny", student.name, "--score", 55).returncode == 0
    failed = grade("lti", folder, "--sync")
    assert failed.returncode == 2 and "422" in failed.stdout and student.name in failed.stdout
    lms.is_published = True
    assert grade("lti", folder, "--sync").returncode == 0
    assert lms.grades == {student.subject: pytest.approx(55)}


def test_a_link_that_opens_another_assignment_gets_no_grades_until_a_teacher_opens_it(
    lms, site, tiny
):
    shutil.copytree(tiny / "assignments/tiny", tiny / "assignments/other")
    shutil.copy(tiny / "rubrics/tiny.yaml", tiny / "rubrics/other.yaml")
    register(lms.context, Course(tiny).assignment("other"))
    student = student_of(lms)
    lms.launch(lms.add(), custom={"assignment": "other"})
    override(lms, student, 70)
    set_override(lms.context, "other", student.name, "", 40)
    assert grade_in(lms, student) == "nothing"
    assert "now opens other" in site.staff().get("/staff/lms").text and needs_attention(site.book)
    lms.launch(lms.teacher, custom={"assignment": "other"})
    assert grade_in(lms, student) == 40


@both
def test_grades_follow_the_columns_maximum_and_wait_while_it_is_0(lms):
    student = student_of(lms)
    override(lms, student, 85)
    for lms.maximum, expected in ((10, 8.5), (0, 8.5), (20, 17)):
        lms.sync()
        assert lms.grades[student.subject] == expected
        assert needs_attention(lms.site.book) == (lms.maximum == 0)


def test_canvas_limit_on_attempts_keeps_no_grade_out(lms):
    student, lms.most_attempts = student_of(lms), 1
    change_rules(lms.context, "tiny", drop=["why", "claim"])
    for returns, expected in (("x", 0), ("2 * x", 100)):
        student.hand_in(returns=returns)
        assert grade_in(lms, student) == expected


def test_extra_credit_and_a_grade_that_goes_down(lms):
    student = student_of(lms)
    change_rules(lms.context, "tiny", drop=["why", "claim"], optional=True)
    student.hand_in()
    assert grade_in(lms, student) == 100
    set_override(lms.context, "tiny", student.name, "double", 20)
    assert grade_in(lms, student) == 40


@both
def test_a_student_who_comes_back_is_sent_their_grade_again(lms):
    student, _classmate = student_of(lms), student_of(lms)
    override(lms, student, 70)
    lms.send()
    member = lms.members.pop(student.subject)
    lms.grades.clear()
    lms.sync()
    lms.members[student.subject] = member
    lms.sync()
    assert lms.grades == {student.subject: 70}


def test_a_grade_that_went_to_a_wrong_account_is_not_forgotten(lms, site):
    first, second = site.student(), site.student()
    one, other = (lms.add(lis_person_sourcedid=each.name)["user_id"] for each in (first, second))
    lms.sync()
    link_named(lms.context, lms.issuer, other, first.name)
    override(lms, first, 70)
    lms.send()
    assert site.book.roster.get(first.name).email == lms.members[other]["email"]
    unlink_named(lms.context, first.name)
    assert site.book.roster.get(first.name).email == ""
    link_named(lms.context, lms.issuer, one, first.name)
    assert "wrongly linked" in site.staff().get("/staff/lms").text
    link_named(lms.context, lms.issuer, other, second.name)
    lms.send()
    assert lms.grades[one] == 70 and list(troubles(lms)) == [second.name]
    override(lms, second, 20)
    lms.send()
    assert (lms.grades[other], troubles(lms)) == (20, {})


def test_two_courses_count_their_own_and_nobody_is_left_out_in_silence(lms, start_lms, site):
    other = start_lms()
    other.issuer = lms.issuer
    other.connect()
    stays, moves, _third, outside = *(student_of(lms) for _number in range(3)), site.student()
    for each in (stays, moves, outside):
        override(lms, each, 70)
    lms.send()
    other.members[moves.subject] = lms.members.pop(moves.subject)
    lms.sync()
    state = overview(site.book)
    assert other.grades == {moves.subject: 70}
    assert [(e.sent, e.held, e.troubles) for e in state.columns] == [(1, 1, {}), (1, 0, {})]
    (unreached,) = state.unreached.values()
    assert outside.name in unreached and not {stays.name, moves.name} & set(unreached)
    drop_student(lms.context, outside.name)


def test_a_second_registration_takes_over_from_one_that_was_deleted(lms, site):
    student, old = student_of(lms), lms.client_id
    lti.send_zeros(lms.context, "tiny", True)
    lms.client_id = "second"
    lms.register()
    override(lms, student, 70)
    lms.sync()
    assert "invalid_client" in troubles(lms)[student.name]
    lms.launch(lms.teacher)
    assert grade_in(lms, student) == 70 and not needs_attention(site.book)
    lti.remove_lms(lms.context, lms.issuer, old)
    assert [each.column.missing_zero for each in overview(site.book).columns] == [True]


@both
def test_a_kill_while_a_grade_is_on_its_way_leaves_no_wrong_one(lms, site):
    student, take = student_of(lms), lms.take
    override(lms, student, 70)
    lms.send()
    override(lms, student, 80)
    command = [sys.executable, "-m", "grader", "lti", site.book.folder, "--sync"]
    lms.take = lambda *score: (sender.kill(), take(*score))[1]
    with subprocess.Popen(command) as sender:
        sender.wait()
    lms.take = take
    assert lms.grades[student.subject] == 80
    override(lms, student, 70)
    assert grade_in(lms, student) == 70
