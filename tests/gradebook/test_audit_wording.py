"""The audit record reads as sentences, whichever release wrote it."""

import ast
import re
from pathlib import Path

import pytest

import grader
from grader.gradebook.audit import read_differences
from grader.gradebook.audit_fields import NAMES
from grader.gradebook.audit_wording import WORDING
from grader.gradebook.records import Allowance, Settings, TermRules

RAW = re.compile(r'->|null|true|false|["{}\[\]]|T\d\d:|\w_\w')


def test_every_action_and_rule_has_words():
    calls = (
        node
        for path in Path(grader.__file__).parent.rglob("*.py")
        if "audit.add(" in (source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("audit.add")
    )
    actions = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert actions | {"review", "override"} == WORDING.keys()
    for record in (Settings, Allowance, TermRules):
        assert set(record.__struct_fields__) <= NAMES.keys()


def test_a_comment_cannot_pass_for_a_field():
    what = 'comment: "" -> "a; score: 1 -> 2"; score: null -> 3.0'
    assert read_differences(what) == {"comment": ("", "a; score: 1 -> 2"), "score": (None, 3.0)}


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "Extended deadline: none → 2020-03-05 12:00:59 Asia/Shanghai"),
        ("zh", "无 → 2020-03-05 12:00:59 Asia/Shanghai"),
    ],
)
def test_a_terms_changes_in_words(room, language, expected):
    room.hand_in("s001")
    room.review("s001", "Good", idea=5, proof=4)
    for line in (
        "term --category Labs --weight 40 --late-days 2",
        "policy hw01 --due 2020-03-01T12:00 --zone Asia/Shanghai --drop theory --attempts 0",
        "adjust hw01 s001 --due 2020-03-05T12:00 --submitted 2020-03-02T09:00 --score 5",
        "adjust hw01 s001 --score none",
        "teams hw01 s001 s002 --team Red",
        "teams hw01 s002 --team Blue",
        "staff Ana --role marker",
        "staff Ana --rename Bo",
        "token --staff Bo",
        "roster --drop s003",
    ):
        room.run(*line.split())
    said = room.run("audit", "--lang", language)
    assert expected in said
    assert not RAW.search(said), said
