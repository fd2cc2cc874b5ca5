from threading import Event

import pytest
from playwright.sync_api import expect

from tests.support.catalogues import OFFERS, product_ids, small_catalogue, unclustered_catalogue

MARKUP = "<script>alert(1)</script> <b>Ostrel</b> Q7 iron"
# The first job or explanation on a machine compiles the kernels.
COMPILING = 120_000


@pytest.fixture(scope="module")
def shop(engine, clustercar, module_name):
    offers = OFFERS | {"<i>": {"title": MARKUP, "shop": "<u>east</u>"}}
    options = ("--merchant-field", "shop", "--price-field", "price")
    return small_catalogue(engine, clustercar, module_name(), *options, offers=offers)


def region(page, name):
    return page.get_by_role("region", name=name)


def products(page):
    return region(page, "Products").get_by_role("listitem")


def test_the_largest_product_opens_with_its_offers_and_an_explanation(visit, shop):
    page = visit(index=shop)
    expect(products(page)).to_have_count(5)
    expect(page.get_by_label("3 products of size 1")).to_be_visible()
    expect(region(page, "Offers").locator("tbody tr")).to_have_count(3)
    expect(region(page, "Offers")).to_contain_text("39")
    expect(page.locator(".record")).to_contain_text("39–")
    terms = region(page, "Explanation").locator(".terms li.shared")
    expect(terms.first).to_contain_text("k200", timeout=COMPILING)
    widths = [bar.bounding_box()["width"] for bar in terms.locator(".weight").all()]
    assert widths[0] > widths[-1] > 0
    page.get_by_label("Order").select_option("weakest")
    expect(products(page)).to_have_count(2)


def test_the_runner_up_is_compared_and_its_conflict_shown(visit, engine, shop):
    page = visit(index=shop, product=product_ids(engine, shop)["small"])
    region(page, "Explanation").get_by_role("button", name="Compare").click(timeout=COMPILING)
    expect(page.locator(".terms li.conflict")).to_contain_text("128 gb ≠ 256 gb")
    expect(page.locator(".evidence li.conflict").first).to_contain_text("in amount")
    expect(region(page, "Explanation")).to_contain_text("Different products")


def test_markup_stays_text_on_a_narrow_screen(visit, shop):
    page = visit(width=360, index=shop)
    page.get_by_label("Find products").fill("ostrel")
    page.keyboard.press("Enter")
    expect(products(page)).to_have_count(1)
    products(page).get_by_role("link").click()
    expect(region(page, "Offers")).to_be_in_viewport()
    expect(page.get_by_role("cell", name="<u>east</u>")).to_be_visible()
    expect(region(page, "Explanation")).to_contain_text(MARKUP, timeout=COMPILING)
    assert page.locator("main :is(script, b, i, u)").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_search_hit_leads_to_its_product(visit, shop):
    page = visit(view="search", index=shop, q="kettle", products="yes")
    page.get_by_role("link", name="3 offers").click()
    expect(region(page, "Offers").locator("tbody tr")).to_have_count(3)


def test_merge_split_and_undo_by_keyboard(visit, engine, clustercar, own_name):
    index = small_catalogue(engine, clustercar, own_name())
    before = product_ids(engine, index)
    page = visit(index=index)
    for capacity in ("128", "256"):
        products(page).filter(has_text=capacity).get_by_role("checkbox").press("Space")
    page.get_by_role("button", name="Merge 2 products").press("Enter")
    expect(products(page)).to_have_count(3)
    assert product_ids(engine, index)["large"] == before["small"]
    expect(region(page, "Offers")).to_contain_text("Zenta M30 256GB")
    expect(visit(index=index, product=before["large"]).locator("tbody tr")).to_have_count(2)
    page.keyboard.press("Enter")
    expect(products(page)).to_have_count(4)

    products(page).filter(has_text="kettle").get_by_role("link").press("Enter")
    region(page, "Offers").get_by_label("Select Kettle Norvik K200").press("Space")
    page.get_by_role("button", name="Split off").press("Enter")
    expect(products(page)).to_have_count(5)
    expect(region(page, "Corrections")).to_contain_text("Split off k2")
    region(page, "Corrections").get_by_role("button", name="Undo").press("Enter")
    expect(products(page)).to_have_count(4)
    assert product_ids(engine, index) == before


def test_a_first_run_asks_for_consent_and_shows_its_progress(visit, proxied, engine, own_name):
    release = Event()

    def hold_writing(request):
        if b'{"update":' in request.body and b"Norvik" in request.body:
            release.wait(180)

    proxied.proxy.intercept = hold_writing
    page = visit(proxied, index=unclustered_catalogue(engine, own_name()))
    try:
        expect(page.get_by_text("No products yet")).to_be_visible()
        page.get_by_role("button", name="Cluster").click()
        expect(page.get_by_role("alert")).to_contain_text("_version")
        page.get_by_label("Update in place").check()
        page.get_by_role("button", name="Cluster").click()
        expect(page.get_by_role("progressbar", name="Writing")).to_be_visible(timeout=COMPILING)
        page.reload()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    finally:
        release.set()
    expect(products(page)).to_have_count(4, timeout=COMPILING)
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
