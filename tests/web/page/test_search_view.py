import re
from base64 import b64encode
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.support.indices import create_index, put
from tests.web.page.helpers import button, fits_its_width, hits, region, sent, sign_in

MARKUP = '<img src=x onerror="document.title=1"> <b>Jaguar</b> sports cars'
TITLES = [f"Jaguar sports cars {what}" for what in ("for sale", "reviewed", "on test", "in stock")]
TITLES += [f"The jaguar, a big cat {where}" for where in ("of Peru", "at night", "in zoos")]
TITLES += [MARKUP]


@pytest.fixture(scope="module")
def articles(engine, module_name):
    documents = {str(n): {"title": title} for n, title in enumerate(TITLES)}
    return create_index(engine, module_name("articles"), {"title": {"type": "text"}}, documents)


@pytest.fixture(scope="module")
def papers(engine, module_name):
    filler = " ".join(f"remark{number}" for number in range(80))
    bodies = [
        f"A <b>study</b> of the café &amp;gt; tea, {filler} and the end",
        *(f"Studies of the Café in {town}" for town in ("Paris", "Vienna", "Rome")),
        *(f"Der Bericht über die Geschichte und den Bau der {x}" for x in ("Brücke", "Kirche")),
    ]
    documents = {
        str(n): {"Title": f"Paper {n}", "Body": body, "Product Name": "Norvik kettle"}
        | {"Author": "Ann Lee", "Added": "May"}
        for n, body in enumerate(bodies)
    }
    return create_index(engine, module_name("papers"), {"Notes": {"type": "text"}}, documents)


def test_angle_brackets_that_are_no_markup_stay_in_a_title(visit, engine, own_name):
    title = "Why does my <script> tag ignore List<T>"
    index = create_index(engine, own_name(), {}, {"1": {"title": title}})
    expect(hits(visit(view="search", index=index, q="tag")).locator("h3")).to_have_text(title)


def test_groups_are_tiles_whose_areas_follow_their_sizes(visit, articles):
    page = visit(view="search", index=articles, q="jaguar")
    expect(hits(page)).to_have_count(8)
    cars, cats = (page.locator(".tile", has_text=word).bounding_box() for word in ("Cars", "Cat"))
    ratio = cars["width"] * cars["height"] / (cats["width"] * cats["height"])
    assert ratio == pytest.approx(5 / 3, rel=0.02)


def test_a_tile_narrows_the_hits_and_back_widens_them(visit, articles):
    page = visit(view="search", index=articles, q="jaguar")
    page.locator(".tile", has_text="Cat").click()
    expect(hits(page)).to_have_count(3)
    expect(hits(page).locator("mark")).to_contain_text(["big cat"] * 3)
    page.go_back()
    expect(hits(page)).to_have_count(8)


def test_search_works_by_keyboard_on_a_narrow_screen(visit, articles):
    page = visit(width=360, view="search", index=articles)
    page.get_by_label("Query").focus()
    page.keyboard.type("jaguar\n")
    expect(hits(page)).to_have_count(8)
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(hits(page)).to_have_count(5)
    expect(hits(page).first).to_be_in_viewport()
    expect(page.locator(":focus")).to_have_attribute("aria-current", "true")
    assert fits_its_width(page)


def test_a_window_is_sent_only_when_one_is_chosen(visit, articles):
    page = visit(view="search", index=articles)
    searches = sent(page, "/_search")
    page.get_by_label("Query").fill("jaguar")
    page.keyboard.press("Enter")
    expect(hits(page)).to_have_count(8)
    with page.expect_response("**/_search?"):
        page.get_by_label("Hits to group").select_option("50")
    assert [each["ext"]["clusters"].get("window") for each in searches] == [None, 50]


def test_a_link_to_a_group_that_no_longer_forms_says_so(visit, articles):
    page = visit(view="search", index=articles, q="jaguar", group="Guitars")
    expect(region(page, "Hits")).to_contain_text("The group “Guitars” no longer forms")
    expect(hits(page)).to_have_count(8)


def test_a_sub_group_narrows_its_group_and_back_finds_the_place(visit, engine, own_name):
    titles = [
        f"Jaguar {subject}, {part} number{n}"
        for subject, parts in (
            ("sports cars", ("engine repair", "leather seats")),
            ("big cat", ("river habitat", "night hunting")),
        )
        for part in parts
        for n in range(8)
    ]
    documents = {str(n): {"title": title} for n, title in enumerate(titles)}
    page = visit(view="search", index=create_index(engine, own_name(), {}, documents), q="jaguar")
    region(page, "Groups").get_by_role("link", name="Sports Cars").click()
    page.get_by_label("Sub-groups").get_by_role("link", name="Leather Seats").click()
    page.reload()
    expect(hits(page)).to_contain_text(["leather seats"] * 8)
    page.get_by_role("link", name="Show all").click()
    hits(page).nth(19).scroll_into_view_if_needed()
    page.get_by_role("navigation", name="Views").get_by_text("Topics").dispatch_event("click")
    expect(region(page, "Finding topics")).to_be_visible()
    page.go_back()
    expect(hits(page).nth(19)).to_be_in_viewport()


def test_fields_are_guessed_ticked_weighted_and_checked(visit, papers):
    page = visit(view="search", index=papers, q="kettle")
    page.get_by_text("Fields: Title, Body").click()
    page.get_by_label("Product Name").check()
    expect(hits(page)).to_have_count(6)
    page.get_by_label("with weights").fill("Product Name^2, Titel, Notes")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.get_by_role("note")).to_contain_text(["no field “Titel”", "text in “Notes”"])
    expect(hits(page)).to_have_count(6)


def test_hits_read_as_plain_text_with_every_form_marked(visit, papers):
    page = visit(view="search", index=papers, q="cafe studies study", fields="Body")
    long = hits(page).filter(has_text="remark1")
    expect(long).to_contain_text("A study of the café > tea")
    expect(long.locator("strong, mark")).to_contain_text(["study", "café"])
    expect(long).to_contain_text(re.compile(r" remark\d\d …"))
    button(long, "Read on").click()
    expect(long).to_contain_text("and the end")


def test_the_language_is_shown_and_can_be_set(visit, papers):
    page = visit(view="search", index=papers, q="bericht", fields="Body")
    expect(region(page, "Groups")).to_contain_text("read as German")
    page = visit(view="search", index=papers, q="kettle", fields="Product Name")
    page.get_by_label("Language").select_option("Turkish")
    page.reload()
    expect(region(page, "Groups")).to_contain_text("read as Turkish")
    expect(page.get_by_label("Language")).to_have_value("tr")


def test_markup_in_a_title_is_dropped_and_in_a_query_stays_text(visit, articles):
    page = visit(view="search", index=articles, q="jaguar")
    expect(page.get_by_role("heading", name="Jaguar sports cars", exact=True)).to_be_visible()
    assert page.locator("main img, main b").count() == 0
    page.get_by_label("Query").fill("<i>nothing</i>")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing matches “<i>nothing</i>”")).to_be_visible()


def test_without_an_index_the_page_offers_indices_and_data_streams(visit, engine, articles):
    stream = f"stream{uuid4().hex}"
    template = {"index_patterns": [stream], "data_stream": {}}
    engine.call("PUT", f"/_index_template/{stream}", template)
    try:
        put(
            engine, stream, {"1": {"@timestamp": "2020-01-01", "title": "Jaguar"}}, op_type="create"
        )
        page = visit(view="search")
        expect(page.get_by_role("link", name=articles)).to_be_visible()
        page.get_by_role("link", name=stream).click()
        page.get_by_label("Query").fill("jaguar")
        page.keyboard.press("Enter")
        expect(hits(page)).to_have_count(1)
    finally:
        engine.call("DELETE", f"/_data_stream/{stream}", allow=[404])
        engine.call("DELETE", f"/_index_template/{stream}")


def test_a_missing_index_is_named(visit, own_name):
    page = visit(index=own_name("gone"))
    expect(page.get_by_role("alert")).to_contain_text(f"no such index [{own_name('gone')}]")


def test_a_failed_search_can_be_tried_again(visit, proxied, articles):
    overloaded = (503, {"error": {"reason": "all shards failed"}, "status": 503})
    proxied.proxy.intercept = lambda request: overloaded if "search" in request.path else None
    page = visit(proxied, view="search", index=articles, q="jaguar")
    expect(page.get_by_role("alert")).to_contain_text("all shards failed")
    proxied.proxy.intercept = None
    page.get_by_role("button", name="Try again").click()
    expect(hits(page)).to_have_count(8)


@pytest.mark.parametrize(
    ("typed", "header"),
    [
        ({"User": "zoë", "Password": "pä:ss"}, "Basic " + b64encode("zoë:pä:ss".encode()).decode()),
        ({"Or an encoded API key": " a2V5 "}, "ApiKey a2V5"),
    ],
)
def test_a_secured_engine_asks_for_credentials(visit, proxied, articles, typed, header):
    refusal = (401, {"error": {"reason": "missing authentication"}, "status": 401})
    proxied.proxy.intercept = lambda r: (
        None if r.headers.get("authorization") == header else refusal
    )
    page = visit(proxied, view="search", index=articles, q="jaguar")
    sign_in(page, typed)
    expect(hits(page)).to_have_count(8)
    assert page.evaluate("[localStorage.length, sessionStorage.length, document.cookie]") == [
        0,
        0,
        "",
    ]
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    expect(hits(page)).to_have_count(0)
