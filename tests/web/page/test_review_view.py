import re

import pytest
from playwright.sync_api import expect

from tests.support.catalogues import doubtful_offers, small_catalogue
from tests.web.page.helpers import COMPILING, button, fits_its_width, lose_one_reply, region


@pytest.fixture(scope="module")
def shop(engine, clustercar, module_name):
    return small_catalogue(engine, clustercar, module_name(), offers=doubtful_offers(24))


@pytest.fixture
def verdicts(sidecar, shop):
    def in_force():
        listed = sidecar.json("GET", f"/_clustercar/corrections?index={shop}")["corrections"]
        return [each["verdict"] for each in listed]

    return in_force


def titles(page):
    return region(page, "Pair").locator(".titles td")


def shown(page):
    expect(titles(page)).to_have_count(2, timeout=COMPILING)
    return titles(page).all_inner_texts()


def test_one_key_judges_skips_and_undoes(visit, shop, verdicts):
    page = visit(view="review", index=shop)
    judged, press = region(page, "Progress").locator("dd").first, page.keyboard.press
    first = shown(page)
    words = [set(title.split()) for title in first]
    marked = {
        word for mark in titles(page).locator("mark").all_inner_texts() for word in mark.split()
    }
    assert marked == words[0] ^ words[1]
    expect(region(page, "Pair").get_by_role("rowheader")).to_contain_text(
        ["Title", "Price", "Shop"]
    )
    expect(region(page, "Progress")).to_contain_text(re.compile(r"precision\d+%"))

    lose_one_reply(page, "review")
    press("s")
    second = shown(page)
    press("k")
    third = shown(page)
    press("d")
    expect(judged).to_have_text("2")
    expect(region(page, "Pair")).to_contain_text("The last pair was different. Saved.")
    assert verdicts() == ["same", "different"]
    for earlier in (third, second):
        press("u")
        expect(titles(page)).to_have_text(earlier)
    expect(region(page, "Pair")).to_contain_text("The last pair was the same. Saved.")
    expect(judged).to_have_text("1")
    assert verdicts() == ["same"]
    page.reload()
    expect(titles(page)).to_have_text(second)

    learning = region(page, "Apply what was learnt")
    button(learning, "Preview").click()
    expect(learning).to_contain_text("would change product", timeout=COMPILING)
    button(learning, "Apply").click()
    expect(learning).to_contain_text("The run of", timeout=COMPILING)
    assert verdicts() == ["same"]


def test_two_analysts_get_different_pairs_also_on_a_phone(visit, shop, verdicts):
    before = verdicts()
    one, other = (visit(view="review", index=shop, width=width) for width in (1280, 360))
    assert sorted(shown(one)) != sorted(shown(other))
    with one.expect_popup() as copy:
        one.evaluate("open(location.href)")
    assert sorted(shown(copy.value)) != sorted(shown(one))
    assert fits_its_width(other)
    expect(button(other, "Different")).to_be_in_viewport()
    button(other, "Different").dblclick()
    expect(region(other, "Pair")).to_contain_text("Saved.")
    assert verdicts() == [*before, "different"]
