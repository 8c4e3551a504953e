"""The site in headless Chromium, opened from disk."""

import csv
import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import frpbench
from frpbench.output.files import file_name
from frpbench.scoring.ranking import interval

sync_api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
CHROMIUM = shutil.which("chromium")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")]

DRAW = """Promise.all([...document.querySelectorAll('section:not([hidden]):has(.figure)')].map(draw))
    .then((views) => views.map((view) => view.container().querySelectorAll('path').length))"""
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll('main *')]
    .filter((part) => part.checkVisibility() && [...part.childNodes].some((node) => node.data?.trim()))
    .map((part) => parseFloat(getComputedStyle(part).fontSize) * (part.ownerSVGElement?.getScreenCTM().a ?? 1)))"""
CUT_OFF = """(boxes) => [...document.querySelectorAll(boxes)]
    .filter((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight)
    .map((box) => box.closest('section').id)"""
# The header and the name of the last row, with the table scrolled to its far corner: whether each is on top, in line.
IN_SIGHT = """(table) => {
    const last = table.rows[table.rows.length - 1];
    const [header, name] = [table.tHead, last].map((part) => part.querySelector('[data-name-column]'));
    last.querySelector('td:nth-last-child(3)').scrollIntoView({block: 'end', inline: 'end'});
    const boxes = [header, name].map((cell) => cell.getBoundingClientRect());
    const onTop = boxes.map(({x, y}) => document.elementFromPoint(x + 4, y + 4)?.closest('th'));
    return onTop[0] === header && onTop[1] === name && boxes[0].x === boxes[1].x;
}"""
MODELS = "#grouped-ranking tbody tr:visible a"


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """Fails its test on any script error, request beyond the disk, or name that ran as code."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:", "data:")) or faults.append(request))
    yield page
    assert not faults and page.evaluate("window.ran") is None
    page.close()


def visit(page, site, name):
    page.goto((site / ("index.html" if name == "index" else f"pages/invented/{name}.html")).as_uri())


@pytest.mark.parametrize(("site", "width"), [("local_site", 1280), ("published_site", 390)])
@pytest.mark.slow
def test_every_kind_of_page_draws_and_fits_the_screen(page, request, site, width, awkward):
    page.set_viewport_size({"width": width, "height": 800})
    figures = {"index": 1, "scores": 6, "tests": 3, "compare": 1, f"models/{file_name(awkward[0])}": 5}
    for name, count in (figures | {"models/broken": 0}).items():
        visit(page, request.getfixturevalue(site), name)
        marks = page.evaluate(DRAW)
        assert len(marks) == count and all(number > 5 for number in marks), (name, marks)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        assert page.evaluate(SMALLEST_TEXT) > 10.99 and not page.evaluate(
            CUT_OFF, ".figure, :has(> .ranking)" if width > 600 else ".figure"
        ), name
        assert page.evaluate("window.ran") is None and not page.locator("img, td b, option b").count()


def test_a_phone_shows_the_name_and_the_error_first(page, local_site, run, awkward):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, local_site, "index")
    answer = page.locator(".answer").first
    sync_api.expect(answer).to_be_in_viewport(ratio=1)
    assert f"{run.contests[0].scores()['mape'][0]:.1f}%" in answer.inner_text()
    answer.locator("a").click()
    sync_api.expect(page.locator("h1")).to_contain_text(awkward[0])
    page.get_by_role("link", name="Ranking").click()
    for column in ("Model", "MAPE"):
        sync_api.expect(page.locator(f"#grouped-ranking [data-column={column}]")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_tables_mark_sort_filter_and_switch(page, local_site, run, awkward):
    visit(page, local_site, "scores")
    scores = run.contests[0].scores()
    assert page.locator(MODELS).all_inner_texts() == scores["model"].to_list()
    marks = set(page.locator("#grouped-ranking .mark").all_inner_texts())
    assert marks >= {"leader", "estimated", "self-reported", "in-sample", "partial", "failed"}
    for descending in (False, True):
        page.locator("#grouped-ranking").get_by_role("button", name="MAPE (%)", exact=False).first.click()
        expected = scores.sort("mape", descending=descending, nulls_last=True)["model"].to_list()
        assert page.locator(MODELS).all_inner_texts() == expected
    page.select_option("[name=family]", "guide")
    assert sorted(page.locator(MODELS).all_inner_texts()) == sorted(awkward[1:3])
    page.locator("#grouped-errors").scroll_into_view_if_needed()
    sync_api.expect(page.locator("#grouped-errors .mark-symbol.role-mark path")).to_have_count(2)
    for name in ("taylor", "predicted"):
        figure = page.locator(f"[id^=grouped-{name}]:visible")
        figure.scroll_into_view_if_needed()
        sync_api.expect(figure).to_contain_text(awkward[2])
        assert awkward[0] not in figure.inner_text()
    assert page.get_by_text("Most accurate").is_visible()
    page.select_option("[name=protocol]", "holdout")
    page.select_option("[name=on]", "Ks")
    shown = page.locator("section:visible").evaluate_all("(sections) => sections.map((section) => section.id)")
    assert "holdout-ks-points" in shown and all(name.startswith(("holdout-ks-", "advice")) for name in shown)
    assert not page.get_by_text("Most accurate").is_visible()


@pytest.mark.slow
def test_the_sort_protocol_and_family_survive(page, local_site, awkward):
    visit(page, local_site, "scores")
    for _ in range(2):
        page.click("#grouped-ranking [data-column=MAPE]")
    page.select_option("[name=family]", "guide")
    page.select_option("[name=protocol]", "random")
    address, models = page.url, page.locator("#random-ranking tbody tr:visible a")

    def by_back():
        models.first.click()
        page.wait_for_url(re.compile("/models/"))  # until its scripts have run, a page shows every protocol
        sync_api.expect(page.locator(".verdict:visible")).to_contain_text("under the random protocol")
        page.go_back()

    def by_the_top_links():
        for name in ("The tests", "Ranking"):
            page.get_by_role("navigation").get_by_role("link", name=name).click()
            page.wait_for_load_state()

    def by_pasting():
        page.select_option("[name=family]", "")
        page.select_option("[name=protocol]", "grouped")
        page.goto(address)

    for return_to_it in (lambda: None, page.reload, by_back, by_the_top_links, by_pasting):
        return_to_it()
        sync_api.expect(models).to_have_text([awkward[2], awkward[1]])


@pytest.mark.slow
def test_hover_names_the_specimen_and_figures_download(page, local_site, awkward):
    visit(page, local_site, f"models/{file_name(awkward[0])}")
    figure = page.locator("#grouped-predicted")
    figure.scroll_into_view_if_needed()
    figure.locator(".mark-symbol.role-mark path").first.dispatch_event("pointermove")
    tooltip = page.locator("#vg-tooltip-element")
    sync_api.expect(tooltip).to_contain_text(re.compile(r"Specimen:\s*1\s*Study:\s*" + re.escape(awkward[0])))
    for form, start in (("svg", b"<svg"), ("png", b"\x89PNG")):
        with page.expect_download() as download:
            figure.locator(f"[data-save={form}]").click()
        assert download.value.path().read_bytes().startswith(start)
        assert re.fullmatch(rf"invented-script.*-grouped-predicted\.{form}", download.value.suggested_filename)
    page.evaluate("window.print = () => {}")
    figure.locator("[data-save=pdf]").click()
    page.wait_for_selector("#sheet", state="attached")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 1


def saved(page, table, form):
    with page.expect_download() as download:
        page.locator(f"#{table} [data-export={form}]").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_a_download_holds_the_rows_that_are_shown(page, local_site, run, awkward):
    visit(page, local_site, "scores")
    page.select_option("[name=family]", "guide")
    mape = dict(run.contests[0].scores().select("model", "mape").rows())
    expected = pytest.approx([mape[name] for name in awkward[1:3]])

    name, content = saved(page, "grouped-ranking", "csv")
    assert name == "invented-grouped-ranking-guide.csv"
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["Model"] for row in rows] == ["'=1+1", "../x"] and [float(row["MAPE (%)"]) for row in rows] == expected

    page.select_option("[name=family]", "")
    kept = (local_site / "pages/invented/invented-grouped-ranking.md").read_bytes()
    assert saved(page, "grouped-ranking", "md")[1] == kept


@pytest.mark.parametrize("form", ["xlsx", "tex"])
def test_a_ranking_links_to_its_whole_file(page, local_site, form):
    visit(page, local_site, "scores")
    address = page.locator(f"#grouped-ranking [data-export-whole={form}]").evaluate("link => link.href")
    file = local_site / f"pages/invented/invented-grouped-ranking.{form}"
    assert file.is_file() and address.endswith(file.relative_to(local_site).as_posix())


def test_any_two_models_are_compared_either_way_round(page, local_site, run, awkward):
    visit(page, local_site, "compare")
    draws = run.contests[0].mape_draws()
    mape = dict(run.contests[0].scores().select("model", "mape").rows())
    better, worse = awkward[1], awkward[3]
    low, high = interval(draws[worse] - draws[better])
    for first, second in ((better, worse), (worse, better)):
        page.select_option("[name=first]", first)
        page.select_option("[name=second]", second)
        text = page.inner_text("#comparison")
        assert text.startswith(f"{better} is clearly better than {worse}.")
        assert f"a gap of {round(mape[worse], 1) - round(mape[better], 1):.1f} percentage points" in text
        assert list(map(float, re.findall(r"is ([\d.]+) to ([\d.]+)\.$", text)[0])) == pytest.approx(
            [low, high], abs=0.06
        )
        assert page.locator("#grouped-scores tbody tr:visible a").all_inner_texts() == [better, worse]
    assert not page.locator(".tied").count()


@pytest.mark.parametrize("width", [1280, 390])
def test_headers_and_names_stay_in_sight(page, local_site, width):
    page.set_viewport_size({"width": width, "height": 300})
    for name, table in (("scores", "#grouped-ranking table"), ("models/wild", "#grouped-ranges table")):
        visit(page, local_site, name)
        page.wait_for_selector(".grid[tabindex]")
        assert page.locator(table).evaluate(IN_SIGHT), name


def test_choices_apply_while_the_chart_library_is_still_loading(page, local_site):
    held = []
    page.route("**/vega.js", lambda route: held.append(route))
    page.goto((local_site / "pages/invented/scores.html").as_uri() + "#protocol=random", wait_until="commit")
    link = page.get_by_role("navigation").get_by_role("link", name="Compare", exact=True)
    sync_api.expect(link).to_have_attribute("href", re.compile("#protocol=random$"))
    figure = page.locator(".figure:visible").first
    figure.scroll_into_view_if_needed()
    held[0].continue_()
    sync_api.expect(figure).to_have_attribute("data-drawn", "", timeout=30_000)


def test_the_first_page_passes_on_no_choice(page, local_site):
    visit(page, local_site, "scores")
    page.select_option("[name=family]", "guide")
    page.select_option("[name=protocol]", "random")
    page.get_by_role("navigation").get_by_role("link", name="frpbench").click()
    page.wait_for_url(re.compile(r"index\.html$"))
    page.goto(f"{page.url}#family=guide&protocol=random")
    page.get_by_role("link", name="Ranking and advice").click()
    page.wait_for_url(re.compile(r"scores\.html$"))
    sync_api.expect(page.locator("[name=protocol]")).to_have_value("grouped")


def test_the_keyboard_jumps_to_the_citation_and_copies_it(page, local_site):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(page, local_site, "index")
    page.get_by_role("button", name="How to cite").focus()
    copied = []
    for keys in (["Enter", "Tab", "Enter"], ["Tab", "Enter", "Tab", "Enter"]):
        for key in keys:
            page.keyboard.press(key)
        sync_api.expect(page.locator(":focus")).to_have_text("Copied")
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    assert copied[0].startswith("The frpbench contributors. frpbench: strength models")
    assert copied[1].startswith("@misc{frpbench,")
    assert (local_site / "pages/references.bib").read_text(encoding="utf-8").startswith(copied[1])


@pytest.mark.slow
def test_links_keep_the_kind_of_member_and_compare_works_for_each(page, result_set_of, specimens, tmp_path):
    kinds = [frpbench.Range("small: D < 200"), frpbench.Range("large: D >= 200")]
    tests = replace(specimens, problem=replace(specimens.problem, kinds=kinds))
    is_large = tests.columns["D"] >= 200
    partial = {"kind": "equation", "status": "partial"}
    entries = {
        "net": (np.where(is_large, 1.2, 1.05), {"advised": True}),
        "formula": (np.where(is_large, 1.3, np.nan), partial),
        "c": 1.5,
    }
    page.goto(frpbench.report(frpbench.Run([result_set_of(entries, tests=tests)]), tmp_path).as_uri())
    page.get_by_role("link", name="Compare the two").click()
    verdict = page.locator("#comparison")
    sync_api.expect(verdict).to_contain_text("net is clearly better than formula. On average net is off by 20.0%")
    page.get_by_role("link", name="formula").click()
    page.wait_for_load_state()
    sync_api.expect(page.locator(".verdict:visible")).to_contain_text(re.compile(r"Large \(D ≥ 200 mm\).* 30.0%", re.S))
    page.get_by_role("navigation").get_by_role("link", name="Ranking").click()
    sync_api.expect(page.locator("table.ranking:visible tbody a")).to_have_text(["net", "formula", "c"])
    page.get_by_role("navigation").get_by_role("link", name="Compare", exact=True).click()
    page.wait_for_load_state()
    page.select_option("[name=kind]", "small")
    sync_api.expect(verdict).to_contain_text("not ranked on these tests")
    page.select_option("[name=second]", "c")
    sync_api.expect(verdict).to_contain_text("net is off by 5.0% and c by 50.0%")
