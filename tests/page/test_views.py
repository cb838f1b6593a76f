"""The views of the platform, of jobs and runs, and of corrections."""

import pytest
from playwright.sync_api import expect

from tests.page.finding import REVENUE, button, drawn, follow, link, tab
from tests.support.amundsen import key
from tests.support.builders import flow, run, script

pytestmark = pytest.mark.extended


def test_from_the_status_to_a_job_its_run_and_its_dag(page, visit, demo):
    visit()
    first = page.locator("tbody tr").first
    expect(first).to_contain_text("HTTP 503")
    follow(page, link(first, "nightly.fetch_rates"))
    expect(page.locator(".chart rect")).to_have_count(7)
    follow(page, page.locator("tbody a").first)
    expect(page.locator("pre.bad")).to_contain_text("HTTP 503")
    follow(page, link(page, "nightly"))
    expect(page.get_by_role("heading", name="Under this run")).to_be_visible()
    tab(page, "Jobs")
    page.get_by_label("Last run").select_option("FAIL")
    expect(page.locator("tbody .chip.good")).to_have_count(0)
    page.get_by_role("combobox", name="Search").fill("shop.revenue")
    page.get_by_role("option", name="job in dbt").first.click()
    expect(page.locator("pre.sql")).to_contain_text("select", ignore_case=True)
    follow(page, link(page, "dwh.mart.revenue"))
    expect(page.locator(".subject .trouble")).to_contain_text("Upstream: failed run")
    tab(page, "Checks")
    expect(page.locator(".result").first).to_be_visible()


def test_browsing_counts_pages_and_narrows(page, visit, graph):
    graph.send_batch([*(flow("dwh.raw.a", f"dwh.mart.t{n:02}") for n in range(70))])
    graph.send(run("fill", writes=["dwh.raw.a"]).failed(at=40 * 86_400))
    visit(view="browse")
    for folder in ("dwh.", "dwh.mart."):
        follow(page, link(page, folder))
    expect(page.locator("h1")).to_have_text("70 tables")
    link(page, "Next").click()
    expect(page.locator(".pager")).to_contain_text("51 to 70 of 70")
    expect(page.locator("tbody .chip.bad")).to_have_count(20)
    visit(q="mart")
    expect(page.locator("h2")).to_have_text(["70 tables", "70 jobs"])
    tab(page, "Unused")
    expect(page.locator("h2")).to_have_text("70 stopped jobs")
    tab(page, "SQL coverage")
    expect(page.locator("h1")).to_contain_text("0 of 70 jobs")


def test_jobs_at_the_ends_are_drawn_and_pills_fold_by_parent_and_are_links(page, visit, graph):
    under = {"about": {"parent": run("dag").link}}
    graph.send(run("fill", writes=["s.a"]).completed(at=1), run("export", ["s.b"]).completed(at=1))
    graph.send(*(run(name, ["s.a"], ["s.b"], **under).completed(at=1) for name in ("one", "two")))
    visit(key=key("b"))
    expect(page.locator(".pill")).to_contain_text(["fill", "one +1", "export"])
    page.get_by_label("Jobs by parent").click()
    expect(drawn(page, "Job dag")).to_have_count(1)
    drawn(page, "Job export").click()
    expect(page.locator("h1")).to_have_text("export")


def test_a_person_describes_a_table_and_adds_and_hides_edges(page, visit, demo):
    visit(key=REVENUE, view="edit")
    page.get_by_label("Description").fill("<b>Checked</b>")
    button(page, "Save").click()
    expect(page.locator("form .chip")).to_have_text("manual: description")
    page.get_by_label("Namespace").fill("gsheets://finance")
    page.get_by_label("Name", exact=True).fill("budget")
    button(page, "Add the edge").click()
    expect(page.get_by_role("alert")).to_contain_text("add the edge again")
    button(page, "Add the edge").click()
    expect(button(page, "Undo budget to dwh.mart.revenue")).to_be_visible()
    button(page, "Hide dwh.staging.orders to dwh.mart.revenue").click()
    expect(button(page, "Undo dwh.staging.orders to dwh.mart.revenue")).to_be_visible()
    tab(page, "Lineage")
    expect(page.locator("aside")).to_contain_text("<b>Checked</b>")
    expect(page.locator(".pill", has_text="manual")).to_have_count(1)
    expect(drawn(page, "dwh.staging.orders")).to_have_count(0)
    visit(view="corrections")
    button(page, "Undo budget to dwh.mart.revenue").click()
    expect(page.locator("h1")).to_have_text("1 corrected edge")


def test_an_answer_that_is_in_doubt_says_why_and_what_would_settle_it(page, graph, visit):
    graph.send(flow("s.a", "s.b"), flow("s.x", "s.y"), script("report", "select {{ c }} from s.b"))
    visit(key=key("b"), view="path", to=key("y"))
    expect(page.locator("main")).to_contain_text("It cannot be told whether a way leads to s.y")
    expect(page.locator(".doubts li")).to_contain_text(["names s.bSend its SQL rendered"])


def test_a_charts_number_is_followed_to_its_source_and_back(page, visit, demo):
    visit(q="sales")
    follow(page, link(page, "Sales"))
    follow(page, drawn(page, "dashboards.Sales"))
    follow(page, link(page.locator("aside"), "Revenue this year: revenue"))
    expect(page.locator(".canvas .lit")).to_contain_text(["total"])
    expect(page.locator("aside")).to_contain_text("WHERE day >= '2026-01-01'")
    visit(key=REVENUE, view="impact", column="revenue_eur")
    expect(page.get_by_role("row", name="Sales")).to_contain_text("Charts: Revenue this year")
    expect(link(page, "Open in its tool")).to_have_count(1)
    follow(page, link(page, "Sales"))
    expect(page.locator("h1")).to_have_text("dashboards.Sales")
