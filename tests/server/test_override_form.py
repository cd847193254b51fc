"""The Override form, in a real browser."""

from playwright.sync_api import expect


def test_each_override_is_shown_kept_and_removed(site, browser):
    student = site.student()
    student.hand_in(writeup="")
    with browser.new_context(base_url=site.url) as window:
        page = window.new_page()
        page.goto(f"/staff/assignments/tiny/student?id={student.name}")
        page.fill("[name=token]", site.staff().token)
        page.keyboard.press("Enter")
        card = page.locator("#override")

        def click(button, within=card):
            with page.expect_navigation():
                within.get_by_role("button", name=button).click()

        def save(item, score="", comment=""):
            card.locator("select").select_option(item)
            card.locator("[name=score]").fill(score)
            card.locator("[name=comment]").fill(comment)
            click("Save")

        def outcome():
            grade = site.book.grade("tiny", student.name)
            return grade.state, grade.score

        save("double", "20")
        save("", "98")
        save("", comment="After the appeal.")
        expect(card.locator("li")).to_have_count(2)
        whole = card.locator("li", has_text="After the appeal.")
        assert outcome() == ("final", 98)

        student.hand_in(writeup="", note="one more byte")
        page.goto("/staff")
        page.get_by_role("link", name=f"tiny {student.name}").click()
        click("Keep", whole)
        assert outcome() == ("unconfirmed", 98)
        click("Keep")
        assert outcome() == ("final", 98)
        click("Remove", whole)
        assert outcome() == ("final", 50)

        save("double")
        expect(page.locator("main")).to_contain_text("Nothing was changed")
        assert outcome() == ("final", 50)
