from threading import Event

from playwright.sync_api import expect

from clustercar.names import PRODUCT_FIELDS
from tests.support.catalogues import OFFERS, product_ids
from tests.support.indices import create_index
from tests.web.page.helpers import (
    COMPILING,
    button,
    lose_one_reply,
    offers,
    products,
    region,
    sent,
)


def test_a_first_run_from_guesses_and_a_later_change(visit, proxied, engine, own_name):
    named = {
        id_: {"id": id_, "name": each["title"], "seller": each["shop"], "price": each["price"]}
        for id_, each in OFFERS.items()
    }
    index, release = create_index(engine, own_name(), {}, named), Event()
    page = visit(proxied, index=index)
    card, jobs = region(page, "Clustering"), sent(page, "/jobs")
    expect(card.get_by_label("Title")).to_have_value("name")
    expect(card.get_by_label("Shop")).to_have_value("seller")
    expect(card.locator(".samples").first).to_contain_text("K200")
    card.get_by_label("Shop").select_option("")
    card.get_by_text("More settings").click()
    card.get_by_label("Rules").fill('[{"ignore": "new"}]')
    button(card, "Dry run").click()
    expect(card.get_by_role("alert")).to_contain_text("ignore in entry 1 of “Rules” must be a list")
    card.get_by_label("Rules").fill('[{"ignore": ["new"]}]')
    button(card, "Dry run").click()
    expect(card).to_contain_text("found 4 products among 7 offers", timeout=COMPILING)
    expect(card).to_contain_text("The weakest matches")
    assert set(product_ids(engine, index).values()) == {None}
    button(card, "Cluster").click()
    expect(card.get_by_role("alert")).to_contain_text("Add “Update in place”")
    expect(card).not_to_contain_text("--")

    def hold_writing(request):
        if b'{"update":' in request.body and b"Norvik" in request.body:
            release.wait(180)

    proxied.proxy.intercept = hold_writing
    try:
        card.get_by_label("Update in place").check()
        button(card, "Cluster").dblclick()
        expect(page.get_by_role("progressbar", name="Writing")).to_be_visible(timeout=COMPILING)
        page.reload()
        expect(button(card, "Cancel")).to_be_visible()
    finally:
        release.set()
    expect(products(page)).to_have_count(4, timeout=COMPILING)
    assert len(jobs) == 4

    card.get_by_role("link", name="Settings").click()
    expect(card.get_by_label("Shop")).to_have_value("")
    card.get_by_label("Shop").select_option("seller")
    card.get_by_label("Price", exact=True).select_option("")
    expect(card.get_by_label("Rebuild")).to_be_checked()
    lose_one_reply(page, "jobs")
    button(card, "Save and run").click()
    expect(offers(page).filter(has_text="south")).to_be_visible(timeout=COMPILING)
    expect(offers(page).filter(has_text="39")).to_have_count(0)
    expect(card).to_contain_text("found 4 products")


def test_products_whose_settings_are_lost_can_still_be_browsed(visit, engine, own_name):
    ours = {"clustercar": {"id": "a1", "label": "Kettle", "score": 1}}
    mapping = {"clustercar": {"properties": PRODUCT_FIELDS}}
    page = visit(index=create_index(engine, own_name(), mapping, {"1": OFFERS["k1"] | ours}))
    expect(offers(page)).to_contain_text(["Norvik K200 kettle"])
    expect(page.get_by_role("link", name="Settings")).to_be_visible()
    expect(button(page, "Run again")).to_have_count(0)


def test_an_empty_index_says_so(visit, engine, own_name):
    page = visit(index=create_index(engine, own_name(), {}))
    expect(region(page, "Clustering")).to_contain_text("This index is empty")
