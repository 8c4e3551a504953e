"""Each job from end to end, as a user clicks through them."""

import io
import shlex
import shutil
import signal
import time
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import psutil
import pytest

import frpbench

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

pytestmark = pytest.mark.slow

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


def keep_only(page, condition):
    page.get_by_label("Condition").fill(condition)
    page.keyboard.press("Enter")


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
    drop(page, "Changed the file?", "mended.csv", messy(cylinders, spoilt=False))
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
    page.get_by_role("button", name="Rank the models on 114 tests").dblclick()

    table = page.frame_locator(".report").locator("table").first
    expect(table.locator("tr", has_text="matlab")).to_contain_text("10.0")
    expect(table.locator("tr", has_text="2003")).to_contain_text("14.7")  # as on the clean cylinders
    repeated = command(*shlex.split(page.locator(".command").inner_text())[1:], "--format", "csv", "--jobs", "1")
    scores = pl.read_csv(repeated.stdout.encode())
    assert dict(scores.select("model", pl.col("mape").round(1)).rows()) == {"matlab": 10.0, "lam-teng-2003": 14.7}
    assert openpyxl.load_workbook(io.BytesIO(download(page, "Download the results")))["Ranking"]["B2"].value == "matlab"
    zipfile.ZipFile(io.BytesIO(download(page, "Download the JSON files"))).extractall(tmp_path)
    assert frpbench.load_results(tmp_path / "results").scores().height == 2
    assert "paper/paper.docx" in zipfile.ZipFile(io.BytesIO(download(page, "Download the paper"))).namelist()
    page.frame_locator(".report").get_by_role("link", name="The tests").click()
    expect(page.frame_locator(".report").locator("body")).to_contain_text(MARKUP)
    page.goto(f"{app.url}runs")
    (entry,) = page.locator(".entry", has_text="finished").filter(has_text="mended.csv").all_inner_texts()
    assert "114 tests · matlab.csv, lam-teng-2003" in entry and "matlab (self-reported) leads" in entry


def test_a_download_needs_a_click_and_a_condition_reads_no_file(app, page):
    page.goto(f"{app.url}rank")
    click(page, "no stirrups")
    expect(page.get_by_role("button", name="Download them from")).to_be_visible()

    (app.folder / "other.csv").write_text("w\n40\n")
    page.goto(f"{app.url}rank")
    click(page, "Invented ties")
    page.get_by_text("Keep only some tests", exact=True).click()
    keep_only(page, "w IN (SELECT w FROM read_csv('other.csv'))")
    expect(page.get_by_role("alert")).to_contain_text("holds no SELECT")
    click(page, "Take back “Only tests where")
    expect(page.get_by_role("button", name="on 66 tests")).to_be_visible()
    keep_only(page, "t < 3")
    expect(page.get_by_role("button", name="on 22 tests")).to_be_visible()

    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_text("Keep only some tests", exact=True).click()
    keep_only(other, "t > 1")
    for tab in (other, page):
        expect(tab.get_by_role("button", name="on 11 tests")).to_be_visible()
    shutil.rmtree(app.folder / "home/drafts" / page.url.rpartition("/")[2])
    expect(page.get_by_role("alert")).to_contain_text("ties has been deleted")


def test_a_schedule_becomes_a_workbook_and_measured_tests_a_comparison(app, page):
    page.goto(app.url)
    page.get_by_role("heading", name="Check a schedule").click()
    drop(page, "Drop a spreadsheet", "ties.csv", f"Mark,w,t,N_Ed (kN)\n{MARKUP},50,2,60\nT2,60,3,170")
    page.locator(".choice", has_text="The demand").locator(".q-select").click()
    page.get_by_role("option", name="N_Ed (kN): 60; 170").click()
    page.locator(".choice", has_text="The demand").get_by_role("button", name="Apply").click()
    expect(page.get_by_text("The demand exceeds the characteristic value: # 2.")).to_be_visible()  # 0.8*180 < 170
    expect(page.locator(".q-chip", has_text="Demand: N_Ed (kN)")).to_be_visible()
    book = openpyxl.load_workbook(io.BytesIO(download(page, "Download the checker's workbook")))
    assert {MARKUP, 170} <= {value for row in book.worksheets[0].values for value in row}

    page.get_by_role("link", name="Compare with the codes").click()
    rows = [f"T{n},{45 + 3 * n},2.5,{1.1 * 2.5 * (45 + 3 * n):.3f}" for n in range(12)]
    drop(page, "Drop a spreadsheet", "mine.csv", "\n".join(["Mark,w,t,Peak", *rows]))
    page.locator(".choice", has_text="Choose its column").locator(".q-select").click()
    page.get_by_role("option", name="Peak").click()
    page.locator(".choice", has_text="Choose its column").get_by_role("button", name="Apply").click()
    expect(page.frame_locator(".report").locator("tr", has_text="tie-guide").first).to_contain_text("1.10")
    assert "1.10" in zipfile.ZipFile(io.BytesIO(download(page, "for Word"))).read("word/document.xml").decode()
    assert "comparison/comparison.tex" in zipfile.ZipFile(io.BytesIO(download(page, "for LaTeX"))).namelist()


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
    expect(page.locator(".entry", has=page.get_by_role("link", name="ties", exact=True))).to_have_count(2)
