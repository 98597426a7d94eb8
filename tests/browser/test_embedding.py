from playwright.sync_api import expect

from ordmetric_core.demos import DEMOS
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.storage.project import Project
from ordmetric_core.study.demos import demo_study
from tests.browser.driver import go_to, read, select, settle, verdicts

# Each drawn site's row, its place in the window and whether it is highlighted.
POINTS = """(plot) => {
  const { xaxis, yaxis } = plot._fullLayout, { left, top } = plot.getBoundingClientRect();
  return plot._fullData.flatMap((trace) => [...(trace.customdata ?? [])].map((row, at) => [
    row,
    left + xaxis._offset + xaxis.l2p(trace.x[at]),
    top + yaxis._offset + yaxis.l2p(trace.y[at]),
    trace.selectedpoints?.includes(at) ?? false,
  ]));
}"""


def plot(page, side=0):
    return page.locator(f".st-key-embedding_panel_{side} .js-plotly-plot")


def wait_for_plot(page, words, side=0):
    expect(page.get_by_role("figure", name=words).nth(side).locator(".legend")).to_be_attached()
    settle(page)


def choose(page, option):
    page.get_by_role("radio", name=option, exact=True).click()


def draw_methods(page, keys, fewest):
    """One method for each kind of figure. tests/pages checks the figure of every method."""
    for method in map(METHODS.get, keys):
        select(page.get_by_role("combobox", name="Method", exact=True), method.label)
        wait_for_plot(page, f"Sites as {method.label} sees them")
        rows = plot(page).evaluate("(plot) => plot.data.flatMap((t) => t.customdata ?? []).length")
        assert rows >= fewest
        expect(page.locator(".note.error")).to_have_count(0)


def drag_box(page):
    """Drag over the plot's middle. Return the rows surely inside, and those that may be."""
    box, points = plot(page).bounding_box(), read(plot(page), POINTS)
    left, right = (round(box["x"] + share * box["width"]) for share in (0.4, 0.65))
    top, bottom = (round(box["y"] + share * box["height"]) for share in (0.35, 0.65))
    page.mouse.move(left, top)
    page.mouse.down()
    page.mouse.move(right, bottom, steps=2)
    page.mouse.up()
    return [
        {
            row
            for row, x, y, _ in points
            if left + by < x < right - by and top + by < y < bottom - by
        }
        for by in (1.5, -1.5)
    ]


def test_47_sites_with_every_view_and_tool(page, visit, shops):
    visit(shops[:47], "embedding", good=["S00", "S01", "S02"], bad=["S44", "S45", "S46"])
    wait_for_plot(page, "Automatic")
    choose(page, "Distances")
    expect(page.get_by_text("Scaling axis 1")).to_be_visible()
    draw_methods(page, ["weighted_sum", "ordinal_lmnn", "auto"], 47)

    card = page.locator(".st-key-site_card")
    choose(page, "Click")
    page.wait_for_function("document.querySelector('.js-plotly-plot')?.layout?.dragmode === 'pan'")
    settle(page)
    row, x, y, _ = max(read(plot(page), POINTS), key=lambda point: point[2])
    page.mouse.move(x, y)
    expect(page.locator(".hovertext")).to_contain_text(f"Shop {row}Rank")
    page.mouse.click(x, y)
    expect(card).to_contain_text(f"Id S{row:02}")
    page.get_by_text("Two methods").click()
    wait_for_plot(page, "Sites as", side=1)
    assert [point[0] for point in read(plot(page, 1), POINTS) if point[3]] == [row]
    choose(page, "3-D")
    expect(page.locator(".gl-container #scene canvas")).to_have_count(2)
    go_to(page, "Map")
    expect(page.locator(".st-key-map_panel")).to_contain_text(f"Id S{row:02}")


def test_king_county_with_a_drag_and_a_mark(page, server, library):
    demo = DEMOS["king_county"]
    sites = demo_study(demo).sites
    project = Project.create(
        library.new_path(), demo.title, sites, collect_marks(sites, demo.good, demo.bad)
    )
    page.goto(f"{server.url}/embedding?project={project.id}")
    wait_for_plot(page, "Automatic")
    expect(page.get_by_text("of 21,613 sites are drawn")).to_be_visible()
    draw_methods(page, ["weighted_sum", "auto"], 5000)
    expect(page.locator(".no-webgl")).to_have_count(0)

    surely, maybe = drag_box(page)
    card = page.locator(".st-key-site_card")
    expect(card).to_contain_text("sites selected")
    settle(page)
    card.get_by_role("button", name="◆ Middling").click()
    expect(page.get_by_text("Marked middling")).to_be_visible()
    marked = set(sites.rows(key for key, word in verdicts(project).items() if word == "neutral"))
    assert len(surely) > 50 and surely <= marked <= maybe
