import pytest
from playwright.sync_api import expect

from tests.browser.driver import MapPage, settle

pytestmark = pytest.mark.browser


def test_answering_suggested_sites_with_two_kinds_of_good(page, visit, shops):
    project = visit(shops)
    chart = MapPage(page)
    start = chart.view()
    card, asked = page.locator(".st-key-site_card"), []

    def answer(label):
        expect(card.get_by_role("button", name="Don't know")).to_be_visible()
        name = card.locator(".strong").first
        if asked:
            expect(name).not_to_have_text(asked[-1])
        settle(page)
        asked.append(name.inner_text())
        card.get_by_role("button", name=label).click()
        expect(name).not_to_have_text(asked[-1])

    def type_kind(kind):
        page.get_by_role("button", name="More").click()
        box = page.get_by_role("textbox", name="Kind of good")
        box.fill(kind)
        box.press("Enter")
        expect(page.get_by_text(f"get the kind “{kind}")).to_have_count(int(bool(kind)))
        page.keyboard.press("Escape")
        settle(page)

    type_kind("**mall**")
    page.get_by_role("button", name="Suggest where to start").click()
    answer("Good")
    assert chart.view() != start
    answer("Don't know")
    answer("Bad")
    type_kind("<b>street")
    answer("Good")
    chart.expect_marks(3)
    state = project.read()
    assert [mark.kind for mark in state.marks.values()] == ["**mall**", "", "<b>street"]
    assert len(set(asked)) == 4
    assert len(set(state.remembered.skipped) - set(state.marks)) == 1

    page.get_by_role("tab", name="Top sites").click()
    likes = page.locator(".st-key-top_sites .kind").filter(has_text="like ")
    expect(likes.first).to_be_visible()
    assert set(likes.all_inner_texts()) <= {"like **mall**", "like <b>street"}
    page.get_by_role("tab", name="Marks").click()
    page.get_by_label(f"Kind of {asked[0]}", exact=True).select_option("<b>street")
    expect(page.locator(".st-key-marked_sites option", has_text="mall")).to_have_count(0)
    assert {mark.kind for mark in project.read().marks.values()} == {"", "<b>street"}
    type_kind("")
    page.get_by_role("tab", name="Next site").click()
    answer("Good")
    assert list(project.read().marks.values())[-1].kind == ""
