"""The ways in which a page misleads: old answers, races, dates, lost context, small screens."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.page.finding import REVENUE, button, drawn, enter, link, press, tab
from tests.support.amundsen import key
from tests.support.builders import derived, flow, having, instant, run

pytestmark = pytest.mark.extended

ERROR = {"errorMessage": {"message": "disk full " + "x" * 200}}
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


def scale(page):
    return float(
        re.search(r"scale\((.*)\)", page.locator(".canvas svg > g").get_attribute("transform"))[1]
    )


def test_no_answer_is_kept(page, visit, graph):
    graph.send(flow("s.a", "s.b"))
    visit(key=key("b"), view="why")
    search = page.get_by_role("combobox")
    search.fill("later")
    expect(page.get_by_role("listbox")).to_have_text("Nothing matches.")
    graph.send(run("later", writes=["s.b"]).failed(at=2, about=ERROR))
    search.fill("")
    search.fill("later")
    expect(page.get_by_role("option")).to_have_count(1)
    search.press("Escape")
    expect(search).to_have_value("later")
    expect(page.get_by_role("listbox")).to_be_hidden()
    tab(page, "Why")
    expect(page.locator("tbody")).to_contain_text("disk full")
    expect(page.locator(".subject .trouble")).to_have_text("failed run")


def test_the_last_click_and_the_last_text_win(page, visit, graph):
    graph.send(flow("s.first", "s.second"), flow("s.second", "s.third"))
    visit()
    held = []
    page.route(re.compile("lineage.*first"), lambda route: held.append(route))
    with page.expect_request(re.compile("lineage.*first")):
        page.locator(".cards a", has_text="s.first").click()
    with page.expect_worker():
        page.locator(".cards a", has_text="s.third").click()
    held[0].continue_()
    expect(page.locator("h1")).to_have_text("s.third")
    expect(page.locator("#progress")).to_be_hidden()
    tab(page, "Path")
    other = page.get_by_role("combobox", name="other end")
    other.fill("second")
    expect(page.get_by_role("option")).to_have_count(1)
    enter(other, "first")
    expect(page.locator("h2")).to_have_text("A shortest way has 2 hops")


def test_a_date_field_says_what_the_answer_is_of(page, visit, graph):
    graph.send(flow("s.a", "s.b"), flow("s.c", "s.b", at=3 * 86_400))
    visit(key=key("b"))
    as_of = page.get_by_label("As of")
    enter(as_of, "2026-03-02")
    expect(as_of).to_have_value("2026-03-02 23:59:59")
    expect(page.locator(".box")).to_have_count(2)
    enter(as_of, "2026-02-31")
    assert "as_of=2026-03-02" in page.url
    page.go_back()
    expect(as_of).to_have_value("")
    expect(page.locator(".box")).to_have_count(3)
    visit(key=key("b"), view="changes", as_of=instant(9))
    since, before = page.get_by_label("Since"), page.url
    since.fill("")
    since.press_sequentially("2026-0", delay=120)
    assert page.url == before
    enter(since, "2026-04-01")
    expect(page.locator("h2")).to_contain_text("must not be later")
    expect(since).to_have_value("2026-04-01 00:00:00")


def test_the_column_and_the_view_are_kept_and_a_date_that_does_not_apply_is_said(
    page, visit, graph
):
    output = derived("s.b", total=["s.a.amount"])
    graph.send(
        run("j", [having("s.a", "amount")], [output]).completed(at=1), flow("s.orders", "s.y")
    )
    for action in ("Centre here", "Impact"):
        visit(key=key("b"), column="total", at=key("a"))
        link(page.locator("aside"), action).click()
        expect(page.locator("h1")).to_have_text("s.a")
        if action == "Centre here":
            expect(page.locator(".column.lit")).to_have_count(2)
    expect(page.get_by_label("A change to")).to_have_value("amount")
    tab(page, "Path")
    enter(page.get_by_role("combobox", name="other end"), "total")
    expect(page.locator(".lead")).to_have_text("From s.a / amount to s.b / total.")
    enter(page.get_by_role("combobox", name="other end"), "s.y")
    expect(page.locator("h2")).to_have_text("No way leads to s.y, or back")
    visit(key=key("a"), view="impact", as_of=instant(-9))
    expect(page.get_by_text("always of today")).to_be_visible()
    expect(page.get_by_label("A change to")).to_contain_text("amount")
    assert "as_of" not in link(page, "s.b").get_attribute("href")
    for wrong, meant in (
        ({"key": key("ordrs")}, "s.orders"),
        ({"key": key("a"), "column": "amont"}, "amount"),
    ):
        visit(view="impact", **wrong)
        link(page, meant).click()
        expect(page.locator("h2")).to_contain_text("Affects")


@pytest.mark.parametrize("page", [{"viewport": {"width": 1280, "height": 800}}], indirect=True)
def test_an_error_is_in_sight_text_is_legible_and_a_zoom_is_kept(page, visit, graph, demo):
    wide = having("s.wide", " ".join(f"c{n}" for n in range(120)))
    graph.send(run("a", writes=[wide]).failed(at=1, about=ERROR))
    graph.send_batch(run("b", writes=[wide]).completed(at=2 + n) for n in range(40))
    visit(key=key("wide"))
    expect(page.locator("aside pre.bad")).to_be_in_viewport()
    page.get_by_label("Filter 120 columns").fill("c11")
    expect(page.locator("aside .long li:visible")).to_have_count(11)
    visit(key=REVENUE, depth=3)
    assert scale(page) >= 0.7
    button(page, "Zoom in").click()
    zoomed = scale(page)
    press(page, "dwh.staging.orders")
    expect(page.locator("aside h2")).to_have_text("dwh.staging.orders")
    assert scale(page) == zoomed


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_by_touch_on_a_phone(page, visit, graph):
    graph.send(run("j", ["s.first"], ["s.second"]).failed(at=1, about=ERROR), flow("s.x", "s.y"))
    visit(view="browse")
    page.get_by_role("combobox").fill("second")
    page.get_by_role("option").first.tap()
    expect(page.locator("h1")).to_have_text("s.second")
    drawn(page, "s.second").tap()
    expect(page.locator("aside h2")).to_be_in_viewport()
    page.locator("main[aria-busy=false]").wait_for()
    before, box = scale(page), page.locator(".canvas").bounding_box()
    screen = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)):
        fingers = [{"x": 195 + side * reach, "y": box["y"] + 20} for side in (-1, 1) if reach]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert scale(page) == pytest.approx(2 * before, rel=0.05)
    tab(page, "Why")
    error = page.locator(".finding").first.bounding_box()
    assert error["x"] + error["width"] <= 390


def test_a_list_can_be_saved_copied_and_printed_whole(page, visit, graph):
    graph.send_batch(flow("s.hub", f"=t{n}") for n in range(110))
    visit(key=key("hub"), view="impact")
    with page.expect_download() as saving:
        button(page, "Save CSV").click()
    rows = list(csv.DictReader(io.StringIO(saving.value.path().read_text("utf-8-sig"))))
    assert (len(rows), rows[0]["name"]) == (220, "'=t0")
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").count("\n") == 221
    assert page.pdf().count(b"/Type /Page\n") > 5
    expect(page.locator("tbody tr")).to_have_count(220)


def test_a_request_that_hangs_ends(page, visit):
    page.clock.install()
    page.route("**/graph/status*", lambda route: None)
    with page.expect_request("**/graph/status*"):
        visit()
    page.clock.fast_forward(61_000)
    expect(page.get_by_role("alert")).to_contain_text("has not answered")
