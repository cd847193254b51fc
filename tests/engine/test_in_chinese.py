"""Help, usage errors and starters in Chinese."""

import ast
import re

import click
import pytest
import yaml
from click.testing import CliRunner
from rich.cells import cell_len

from grader.cli import grade as group
from grader.course.starter_text import instructions, translated
from grader.text import current_language

CHINESE = re.compile(r"[\u4e00-\u9fff]")


@pytest.fixture
def run():
    before = current_language.get()
    yield lambda *words: CliRunner().invoke(group, words, prog_name="grade", terminal_width=78)
    current_language.set(before)


@pytest.mark.parametrize("name", ["", *group.list_commands(click.Context(group))])
def test_help_is_chinese_and_fits_the_terminal(run, name):
    text = run(*name.split(), "--help", "--lang", "zh").output
    assert text.startswith("用法：grade") and "选项:" in text and "显示本帮助" in text
    assert max(map(cell_len, text.splitlines())) <= 80
    assert not re.search(r"[\u4e00-\u9fff] [\u4e00-\u9fff]", text)


def test_help_follows_the_locale_unless_a_language_is_named(grade):
    assert "卡在了哪里" in grade("mark", "-h", env={"LANGUAGE": "zh_CN"}).stdout
    assert not CHINESE.search(grade("-h", "--lang=en", env={"LANGUAGE": "zh_CN"}).stdout)


def test_clicks_errors_are_chinese(run):
    assert "不存在" in run("submit", "no-such-folder", "--lang=zh").output
    assert "没有 '--nope' 这个选项" in run("list", "--nope", "--lang=zh").output


def test_a_chinese_starter_differs_only_in_its_instructions(course):
    def code(source):
        return re.sub(
            r"Expr\(value=Constant\(value=(['\"]).*?\1\)\)", "", ast.dump(ast.parse(source))
        )

    for assignment in course.assignments():
        english, chinese = assignment.starter("en"), assignment.starter("zh")
        for name in {"solution.py", "answers.yaml"} & set(english):
            read = code if name.endswith(".py") else yaml.safe_load
            assert read(chinese[name]) == read(english[name])
            assert all(map(CHINESE.search, instructions(name, chinese[name])))


def test_instructions_keep_their_indentation_and_the_rest_is_left_alone():
    source = b'def f():\n    """One.\n\n    Two.\n    """\n    # a\n    # b\n    x = 1  # c\n'
    source = source.replace(b"\n", b"\r\n")
    assert translated("a.py", source, {}) == source
    messages = {"One.\n\nTwo.": "一。\n\n二。", "a\nb": "甲\n乙"}
    assert translated("a.py", source, messages).decode() == (
        'def f():\n    """一。\n\n    二。\n    """\n    # 甲\n    # 乙\n    x = 1  # c\n'
    )
