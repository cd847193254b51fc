"""Sections and groups, from an LMS or its files. What staff decided stands."""

import pytest

from grader.errors import UserError
from grader.operations.lti_groups import lms_groups, teams_from_groups
from grader.operations.lti_overview import overview
from grader.operations.roster import correct_student
from grader.operations.roster_file import RosterFile
from grader.operations.staff import appoint
from grader.operations.teams import import_teams, set_teams


def id_of(member):
    return member["lis_person_sourcedid"]


def sections(lms, members):
    return [lms.site.book.roster.get(id_of(each)).section for each in members]


def teams(lms, members):
    """As positions in `members`."""
    ids = list(map(id_of, members))
    found = (team.members for team in lms.site.book.teams.all("tiny"))
    return sorted(sorted(map(ids.index, each)) for each in found if each[0] in ids)


def sees(marker, members):
    pages = (marker.get("/staff/student", params={"id": id_of(each)}) for each in members)
    return [page.status_code == 200 for page in pages]


def test_sections_follow_canvas_unless_staff_have_set_them(lms):
    members = [lms.add(sections=["Lab 1, Mon"]) for _number in range(2)]
    lms.sync()
    assert sections(lms, members) == ["Lab 1, Mon"] * 2
    correct_student(lms.context, id_of(members[1]), section="Evening")
    for each in members:
        each["own"]["sections"] = ["Lecture", "Lab 2"]
    lms.enter(members[0])
    assert sections(lms, members)[0] == "Lab 2; Lecture"
    lms.sync()
    assert sections(lms, members) == ["Lab 2; Lecture", "Evening"]


def test_an_assistant_is_limited_as_in_canvas_until_staff_decide(lms):
    assistant = lms.add("marker", sections=["Empty"], is_limited=True)
    members = [lms.add(sections=["Lecture", lab]) for lab in ("A", "B")]
    free, marker = lms.enter(lms.add("marker", sections=["A"])), lms.enter(assistant)
    lms.sync()
    assert (sees(free, members), sees(marker, members)) == ([True, True], [False, False])
    assistant["own"]["sections"] = ["A"]
    lms.sync()
    assert sees(marker, members) == [True, False]
    appoint(lms.context, marker.name, "marker", ["B"])
    assistant["own"]["is_limited"] = False
    lms.sync()
    assert sees(marker, members) == [False, True]


def test_canvas_groups_become_teams_when_asked(lms, site, grade):
    members = [lms.add(groups=groups) for groups in (["a1"], ["a1"], ["b2"], ["b2"], [])]
    lms.sync()
    assert teams(lms, members) == []
    staff, form = site.staff(), {"assignment": "tiny", "seen": overview(site.book).groups_seen}
    assert staff.post("/staff/lms/teams", data=form).status_code == 303
    assert teams(lms, members) == [[0, 1], [2, 3]]
    set_teams(lms.context, "tiny", {id_of(members[3]): ""})
    members[1]["own"]["groups"], members[4]["own"]["groups"] = [], ["a1"]
    lms.sync()
    assert staff.post("/staff/lms/teams", data=form).status_code == 409
    assert grade("lti", site.book.folder, "--teams", "tiny").returncode == 0
    assert teams(lms, members) == [[0, 4], [2]]
    members[0]["own"]["groups"] = ["a1", "b2"]
    lms.sync()
    with pytest.raises(UserError, match="more than one group"):
        teams_from_groups(lms.context, "tiny")


@pytest.mark.parametrize("lms", ["moodle"], indirect=True)
def test_moodle_tells_groups_only_at_a_launch(lms, site):
    members = [lms.add(groups=["17"]) for _number in range(2)]
    lms.sync()
    with pytest.raises(UserError, match="no groups"):
        teams_from_groups(lms.context, "tiny")
    for member, expected, untold in zip(members, ([0], [0, 1]), (members[1:], []), strict=True):
        lms.enter(member)
        lms.sync()
        teams_from_groups(lms.context, "tiny")
        assert teams(lms, members) == [expected]
        assert lms_groups(site.book).untold == list(map(id_of, untold))
    assert sections(lms, members) == ["", ""]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id",
            "{name},{user_id},{lis_person_sourcedid},u{user_id},A and B,{team},1,",
        ),
        (
            "First name,Last name,ID number,Email address,Groups\nA,Teacher,,t@example.org,",
            "Person,{user_id},,{email},{team}",
        ),
        (
            "Group Code,User Name,Student Id,First Name,Last Name",
            "{team},u{user_id},{lis_person_sourcedid},Person,{user_id}",
        ),
        ("Group Code,User Name,Student Id", "{team},{lis_person_sourcedid},"),
    ],
    ids=["canvas", "moodle", "blackboard", "blackboard-user-names"],
)
def test_an_lms_sheet_of_groups_finds_students_who_came_through_lti(lms, site, header, row):
    members = [lms.add(sections=["A", "B"]) for _number in range(3)]
    lms.sync()
    before = site.book.roster.people()
    names = (f"{colour}{lms.course}" for colour in ("Red", "Blue", "Red"))
    rows = [row.format(**each, team=name) for each, name in zip(members, names, strict=True)]
    sheet = "\n".join([header, *rows]).encode()
    import_teams(lms.context, RosterFile("groups.csv", sheet, assignment_id="tiny"))
    assert teams(lms, members) == [[0, 2], [1]]
    assert site.book.roster.people() == before


def test_several_moodle_groups_are_no_team(lms):
    member = lms.add()
    lms.sync()
    sheet = f'Email address,Groups\n{member["email"]},"Tutorial 1, Red"'.encode()
    with pytest.raises(UserError, match="two teams"):
        import_teams(lms.context, RosterFile("people.csv", sheet, assignment_id="tiny"))
