"""The page before a secured Elasticsearch."""

import pytest
from playwright.sync_api import expect

from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection
from tests.corpus.tickets import tickets
from tests.support.catalogues import product_ids, small_catalogue
from tests.support.commands import Commands
from tests.support.engines import PASSWORD, elasticsearch
from tests.support.indices import create_index
from tests.support.sidecar import running_sidecar
from tests.web.page.helpers import button, hits, notices, offers, products, region, sign_in

pytestmark = pytest.mark.security

ROLES = {
    "admin": {"cluster": ["all"], "indices": [{"names": ["*"], "privileges": ["all"]}]},
    "reader": {"indices": [{"names": ["offers", "tickets"], "privileges": ["read"]}]},
    "auditor": {"indices": [{"names": ["*"], "privileges": ["read", "view_index_metadata"]}]},
    "north": {
        "indices": [
            {"names": ["clustercar-*"], "privileges": ["all"]},
            {"names": ["offers"], "privileges": ["all"], "query": '{"term": {"shop": "north"}}'},
        ]
    },
}


@pytest.fixture(scope="module")
def secured():
    with elasticsearch(ROLES, trial=True) as running, running_sidecar(running.url) as sidecar:
        url = running.url.replace("//", f"//admin:{PASSWORD}@")
        sidecar.engine = engine = Engine(Connection.from_environment(url))
        engine.call("GET", "/_cluster/health", params={"wait_for_status": "yellow"})
        small_catalogue(engine, Commands(url), "offers")
        create_index(engine, "tickets", {"title": {"type": "text"}}, tickets())
        Commands(url).json("topics", "tickets", "--field", "title", "--in-place", "--shared-labels")
        yield sidecar


def open_view(page, name):
    page.get_by_role("navigation", name="Views").get_by_text(name).click()


def test_a_role_that_may_only_read_browses_and_searches(visit, secured):
    page = visit(secured)
    sign_in(page, {"User": "reader", "Password": "wrong"})
    expect(page.get_by_role("dialog")).to_contain_text("refused those credentials")
    button(page, "Cancel").click()
    expect(button(page, "Sign out")).to_have_count(0)
    button(page.get_by_role("alert"), "Sign in").click()
    sign_in(page, {"User": "reader", "Password": PASSWORD})

    page.get_by_role("link", name="offers").click()
    expect(products(page)).to_have_count(4)
    expect(offers(page)).to_contain_text(["K200"] * 3)
    expect(region(page, "Clustering")).to_contain_text("may browse and search")
    expect(page.locator("main :is(button, [type=checkbox], [role=alert])")).to_have_count(0)
    page.get_by_label("Find products").fill("256 gb")
    expect(products(page)).to_have_count(1)
    open_view(page, "Review")
    expect(page.get_by_text("This role may not review")).to_be_visible()
    open_view(page, "Search")
    page.get_by_label("Query").fill("kettle")
    page.get_by_label("One row per product").check()
    expect(hits(page)).to_contain_text(["3 offers"])

    open_view(page, "Topics")
    page.get_by_label("Index").fill("tickets")
    page.keyboard.press("Enter")
    page.locator(".tile", has_text="Printer").click()
    expect(region(page, "Topic").locator(".hits > li")).to_contain_text(["printer"] * 10)
    expect(button(page, "Rename")).to_have_count(0)


def test_a_role_that_may_also_read_the_state_is_told_what_it_may_not_do(visit, secured):
    before = product_ids(secured.engine, "offers")
    page = visit(secured, index="offers")
    sign_in(page, {"User": "auditor", "Password": PASSWORD})
    expect(region(page, "Explanation")).to_contain_text("k200")
    offers(page).first.get_by_role("checkbox").check()
    button(page, "Split off").click()
    expect(notices(page)).to_contain_text("Your role may not do this.")
    open_view(page, "Review")
    expect(region(page, "Pair")).to_contain_text("Your role may not do this.")
    assert product_ids(secured.engine, "offers") == before


def test_a_role_from_which_offers_are_hidden_is_shown_none_of_them(visit, secured):
    page = visit(secured, index="offers", settings="open")
    sign_in(page, {"User": "north", "Password": PASSWORD})
    page.get_by_label("Shop").select_option("shop")
    expect(region(page, "Clustering").locator(".samples", has_text="north")).to_have_text("north")
    page.get_by_role("link", name="Close").click()
    page.get_by_label("Find products").fill("256 gb")
    expect(page.get_by_text("No product matches")).to_be_visible()
    open_view(page, "Review")
    expect(region(page, "Pair").get_by_role("alert")).to_contain_text("hides")
    expect(region(page, "Progress")).to_be_hidden()
