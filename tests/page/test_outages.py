"""A real outage, a changed number, a crowded graph, and edits that lose no work."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from lineage_backend.api.settings import AppSettings
from lineage_backend.core.roles import Role, keys_of
from tests.analysis.test_outages import DAY, DBT, error, night, owner
from tests.page.finding import REVENUE, button, drawn, enter, follow, link, press, tab
from tests.producers.test_captured import captured
from tests.support.amundsen import key
from tests.support.builders import derived, flow, having, instant, run
from tests.support.programs import listening

pytestmark = pytest.mark.extended

LAPTOP = pytest.mark.parametrize(
    "page", [{"viewport": {"width": 1280, "height": 800}}], indirect=True
)
PHONE = pytest.mark.parametrize(
    "page", [{"viewport": {"width": 390, "height": 780}}], indirect=True
)


def in_sight(found):
    expect(found).to_be_in_viewport(ratio=0.95)


def said(page, text):
    expect(page.locator("#said")).to_contain_text(text)
    page.locator("main[aria-busy=false]").wait_for()


@LAPTOP
def test_a_failing_spark_job_under_airflow_is_one_row_that_can_be_acknowledged(page, visit, graph):
    graph.send_batch(captured("airflow_failing"))
    visit()
    row = page.locator("tbody tr", has_text="failed run")
    expect(row).to_have_count(1)
    expect(row).to_contain_text("no rate for NL")
    expect(link(row, "ada")).to_be_visible()
    assert page.locator(".rows").evaluate("box => box.scrollWidth <= box.clientWidth")
    row.get_by_text("Acknowledge or mute").click()
    row.get_by_label("Note").fill("On it")
    button(row, "Save").click()
    expect(row).to_contain_text("acknowledgedOn it")
    follow(page, row.get_by_role("link", name="run ").last)
    expect(page.locator("dl")).to_contain_text("spark 3.5")
    expect(page.get_by_text("Stack trace", exact=True)).to_be_visible()


def test_a_job_shows_the_telling_line_and_its_owner_leads_to_it(page, visit, graph):
    own = run("model", facets=owner("ada"))
    graph.send(own.started(0), own.failed(5, about=error(DBT)), run("stuck").started(1))
    visit(job="model", namespace="jobs")
    expect(page.locator("tbody .quiet")).to_have_text('column "dollars" does not exist')
    follow(page, link(page, "ada"))
    expect(page.locator("h1")).to_have_text("0 tables and 1 job")
    tab(page, "Jobs")
    expect(page.get_by_role("row", name="stuck")).to_contain_text("silent")


def test_a_typed_date_outlives_a_click_on_a_tab_and_a_change_of_sql_is_a_diff(page, visit, graph):
    graph.send_batch(night(n, 100 if n < 2 else 1000) for n in range(20))
    visit(key=key("orders"), view="changes")
    page.get_by_label("Since").fill(instant(DAY)[:10])
    link(page.get_by_role("navigation"), "Why").click(delay=300)
    expect(page.locator("main")).to_contain_text("Its SQL changed")
    page.get_by_label("As of").fill(instant(5 * DAY)[:10])
    link(page.get_by_role("navigation"), "Changes").click(delay=300)
    expect(page.locator("del, ins")).to_have_text(["100", "1000"])
    assert "as_of=" in page.url


@LAPTOP
def test_what_is_asked_for_is_in_sight(page, visit, graph, demo):
    visit(key=REVENUE, depth=3)
    for name in ("shop.public.orders", "rates/daily", "Job nightly.fetch_rates"):
        in_sight(drawn(page, name))
    chain = (flow(f"s.t{n}", f"s.t{n + 1}") for n in range(14))
    graph.send_batch(
        [
            *chain,
            run("j", writes=[having("s.t0", " ".join(f"c{n}" for n in range(120)))]).completed(1),
        ]
    )
    visit(key=key("t0"), depth=10, open=key("t0"))
    expect(page.locator(".minimap")).to_be_visible()
    follow(page, link(page.locator("aside"), "c117"))
    in_sight(page.locator(".column.chosen"))
    press(page, "Show 1 more downstream of s.t10")
    in_sight(drawn(page, "s.t11"))
    enter(page.get_by_label("Find in the graph"), "t2")
    expect(page.locator("aside h2")).to_have_text("s.t2")
    in_sight(drawn(page, "s.t2"))


def test_a_hub_counts_all_its_readers_and_stays_folded_when_lit(page, visit, graph):
    names = [
        f"s.{start}_{'long_' * 12}{n}" for n in range(20) for start in ("customer_a", "customer_b")
    ]
    graph.send_batch(
        run(n, [having("s.hub", "x y")], [derived(n, x=["s.hub.x"])]).completed(1) for n in names
    )
    visit(key=key(names[0][2:]))
    expect(drawn(page, "Show 39 more downstream of s.hub")).to_have_count(1)
    visit(key=key("hub"), column="x")
    expect(drawn(page, "List 34 more")).to_have_count(1)
    visit(key=key("hub"), unfold=f"downstream {key('hub')}")
    expect(page.locator(".box")).to_have_count(41)
    assert len(set(page.locator(".head .name").all_text_contents())) == 41
    visit(key=key("hub"), column="y", alone=1)
    expect(page.locator(".legend .chip.warn").first).to_have_text("This column has no lineage.")


@PHONE
def test_a_lit_column_has_room_on_a_phone(page, visit, demo):
    visit(key=REVENUE, column="revenue_eur")
    in_sight(page.locator(".column.chosen"))
    canvas, zoom = (page.locator(each).bounding_box() for each in (".canvas", ".zoom"))
    assert (canvas["height"] > 280, zoom["y"] >= canvas["y"] + canvas["height"]) == (True, True)
    assert link(page, "Clear").bounding_box()["height"] < 30


def test_a_list_sorts_and_filters_and_back_keeps_that(page, visit, graph):
    graph.send_batch(flow("s.hub", f"s.t{n}") for n in range(20))
    visit(key=key("hub"), view="impact", kind="dataset")
    page.get_by_label("Filter the rows").fill("t1")
    button(page, "Name").dblclick()
    follow(page, link(page, "s.t19"))
    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(11)
    expect(page.locator("tbody tr").first).to_contain_text("s.t19")


def test_a_list_with_pages_is_sorted_as_a_whole(page, visit, graph):
    graph.send_batch(flow("s.hub", f"s.t{n:02}", 100 - n) for n in range(70))
    first = page.locator("tbody tr").first
    visit(view="browse")
    for heading, name in (
        ("Written", "s.hub"),
        ("Written", "s.t00"),
        ("Use", "s.t00"),
        ("Use", "s.hub"),
        ("Name", "s.hub"),
        ("Name", "s.t69"),
    ):
        follow(page, page.locator("th button", has_text=heading))
        expect(first).to_contain_text(name)
    visit(view="jobs", offset=50)
    for heading, name in (("When (UTC)", "s.t69"), ("Job", "s.t00"), ("Job", "s.t69")):
        follow(page, page.locator("th button", has_text=heading))
        expect(first).to_contain_text(name)
    follow(page, link(page, "Next"))
    expect(first).to_contain_text("s.t19")


def test_on_a_phone_the_current_tab_is_in_view(page, visit, graph):
    graph.send(flow("s.a", "s.b"))
    page.set_viewport_size({"width": 390, "height": 800})
    visit(key=key("b"), view="edit")
    expect(page.locator("nav [aria-current]")).to_be_in_viewport(ratio=0.9)


def test_edits_lose_nothing_and_say_who_made_them(page, app_with, graph):
    graph.send(flow("s.a", "s.b"), flow("s.orders", "s.c"))
    secret, correct = "ada:0123456789abcdef", "/api/v1/corrections"
    graph.client.post(correct, json={"edges": [{"source": "s.c", "target": "s.b"}]})
    with listening(app_with(AppSettings(keys=keys_of({Role.WRITE: [secret]})))) as url:
        page.goto(f"{url}/?{urlencode({'key': key('b'), 'view': 'edit'})}")
        enter(page.get_by_label("API key"), secret)
        page.get_by_label("Description").fill("Typed")
        page.get_by_label("Owners, one").fill("Doe, Jane")
        page.get_by_label("Namespace").fill("postgres://db:5432")
        page.get_by_label("Name", exact=True).fill("s.aa")
        button(page, "Add the edge").click()
        expect(page.get_by_role("alert")).to_contain_text("No table has that name")
        button(page, "Add the edge").click()
        said(page, "The edge is added")
        expect(page.get_by_role("row", name="s.aa")).to_contain_text("by ada")
        graph.client.post(correct, json={"datasets": [{"name": "s.b", "owners": ["bo"]}]})
        button(page, "Save").click()
        said(page, "Saved")
        own = graph.answer("overview", "s.b")
        assert (own["description"], own["owners"]) == ("Typed", ["Doe, Jane", "bo"])
        assert own["last_edits"]["owners"]["by"] == "ada"
        button(page, "Undo s.aa to s.b").dblclick(delay=200)
        said(page, "Undone")
    assert [each["source"]["name"] for each in graph.client.get(correct).json["edges"]] == ["s.c"]
    assert "s.aa" not in graph.client.get("/api/v1/graph/datasets").text
