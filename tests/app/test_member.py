"""The page that checks a member, on the screen and on paper."""

import io
import math
import statistics
import unicodedata
from collections import Counter

import pytest
from pypdf import PdfReader

import frpbench
from frpbench.registry.discovery import discover

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

pytestmark = pytest.mark.slow

PRINTED_WIDTH = 688  # px: A4, which is narrower than Letter, within its margins
CUT_OFF = """formulas => formulas.filter((formula) => {
    const cell = formula.closest("td, p").getBoundingClientRect();
    const right = Math.min(cell.right, document.documentElement.clientWidth);
    const parts = [formula, ...formula.querySelectorAll("mi, mn, mo, mtext")].map((own) => own.getBoundingClientRect());
    const isOutside = (box) => box.left < cell.left - 1 || box.right > right + 1 || box.bottom > cell.bottom + 1;
    return !parts[0].width || parts.some(isOutside);
}).map((formula) => formula.textContent)"""


def click(page, name):
    page.get_by_role("button", name=name).click()


def drop(page, zone, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator(".drop", has_text=zone).locator("input").set_input_files(file)


def printed(page):
    """The text of the first page and of the rest. All type on the paper itself must be of 9 pt or more."""

    def measure(text, page_matrix, text_matrix, font, size):
        if text.strip():
            sizes.append(size * math.hypot(*page_matrix[2:4]) * math.hypot(*text_matrix[2:4]))

    page.wait_for_selector(".printed.named:not([data-old]) > *", state="attached")
    sizes = []
    pages = PdfReader(io.BytesIO(page.pdf())).pages  # Letter, which is shorter than A4
    texts = [unicodedata.normalize("NFKC", own.extract_text(visitor_text=measure)) for own in pages]
    assert min(sizes) >= 9 and statistics.median(sizes) < 12
    return " ".join(texts[0].split()), " ".join(" ".join(texts[1:]).split())


def test_a_plugins_member_is_checked_sized_updated_and_printed(app, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{app.url}check")
    page.get_by_text("Strength of an invented tie").click()
    guide = page.locator(".results .strengths tr", has_text="tie-guide").locator("td")
    expect(guide.nth(1)).to_have_text("100")  # 50 mm by 2 mm
    characteristic = guide.nth(2).inner_text()
    assert 70 < float(characteristic) < 82  # near the weakest study's bias
    expect(page.locator(".results .lead")).to_have_text(f"Characteristic P = {characteristic} kN. Status: ok.")
    expect(page.locator(".results svg")).to_have_count(2)

    page.locator(".field", has_text="Input to vary").locator(".q-select").click()
    page.get_by_role("option", name="number of plies").click()
    page.get_by_label("Required").fill("900")
    expect(page.locator(".sweep-results tr", has_text="tie-guide")).to_contain_text("enough. The nearest is 8, with")
    page.get_by_label("Required").fill("0,135 MN")
    least = page.locator(".sweep-results tr", has_text="tie-guide").locator("td")
    expect(least.nth(1)).to_have_text("4")  # each ply gives about 0.8*50 kN
    expect(page.locator(".sweep-results svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    expect(page.locator(".brief")).to_be_in_viewport()

    drop(page, "Drop a table of your tests", "mine.csv", "w,t,P\n51,2,120\n52,3,184\n47,2,110")
    expect(page.locator(".results .verdict")).to_contain_text("raised the prediction by")
    updated = guide.nth(1).inner_text()
    assert 100 < float(updated) <= 118
    page.reload()
    expect(guide.nth(1)).to_have_text(updated)
    expect(guide.nth(4)).to_have_text("100")  # without the own tests
    first, rest = printed(page)
    assert all(words in first for words in (f"frpbench {frpbench.__version__}", "total thickness", "not design values"))
    assert all(words in rest for words in ("reaches 135", "Own tests: mine.csv", "184", "Worked steps"))
    assert f"from 100 to {updated} kN" in rest  # the formula's own value leads to that in the table
    expect(page.locator(".sweep-results tbody", has_text="tie-guide")).to_contain_text("Without your tests it predicts")

    page.evaluate("() => { window.print = () => (window.paper = document.querySelector('.given').textContent) }")
    change_and_print = """() => {
        const plies = document.querySelector("[name=plies]");
        plies.value = "3";
        plies.dispatchEvent(new Event("input", {bubbles: true}));
        document.querySelector(".print").click();
        return [document.querySelectorAll(".named:not([data-old])").length, window.paper ?? null];
    }"""
    assert page.evaluate(change_and_print) == [0, None]  # before the server can have heard of it
    assert "total thickness3" in page.wait_for_function("window.paper").json_value()
    expect(page.locator("[name=t]")).to_have_attribute("placeholder", "3")

    page.locator("[name=t]").fill("-1")
    expect(page.locator(".field", has=page.locator("[name=t]"))).to_contain_text("-1 must be above 0")
    click(page, "Go on without my tests")
    page.locator("[name=t]").fill("1 in")
    expect(guide.nth(1)).to_have_text("400")
    expect(page.locator(".results svg").first).to_contain_text("governed by the cap on thickness")
    page.locator("[name=w]").fill("666")
    expect(page.locator(".results")).to_contain_text("crashed")
    page.locator("[name=w]").fill("60")
    expect(guide.nth(1)).to_have_text("480")


def test_a_total_in_the_address_follows_its_parts(app, page):
    page.goto(f"{app.url}check/tie?w=50&t=5&plies=3&t_ply=1")
    expect(page.locator(".results .strengths tr", has_text="tie-guide").locator("td").nth(1)).to_have_text("150")
    expect(page.get_by_text("t = 5 in the address is left out")).to_be_visible()
    expect(page.locator("[name=t]")).to_have_value("")


def test_the_equations_are_shown_during_a_fit_and_give_way_to_the_answer(start_app, page, tmp_path, monkeypatch):
    monkeypatch.setenv("FRPBENCH_CACHE", str(tmp_path))
    page.add_init_script("""new MutationObserver(() => {
        window.previewed ??= document.querySelector(".preview table")?.innerText;
    }).observe(document, {childList: true, subtree: true})""")
    with start_app() as fresh:
        page.goto(f"{fresh.url}check/confined-circular")
        expect(page.locator(".results .verdict")).to_contain_text("By Hybrid ensemble, the advised model")
        expect(page.locator(".preview")).to_be_empty()
        _, *previewed = [line.split("\t") for line in page.evaluate("window.previewed").splitlines()]
        assert previewed and not any("Hybrid" in title for title, _ in previewed)
        for title, prediction in previewed:
            row = page.locator(".results .strengths tr", has_text=title)
            expect(row.locator("td").nth(1)).to_have_text(prediction)
        page.goto("about:blank")


def letters(text):
    """Without spaces and signs, and with a formula's italic letters as plain ones."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


@pytest.mark.parametrize("problem", discover().problems)
def test_each_example_prints_its_answer_first_and_then_whole_formulas(app, page, problem):
    page.goto(f"{app.url}check/{problem}")
    first, rest = printed(page)
    assert "Status:" in first and "Worked steps" not in first and rest.startswith("Worked steps")
    for words in page.locator(".printed > :not(.further) :is(li, .given b, .strengths td)").all_text_contents():
        assert "".join(unicodedata.normalize("NFKC", words).split()) in first.replace(" ", "")

    page.emulate_media(media="print")
    page.set_viewport_size({"width": PRINTED_WIDTH, "height": 900})
    assert page.locator(".worked math").count()
    assert page.locator(".printed math").evaluate_all(CUT_OFF) == []
    assert not page.locator(".printed merror").count() and "\\" not in rest
    # A formula's signs reach the PDF in no fixed order, so they are counted.
    assert Counter(letters(page.locator(".further").text_content())) <= Counter(letters(rest))
