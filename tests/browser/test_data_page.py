import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.sites.columns import Role
from tests.browser.driver import MapPage, downloaded, go_to, select, upload, use_table

pytestmark = pytest.mark.browser


def test_roles_and_levels_of_an_upload_can_be_corrected(page, server, library, shops):
    page.goto(server.url)
    upload(page, "shops.csv", shops.to_csv(index=False).encode())
    use_table(page)
    expect(page.get_by_text("60 sites, 6 features")).to_be_visible()
    select(page.locator(".st-key-column_6").get_by_role("combobox"), "Not used")
    expect(page.get_by_text("60 sites, 5 features")).to_be_visible()

    page.locator(".st-key-column_7").get_by_role("button", name="Reorder").click()
    page.get_by_title("Move good up").click()
    expect(page.locator(".level .label")).to_have_text(["poor", "good", "fair"])
    page.get_by_role("button", name="Save this order").click()
    expect(page.get_by_text("poor < good < fair")).to_be_visible()
    sites = library.open(library.entries()[0].id).load_sites()
    assert sites.column("frontage").role is Role.IGNORED
    assert sites.column("view").levels == ("poor", "good", "fair")


def test_a_repeated_id_has_a_way_on(page, server, shops):
    shops.loc[5, "id"] = "S04"
    page.goto(server.url)
    upload(page, "shops.csv", shops.to_csv(index=False).encode())
    expect(page.get_by_role("alert")).to_contain_text("S04")
    page.get_by_role("button", name="Number the rows instead").click()
    use_table(page)
    expect(page.get_by_text("60 sites, 6 features")).to_be_visible()


def test_questions_are_answered_and_the_table_is_replaced(page, server, library, shops):
    shops["finish"] = ["basic", "luxe", "comfy"] * 20
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        shops[:50].to_excel(writer, sheet_name="North", index=False)
        shops.to_excel(writer, sheet_name="South", index=False)
    page.goto(server.url)
    upload(page, "shops.xlsx", workbook.getvalue())
    select(page.get_by_role("combobox", name="Your answer"), "South")
    use_table(page)
    expect(page.get_by_text("60 sites, 7 features")).to_be_visible()
    page.get_by_role("button", name="Put in order").last.click()
    page.get_by_title("Move luxe up").click()
    expect(page.locator(".level .label")).to_have_text(["basic", "luxe", "comfy"])
    page.get_by_role("button", name="Save this order").click()
    expect(page.get_by_text("basic < luxe < comfy")).to_be_visible()

    project, good = library.open(library.entries()[0].id), Mark(Verdict.GOOD)
    project.set_marks({"S00": good, "S01": good})
    shops.loc[5, "finish"] = "bare"
    page.get_by_role("tab", name="Files").click()
    page.get_by_text("Revise", exact=True).click()
    upload(
        page, "new.csv", shops[:0:-1].to_csv(index=False).encode(), page.locator(".st-key-revised")
    )
    expect(page.get_by_text("1 mark would go with the sites removed: S00")).to_be_visible()
    select(page.get_by_role("combobox", name="Place"), "Lowest")
    page.get_by_role("button", name="Replace the table").click()
    expect(page.get_by_text("has 59 sites and 1 mark")).to_be_visible()
    assert project.read().marks == {"S01": good}
    assert project.load_sites().column("finish").levels == ("bare", "basic", "luxe", "comfy")
    assert [entry.mark_count for entry in library.entries()] == [1, 2]


def test_a_project_is_renamed_downloaded_deleted_and_uploaded(page, visit, library, shops, clicks):
    visit(shops, "data", **clicks)
    page.get_by_role("tab", name="Open other sites").click()
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("**Client** <A>")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".project-name")).to_have_text("**Client** <A>")
    saved = downloaded(page, "Download").read_bytes()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Saved projects")).to_have_count(0)
    expect(page.get_by_text("Rank every site from")).to_be_visible()

    upload(page, "cut.ordmetric", saved[: len(saved) // 2])
    expect(page.get_by_role("alert")).to_contain_text("damaged")
    assert library.entries() == []
    upload(page, "whole.ordmetric", saved)
    expect(page.locator(".project-name")).to_have_text("**Client** <A>")
    go_to(page, "Map")
    MapPage(page).expect_marks(8)


def test_the_reading_is_corrected_before_and_after_it_counts(page, server, library, shops):
    shops = shops.assign(town=["León", "Mérida"] * 30)
    shops.loc[:1, "frontage"] = -9999
    page.goto(server.url)
    upload(page, "St. Petersburg sites.csv", shops.to_csv(index=False).encode("mac_roman"))
    select(
        page.locator(".st-key-open_question_0").get_by_role("combobox"), "León Mérida (mac_roman)"
    )
    select(page.locator(".st-key-open_question_1").get_by_role("combobox"), "It is a true value")
    page.get_by_text("Change how the file is read").click()
    select(page.get_by_role("combobox", name="Rows left out"), f"4: S02, {shops['name'][2]}")
    expect(page.locator(".project-name")).to_contain_text("59 sites")
    use_table(page)
    expect(page.get_by_role("tab", name="Files")).to_be_visible()
    expect(page.locator(".project-name")).to_have_text(["St. Petersburg sites"])
    (entry,) = library.entries()
    assert entry.name == "St. Petersburg sites"
    project = library.open(entry.id)
    sites = project.load_sites()
    assert (sites.frame["town"][0], sites.values("frontage")[0]) == ("León", -9999)

    page.get_by_role("tab", name="Files").click()
    page.get_by_text("Reading", exact=True).click()
    page.get_by_text("Change how the file is read").click()
    page.get_by_role("combobox", name="Rows left out").press("Backspace")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Read it this way").click()
    expect(page.get_by_text("has 60 sites")).to_be_visible()
    assert project.load_sites().frame["town"][0] == "León"
