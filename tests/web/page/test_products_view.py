import re

import pytest
from playwright.sync_api import expect

from tests.support.catalogues import OFFERS, product_ids, small_catalogue
from tests.web.page.helpers import (
    COMPILING,
    button,
    fits_its_width,
    lose_one_reply,
    notices,
    offers,
    products,
    region,
    sent,
)

MARKUP = "<script>alert(1)</script> <b>Ostrel</b> Q7 iron"


@pytest.fixture(scope="module")
def shop(engine, clustercar, module_name):
    listed = OFFERS | {"<i>": {"title": MARKUP, "shop": "<u>east</u>"}}
    options = ("--merchant-field", "shop", "--price-field", "price")
    return small_catalogue(engine, clustercar, module_name(), *options, offers=listed)


@pytest.fixture(scope="module")
def large(engine, clustercar, module_name):
    """Two pages of products, of which the first has three pages of offers."""
    kettles = {f"k{n}": {"title": "Norvik K200 kettle"} for n in range(105)}
    others = {f"o{n}": {"title": f"Zenta M{300 + 7 * n} phone"} for n in range(30)}
    return small_catalogue(engine, clustercar, module_name("large"), offers=kettles | others)


@pytest.fixture
def fresh(engine, clustercar, own_name):
    return small_catalogue(engine, clustercar, own_name())


def tick(page, *labels):
    for label in labels:
        products(page).filter(has_text=label).get_by_role("checkbox").check()


def test_the_largest_product_opens_with_its_offers_and_an_explanation(visit, shop):
    page = visit(index=shop)
    expect(products(page)).to_have_count(5)
    expect(page.get_by_label("3 products of size 1")).to_be_visible()
    expect(offers(page)).to_have_count(3)
    expect(page.locator(".record")).to_contain_text("39–")
    terms = region(page, "Explanation").locator(".terms li.shared")
    expect(terms.first).to_contain_text("k200", timeout=COMPILING)
    widths = [bar.bounding_box()["width"] for bar in terms.locator(".weight").all()]
    assert widths[0] > widths[-1] > 0
    page.get_by_label("Order").select_option("weakest")
    expect(products(page)).to_have_count(2)
    page.get_by_label("Find products").fill("256 gb")
    expect(products(page)).to_have_text([re.compile("256")])
    page.get_by_label("Find products").fill("")
    expect(products(page)).to_have_count(2)


def test_a_comparison_survives_a_reload_and_back_ends_it(visit, engine, shop):
    page = visit(index=shop, product=product_ids(engine, shop)["small"])
    page.get_by_role("link", name="Compare").click(timeout=COMPILING)
    page.reload()
    expect(page.locator(".terms li.conflict")).to_contain_text("128 gb ≠ 256 gb")
    expect(page.locator(".evidence li.conflict").first).to_contain_text("in amount")
    expect(region(page, "Explanation")).to_contain_text("Different products")
    page.go_back()
    expect(region(page, "Explanation")).to_contain_text("No other offer is in its product")


def test_the_address_holds_the_pages_and_a_result_is_in_view(visit, large):
    page = visit(index=large, offer=f"{large}/k104", width=1280)
    expect(page.locator(".pair dd").first).to_have_text("Norvik K200 kettle", timeout=COMPILING)
    products(page).last.get_by_role("link").click()
    expect(region(page, "Offers").get_by_role("heading")).to_be_in_viewport()
    expect(offers(page)).to_have_count(1)
    region(page, "Products").get_by_role("link", name="Next").click()
    page.reload()
    expect(products(page)).to_have_count(6)
    page.get_by_label("Find products").fill("k200")
    expect(products(page)).to_have_text([re.compile("105 offers")])


def test_too_many_ticks_are_refused_in_plain_words(visit, large):
    page = visit(index=large)
    for shown in ("1–50", "51–100", "101–105"):
        expect(region(page, "Offers")).to_contain_text(shown)
        offers(page).locator("input").evaluate_all("boxes => boxes.forEach(box => box.click())")
        region(page, "Offers").get_by_text("Next").click(force=True)
    expect(region(page, "Offers")).to_contain_text("105 are ticked, and at most 100")
    expect(button(page, "Split each apart")).to_be_disabled()


def test_markup_stays_text_on_a_narrow_screen(visit, shop):
    page = visit(width=360, index=shop)
    page.get_by_label("Find products").fill("ostrel")
    expect(products(page)).to_have_count(1)
    products(page).get_by_role("link").click()
    page.reload()
    expect(region(page, "Offers").get_by_role("heading")).to_be_in_viewport()
    expect(page.get_by_role("cell", name="<u>east</u>")).to_be_visible()
    expect(region(page, "Explanation")).to_contain_text(MARKUP, timeout=COMPILING)
    assert page.locator("main :is(script, b, i, u)").count() == 0
    assert fits_its_width(page)
    page.get_by_role("link", name="All products").click()
    expect(products(page)).to_be_in_viewport()


def test_a_hit_counts_its_whole_product_and_the_search_is_kept(visit, shop):
    page = visit(view="search", index=shop, q="electric", products="yes")
    page.get_by_role("link", name="3 offers").click()
    expect(offers(page)).to_have_count(3)
    page.get_by_role("navigation", name="Views").get_by_text("Search").click()
    expect(page.get_by_label("Query")).to_have_value("electric")


def test_merge_split_and_undo_by_keyboard(visit, engine, fresh):
    before = product_ids(engine, fresh)
    page = visit(index=fresh)
    press = page.keyboard.press
    products(page).first.get_by_role("checkbox").focus()
    for key in ("ArrowDown", "ArrowDown", "Space", "ArrowDown", "Space"):
        press(key)
    button(page, "Merge 2 products").press("Enter")
    expect(products(page)).to_have_count(3)
    expect(region(page, "Offers")).to_be_focused()
    press("Space")
    retired = {before["small"], before["large"]} - {product_ids(engine, fresh)["small"]}
    expect(offers(visit(index=fresh, product=retired.pop()))).to_have_count(2)
    press("u")
    expect(products(page)).to_have_count(4)

    products(page).filter(has_text="kettle").get_by_role("link").press("Enter")
    expect(offers(page)).to_have_count(3)
    for key in ("Tab", "Tab", "Space", "ArrowDown", "Space", "Tab", "Tab", "Tab", "Enter"):
        press(key)
    expect(notices(page)).to_contain_text("Split off 2 offers into 2 new products")
    expect(products(page)).to_have_count(6)
    expect(offers(page)).to_have_count(1)
    page.get_by_role("link", name="Corrections").press("Enter")
    expect(region(page, "Corrections").get_by_role("link")).to_contain_text(["K200"] * 2)
    button(region(page, "Corrections"), "Undo").press("Enter")
    expect(region(page, "Corrections")).to_contain_text("No corrections yet")
    assert product_ids(engine, fresh) == before


def test_a_double_click_and_a_lost_reply_merge_once(visit, engine, fresh):
    page = visit(index=fresh)
    merges = sent(page, "/merge")
    tick(page, "toaster")
    page.get_by_label("Find products").fill("zenta")
    expect(products(page)).to_have_count(2)
    tick(page, "128", "256")
    expect(page.get_by_label("Ticked products")).to_contain_text("T950")
    lose_one_reply(page, "merge")
    button(page, "Merge 3 products").dblclick()
    expect(notices(page)).to_contain_text("Merged 3 products")
    assert len(merges) == 2 and merges[0] == merges[1]
    assert len(set(product_ids(engine, fresh).values())) == 2
    button(notices(page), "Undo").dblclick()
    expect(notices(page)).to_have_text(re.compile(r"^Undone, which changed \d offers\.×$"))


def test_corrections_wait_their_turn_and_a_gone_product_is_named(visit, sidecar, engine, fresh):
    page, held = visit(index=fresh, order="weakest"), []
    page.route("**/mark?", lambda route: held.append(route))
    first = products(page).first.locator(".name").inner_text()
    button(page, "Mark as right").click()
    products(page).last.get_by_role("link").click()
    expect(region(page, "Offers").get_by_role("heading")).not_to_have_text(first)
    offers(page).first.get_by_role("checkbox").check()
    button(page, "Split off").click()
    expect(notices(page)).to_contain_text("Marking…Splitting…")
    held[0].continue_()
    expect(notices(page)).to_contain_text("Split off 1 offer")
    expect(products(page).filter(has_text=first)).to_have_count(0)

    page.get_by_label("Order").select_option("size")
    expect(products(page).filter(has_text=first).first).to_contain_text("right")
    tick(page, "128", "256")
    products(page).first.get_by_role("checkbox").check()
    sidecar.json("POST", "/_clustercar/merge", {"index": fresh, "id": "small", "other": "large"})
    before = product_ids(engine, fresh)
    button(page, "Merge 3 products").click()
    expect(notices(page)).to_contain_text(re.compile("Nothing was merged, since “.*256"))
    assert product_ids(engine, fresh) == before
