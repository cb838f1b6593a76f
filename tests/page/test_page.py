"""The page in Chromium, as a person uses it."""

import json
from itertools import pairwise
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from lineage_backend.api.settings import AppSettings
from lineage_backend.core.roles import Role, keys_of
from tests.page.finding import REVENUE, button, drawn, enter, link, press
from tests.support.amundsen import key
from tests.support.builders import derived, flow, run, schema
from tests.support.programs import listening

pytestmark = pytest.mark.extended

HOSTILE = "<script>document.title='owned'</script>"


def test_from_search_to_a_columns_path_to_impact_and_a_past_date(page, visit, graph, demo):
    output = derived(HOSTILE, **{"<img src=x>": []})
    revenue = {"namespace": "postgres://warehouse:5432", "name": "dwh.mart.revenue"}
    fields = output["facets"]["columnLineage"]["fields"]
    fields["<img src=x>"]["inputFields"] = [revenue | {"field": "revenue_eur"}]
    output["facets"]["schema"] = schema("<img src=x>")
    job = run(HOSTILE, [revenue], [output], facets={"sql": {"query": f"select '{HOSTILE}'"}})
    graph.send(job.completed(at=5 * 86_400))
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    visit()
    page.get_by_role("combobox").fill("revenue")
    page.get_by_role("option", name="dwh.mart.revenue").first.click()
    drawn(page, "Show the columns of dwh.mart.revenue").click()
    drawn(page, "dwh.mart.revenue / revenue_eur").click()
    lit = page.locator(".column.lit")
    expect(lit).to_have_count(9)
    expect(drawn(page, "shop.public.orders / total")).to_have_class("column lit")
    expect(drawn(page, f"{HOSTILE} / <img src=x>")).to_have_class("column lit")
    expect(page.locator("aside")).to_contain_text("revenue_eur = SUM(")
    page.reload()
    expect(lit).to_have_count(9)
    expect(drawn(page, "dwh.mart.conversion")).to_have_count(1)
    page.get_by_label("Path alone").click()
    expect(drawn(page, "dwh.mart.conversion")).to_have_count(0)
    expect(lit).to_have_count(9)

    link(page.get_by_role("navigation"), "Impact").click()
    expect(page.get_by_label("A change to")).to_have_value("revenue_eur")
    page.get_by_label("A change to").select_option("orders")
    expect(link(page, "dwh.mart.conversion / rate")).to_be_visible()
    expect(page.locator("table").last).to_contain_text("SQL")
    page.get_by_label("A change to").select_option("")
    expect(page.locator("h2")).to_have_count(2)
    page.get_by_label("Show").select_option("dataset")
    expect(page.locator("h2").first).to_have_text("Affects 3 datasets")
    link(page, HOSTILE).click()
    expect(page.locator("aside pre")).to_have_text(f"select '{HOSTILE}'")
    expect(page).to_have_title(f"{HOSTILE} · Lineage")
    assert page.locator("main script, main img").count() == 0
    with page.expect_download() as saving:
        page.get_by_role("button", name="Export SVG").click()
    saved = ElementTree.parse(saving.value.path()).getroot()
    assert HOSTILE in "".join(saved.itertext())
    assert {each.tag.partition("}")[2] for each in saved.iter()}.isdisjoint({"script", "a"})

    visit(key=REVENUE)
    expect(drawn(page, HOSTILE)).to_have_count(1)
    enter(page.get_by_label("As of"), "2026-03-02 12:00")
    expect(drawn(page, "dwh.mart.weekly_sales")).to_have_count(1)
    expect(drawn(page, HOSTILE)).to_have_count(0)
    assert "as_of=2026-03-02T12" in page.url
    assert {url.split("/")[2] for url in requested} == {page.url.split("/")[2]}


def test_expanding_deleted_tables_and_the_other_views(page, visit, demo):
    visit(key=REVENUE)
    expect(page.locator(".expander.bad")).to_have_count(1)
    press(page, "Show 1 more upstream of reference/fx_rates")
    expect(page.locator(".pill.bad")).to_contain_text("nightly.fetch_rates")
    page.get_by_label("Deleted tables").click()
    expect(drawn(page, "dwh.mart.weekly_sales, deleted")).to_have_count(1)
    page.get_by_role("checkbox", name="Details").click()
    expect(page.locator("aside")).to_have_count(0)
    press(page, "dwh.staging.orders")
    expect(page.locator("aside")).to_contain_text("amount_eur")
    expect(page.locator(".chart rect")).to_have_count(7)

    tabs = page.get_by_role("navigation")
    link(tabs, "Why").click()
    expect(page.locator("tbody tr").first).to_contain_text("HTTP 503")
    link(tabs, "Changes").click()
    expect(page.locator("tbody tr").first).to_contain_text("dataset removed")
    link(tabs, "Path").click()
    page.get_by_role("combobox", name="other end").fill("public.customers")
    page.get_by_role("option", name="shop.public.customers").click()
    expect(page.locator("h2")).to_have_text("A shortest way has 2 hops")
    link(page, "shop.public.customers").click()
    link(page, "PII").click()
    expect(page.locator("main")).to_contain_text("exports/audience / email_hash")


def test_by_keyboard_alone(page, visit, graph):
    graph.send(flow("s.first", "s.second"), flow("s.second", "s.first"))
    visit()
    expect(page.locator(".cards li")).to_have_count(2)
    page.keyboard.type("/first")
    expect(page.get_by_role("option")).to_have_count(3)
    for pressed in ("ArrowDown", "Enter"):
        page.keyboard.press(pressed)
    expect(page.locator(".box")).to_have_count(2)
    for _ in range(30):
        if not page.locator(".head:focus").count():
            page.keyboard.press("Tab")
    for pressed in ("ArrowRight", "Enter"):
        page.keyboard.press(pressed)
    expect(page.locator(".box").last).to_contain_class("selected")
    expect(page.locator(".box .head").last).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_be_focused()


def test_a_wide_fan_is_folded_into_a_list_that_tells_of_its_failures(page, visit, graph):
    broken = (run(f"broken{n}", ["s.hub"], [f"s.z{n}"]).failed(at=1) for n in range(21))
    graph.send_batch([*(flow("s.hub", f"s.t{n}") for n in range(279)), *broken])
    visit(key=key("hub"))
    expect(page.locator(".pill.bad")).to_have_count(6)
    drawn(page, "List 294 more, 15 failed").click()
    page.get_by_label("Filter by name").fill("t27")
    expect(page.locator("aside li:visible")).to_have_count(10)
    link(page, "Draw the next 50").click()
    expect(drawn(page, "List 244 more")).to_be_in_viewport()
    boxes = page.locator(".card").evaluate_all("all => all.map(e => e.getBoundingClientRect())")
    fan = sorted((box for box in boxes if box["x"] == boxes[-1]["x"]), key=lambda box: box["y"])
    assert len(fan) == 57
    assert all(above["bottom"] < below["top"] for above, below in pairwise(fan))


def test_empty_unknown_and_dark(page, visit, graph, url):
    visit()
    expect(page.locator("h2")).to_have_text("No lineage yet")
    expect(page.locator("pre").first).to_contain_text(f"--url {url}")
    graph.send(json.loads(page.locator("pre").last.inner_text().split("'")[1]))
    visit(key=HOSTILE)
    expect(page.get_by_role("alert")).to_contain_text("document.title")
    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) != light
    page.get_by_role("button", name="light and dark").click()
    assert page.evaluate(paper) == light


def test_a_key_is_asked_for_and_a_lost_server_is_said(page, app_with, graph):
    graph.send(flow("s.a", "s.b"))
    secret = "0123456789abcdef"
    with listening(app_with(AppSettings(keys=keys_of({Role.READ: [secret]})))) as url:
        page.goto(f"{url}/?{urlencode({'key': key('a')})}")
        page.get_by_role("combobox").fill("a")
        expect(page.get_by_role("listbox")).to_have_text("This server needs an API key.")
        for given, shown in (("wrong", "does not know that key"), (secret, "s.a>s.b")):
            page.get_by_label("API key").fill(given)
            page.keyboard.press("Enter")
            expect(page.locator("main")).to_contain_text(shown)
        assert secret not in page.url
        page.goto(f"{url}/?{urlencode({'key': key('b')})}")
        button(page, "Forget key").click()
        expect(page.get_by_label("API key")).to_be_visible()
        page.go_back()
        expect(page.get_by_label("API key")).to_be_visible()
        expect(page.locator("main")).not_to_contain_text("s.a>s.b")
        enter(page.get_by_label("API key"), secret)
        link(page, "Edit").click()
        expect(page.locator("main")).to_contain_text("may read, and not edit")
        expect(button(page, "Hide s.a to s.b")).to_have_count(0)
    link(page, "Why").click()
    expect(page.get_by_role("alert")).to_have_text("The server does not answer.")
