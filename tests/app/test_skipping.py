"""The button that leaves out the tests with bad cells."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

pytestmark = pytest.mark.slow


def test_bad_rows_are_left_out_by_a_click_and_stay_marked(app, page):
    lines = [f"S{n // 4},{'38*' if n == 5 else 40 + n},2,{90 + n}" for n in range(20)]
    file = {"name": "ties.csv", "mimeType": "text/csv", "buffer": "\n".join(["study,w,t,P", *lines]).encode()}
    page.goto(app.url)
    page.get_by_role("heading", name="Rank my tests").click()
    page.locator(".drop", has_text="Drop a spreadsheet").locator("input").set_input_files(file)
    page.get_by_role("button", name="invented tie").click()
    page.get_by_role("button", name="To leave out 1 of 20 tests").click()
    expect(page.get_by_role("button", name="Rank the models on 19 tests")).to_be_visible()
    expect(page.locator(".bad")).to_contain_text("38*")
    page.locator(".q-chip", has_text="Skip bad rows").get_by_label("Take back").click()
    expect(page.get_by_role("alert")).to_contain_text("1 bad cell")
