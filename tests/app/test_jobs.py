"""Both jobs from end to end, as a user clicks through them."""

import io
import shlex
import signal
import time
import zipfile
from pathlib import Path

import polars as pl
import psutil
import pytest
from pypdf import PdfReader

import frpbench

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

MARKUP = "<img src=x onerror=ran()>"


def click(page, name):
    page.get_by_role("button", name=name).click()


def drop(page, zone, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator(".drop", has_text=zone).locator("input").set_input_files(file)


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return Path(started.value.path()).read_bytes()


def choose_model(page, name):
    click(page, "None")
    expect(page.locator(".models .q-chip")).to_have_count(0)
    page.locator(".models input").fill(name)
    page.get_by_role("option", name=name, exact=True).click()
    expect(page.locator(".models .q-chip")).to_have_count(1)
    page.keyboard.press("Escape")


def messy(cylinders, spoilt):
    """A title, semicolons, decimal commas, the thickness of one ply beside a count in German, and markup."""
    lines = ["Versuche", f"Reference;D (mm);t (mm);fco (MPa);eps_h;Ef (GPa);fibre;fcc (MPa);Lagen;{MARKUP}"]
    for index, test in enumerate(cylinders.frame.iter_rows(named=True)):
        plies = 1 + index % 3
        fco = -42 if spoilt and index == 60 else test["fco"]
        cells = [test["D"], test["t"] / plies, fco, test["eps_h"], test["Ef"], "GFRP", test["fcc"], plies]
        lines.append(";".join([f"{test['group']}{MARKUP}", *(str(cell).replace(".", ",") for cell in cells), ""]))
    return "\n".join(lines)


def test_a_messy_sheet_becomes_a_ranking_a_card_a_paper_and_a_command(app, page, cylinders, command, tmp_path):
    page.goto(app.url)
    page.get_by_role("heading", name="Rank my tests").click()
    drop(page, "Drop a spreadsheet", f"{MARKUP}.csv", messy(cylinders, spoilt=True))
    page.locator(".choice", has_text="cylinder wrapped").get_by_role("button").click()
    expect(page.locator("h1")).to_have_text(f"{MARKUP}.csv")
    expect(page.locator("tr:has(.bad) td").first).to_have_text("63")
    expect(page.locator(".bad")).to_contain_text("-42")
    drop(page, "Mended the file?", "mended.csv", messy(cylinders, spoilt=False))
    click(page, "is the number of plies")
    click(page, "thickness of one ply")
    expect(page.locator(".cells th b")).to_have_text(
        ["study", "D", "t_ply", "fco", "eps_h", "Ef", "fibre", "fcc", "plies"]
    )

    page.reload()
    choose_model(page, "lam-teng-2003")
    zipfile.ZipFile(io.BytesIO(download(page, "Save as a dataset card"))).extractall(tmp_path)
    assert frpbench.load(tmp_path / "my-mended").frame["t"].to_list() == pytest.approx(cylinders.frame["t"].to_list())
    page.get_by_text("Add your own model").click()
    folds = pl.read_csv(download(page, "Download the tests and folds"))
    drop(
        page,
        "Drop your predictions",
        "matlab.csv",
        folds.with_columns(prediction=1.1 * pl.col("fcc")).write_csv(),
    )
    expect(page.get_by_text("Joins the ranking")).to_be_visible()
    click(page, "Rank the models on 114 tests")

    table = page.frame_locator(".report").locator("table").first
    expect(table.locator("tr", has_text="matlab")).to_contain_text("10.0")
    expect(table.locator("tr", has_text="2003")).to_contain_text("14.7")  # as on the clean cylinders
    repeated = command(*shlex.split(page.locator(".command").inner_text())[1:], "--format", "csv", "--jobs", "1")
    scores = pl.read_csv(repeated.stdout.encode())
    assert dict(scores.select("model", pl.col("mape").round(1)).rows()) == {"matlab": 10.0, "lam-teng-2003": 14.7}
    zipfile.ZipFile(io.BytesIO(download(page, "Download the results"))).extractall(tmp_path)
    assert frpbench.load_results(tmp_path / "results").scores().height == 2
    assert "paper/paper.docx" in zipfile.ZipFile(io.BytesIO(download(page, "Download the paper"))).namelist()
    page.frame_locator(".report").get_by_role("link", name="The tests").click()
    expect(page.frame_locator(".report").locator("body")).to_contain_text(MARKUP)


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

    page.get_by_label("Input to vary").click()
    page.get_by_role("option", name="number of plies").click()
    page.get_by_label("Required").fill("135")
    least = page.locator(".sweep-results tr", has_text="tie-guide").locator("td")
    expect(least.nth(1)).to_have_text("4")  # each ply gives about 0.8*50 kN
    expect(page.locator(".sweep-results svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    (sheet,) = PdfReader(io.BytesIO(page.pdf())).pages
    printed = " ".join(sheet.extract_text().split())
    for words in (
        f"frpbench {frpbench.__version__}",
        "total thickness",
        "not design values",
        "Formulas",
        "To reach 135",
    ):
        assert words in printed

    drop(page, "Drop a table of your tests", "mine.csv", "w,t,P\n51,2,120\n52,3,184\n47,2,110")
    expect(page.locator(".results .verdict")).to_contain_text("raised the prediction by")
    assert 100 < float(guide.nth(1).inner_text()) <= 118

    page.locator("[name=t]").fill("-1")
    expect(page.get_by_role("alert")).to_contain_text("above 0")
    click(page, "Go on without my tests")
    page.locator("[name=t]").fill("1 in")
    expect(guide.nth(1)).to_have_text("400")
    expect(page.locator(".results svg").first).to_contain_text("governed by the cap on thickness")
    page.locator("[name=w]").fill("666")
    expect(page.get_by_role("alert")).to_contain_text("crashed")
    page.locator("[name=w]").fill("60")
    expect(guide.nth(1)).to_have_text("480")


def test_a_download_needs_a_click_and_a_condition_reads_no_file(app, page):
    page.goto(f"{app.url}rank")
    click(page, "no stirrups")
    expect(page.get_by_role("button", name="Download them from")).to_be_visible()

    (app.folder / "other.csv").write_text("w\n40\n")
    page.goto(f"{app.url}rank")
    click(page, "Invented ties")
    page.get_by_text("Keep only some tests", exact=True).click()
    outcomes = {"w IN (SELECT w FROM read_csv('other.csv'))": "holds no SELECT", "t < 3": "22 tests"}
    for condition, outcome in outcomes.items():
        page.get_by_label("Condition").fill(condition)
        click(page, "Apply")
        expect(page.get_by_text(outcome).last).to_be_visible()


def wait_for(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.1)
    pytest.fail("It never happened.")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(psutil.WINDOWS, reason="Ctrl-C cannot be sent to one process")
def test_a_hanging_run_is_stopped_and_ctrl_c_leaves_only_the_list_of_runs(app, start_app, page):
    def hung_worker():
        mark = app.folder / "hung.pid"
        worker = psutil.Process(int(wait_for(lambda: mark.exists() and mark.read_text())))
        assert not is_gone(worker)
        return worker

    taken = int(app.url.strip("/").rpartition(":")[2])
    with start_app(taken) as second:
        assert second.url != app.url
        page.goto(f"{second.url}rank")
        click(page, "Invented ties")
        choose_model(page, "hangs")
        click(page, "Rank the models")
        worker = hung_worker()
        page.reload()
        click(page, "Stop")
        expect(page.get_by_text("You stopped this run")).to_be_visible()
        wait_for(lambda: is_gone(worker))

        (app.folder / "hung.pid").unlink()
        click(page, "Run it again")
        hung_worker()
        server = psutil.Process(second.process.pid)
        family = server.children(recursive=True)
        listening = [own.laddr.ip for own in server.net_connections() if own.status == psutil.CONN_LISTEN]
        assert listening == ["127.0.0.1"]
        page.goto("about:blank")
        server.send_signal(signal.SIGINT)
        assert second.process.wait(60) == 0
        wait_for(lambda: all(map(is_gone, family)))
    page.goto(f"{app.url}runs")
    expect(page.locator(".entry", has=page.get_by_role("link", name="ties"))).to_have_count(2)
