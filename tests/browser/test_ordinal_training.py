from playwright.sync_api import expect

from tests.browser.driver import MapPage, go_to, select, settle


def test_training_from_marks_and_from_classes(page, visit, hold, shops, clicks):
    progress, stale = page.locator(".st-key-job_training"), page.get_by_text("Stale:")
    visit(shops, **clicks)
    site_map = MapPage(page)
    site_map.look("(window.sameFrame = true)")
    page.get_by_role("button", name="Method").click()
    settle(page)
    select(page.get_by_role("combobox", name="Method"), "Ordinal LMNN")
    expect(page.get_by_text("Loss during training")).to_be_visible()
    expect(page.locator(".st-key-top_sites .label")).to_have_count(10)

    # No click may be lost, nor the frame reloaded, while the page polls a job.
    hold.touch()
    page.keyboard.press("Escape")
    site_map.pick("Good")
    first, *others = site_map.clear_rows(range(4, 30), 5)
    site_map.click(first)
    expect(progress.locator(".js-line")).to_be_attached()
    for row in others:
        site_map.click(row)
        page.wait_for_timeout(200)
    site_map.expect_marks(13)
    expect(stale).to_be_visible()
    hold.unlink()
    expect(stale).to_have_count(0)
    assert site_map.look("window.sameFrame")

    hold.touch()
    visit(shops, settings={"method": "ordinal_lmnn", "target": {"column": "view"}})
    progress.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Start again").click()
    expect(progress).to_be_visible()
    go_to(page, "Ranking")
    expect(page.get_by_role("heading", name="Ranking")).to_be_visible()
    expect(progress.locator(".js-line")).to_be_attached()
    hold.unlink()
    expect(page.get_by_text("Worst to best: poor, fair, good")).to_be_visible()


def test_a_new_order_of_classes_is_learned_across_a_reload(page, visit, hold, shops):
    visit(shops, settings={"method": "ordinal_lmnn", "target": {"column": "view"}})
    expect(page.get_by_text("Worst to best: poor, fair, good")).to_be_visible()
    stale = page.get_by_text("Stale:")
    hold.touch()
    page.get_by_role("button", name="Method").click()
    page.get_by_title("Move good up").click()
    expect(stale).to_be_visible()
    page.reload()
    expect(stale).to_be_visible()
    hold.unlink()
    expect(page.get_by_text("Worst to best: poor, good, fair")).to_be_visible()
    expect(stale).to_have_count(0)
