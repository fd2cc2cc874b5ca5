import re

from playwright.sync_api import expect

from tests.corpus.tickets import tickets
from tests.support.indices import create_index
from tests.web.page.helpers import COMPILING, button, fits_its_width, notices, region

NAME = "<b>Sign-in</b>"


def test_topics_are_found_renamed_and_merged(visit, engine, own_name):
    index = create_index(engine, own_name(), {"title": {"type": "text"}}, tickets())
    page = visit(view="topics", index=index)
    expect(page.get_by_label("Text", exact=True)).to_have_value("title")
    page.get_by_label("Update in place").check()
    button(page, "Find topics").click()
    tree, topic = region(page, "Topics").get_by_role("link"), region(page, "Topic")
    expect(page.locator(".tile")).to_have_count(4, timeout=COMPILING)

    page.locator(".tile", has_text="Password").click()
    expect(topic.get_by_label("Typical documents").locator("li")).to_contain_text(["password"] * 3)
    topic.get_by_label("Name").fill(NAME)
    button(topic, "Rename").dblclick()
    expect(notices(page)).to_contain_text("20 documents changed")
    expect(tree.filter(has_text=NAME)).to_have_count(1)

    printer = topic.get_by_role("option", name="Printer").get_attribute("value")
    topic.get_by_label("Topic to merge").select_option(printer)
    button(topic, "Merge").click()
    expect(page.locator(".tile")).to_have_count(3)
    phone = visit(view="topics", index=index, topic=printer, width=360)
    expect(region(phone, "Topic").locator("header")).to_have_text(re.compile(f"{NAME}40 documents"))
    expect(region(phone, "Topic").locator("header")).to_be_in_viewport()
    assert fits_its_width(phone) and phone.locator("main b").count() == 0
    button(notices(page), "Undo").click()
    expect(page.locator(".tile")).to_have_count(4)
