from playwright.sync_api import expect

from tests.browser.driver import MapPage, go_to, settle


def choose(page, label, choice):
    settle(page)
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=choice, exact=True).click()


def test_training_from_marks_and_from_cars_classes(page, server, visit, shops, clicks):
    visit(shops, **clicks)
    site_map = MapPage(page)
    site_map.look("(window.sameFrame = true)")
    page.get_by_role("button", name="Method").click()
    choose(page, "Method", "Ordinal LMNN")
    expect(page.get_by_text("Loss during training")).to_be_visible()
    expect(page.locator(".st-key-top_sites .label")).to_have_count(10)

    # Quick clicks start and replace jobs, and none of them may be lost to the polling.
    page.keyboard.press("Escape")
    site_map.pick("Good")
    for row in site_map.clear_rows(range(4, 30), 5):
        site_map.click(row)
    site_map.expect_marks(13)
    assert site_map.look("window.sameFrame")

    go_to(page, "Data")
    page.get_by_role("tab", name="Open other").click()
    page.locator(".st-key-ranked_car button").click()
    progress = page.locator(".st-key-job_training")
    expect(progress.locator(".js-line")).to_be_attached()
    progress.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Train again").click()
    expect(progress).to_be_visible()
    go_to(page, "Ranking")
    expect(page.get_by_text("Worst to best: unacc, acc, good, vgood")).to_be_visible()

    go_to(page, "Map")
    page.get_by_role("button", name="Method").click()
    page.get_by_role("button", name="Move vgood up").click()
    expect(page.get_by_text("Stale:")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Worst to best: unacc, acc, vgood, good")).to_be_visible()
    expect(page.get_by_text("Stale:")).to_have_count(0)
