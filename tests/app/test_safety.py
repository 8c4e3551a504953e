"""What the app refuses. Every request goes to the app that these tests started."""

import http.client
import subprocess
import sys
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

import pytest

import frpbench
from frpbench.output.files import STAGE

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
UPLOAD = "/_nicegui/client/none/upload/1"


def ask(app, path, headers=(), method="GET"):
    connection = http.client.HTTPConnection(urlsplit(app.url).netloc, timeout=60)
    connection.request(method, path, headers=dict(headers))
    response = connection.getresponse()
    connection.close()
    return response


@pytest.mark.parametrize(
    ("method", "path", "headers", "answered"),
    [("GET", "/runs", {}, 200), ("POST", UPLOAD, {}, 404), ("GET", SOCKET, UPGRADE, 101)],
)
def test_a_foreign_host_or_origin_is_refused(app, method, path, headers, answered):
    port = urlsplit(app.url).port
    assert ask(app, path, {**headers, "Origin": app.url.strip("/")}, method).status == answered
    for foreign in (
        {"Host": f"other.invalid:{port}"},
        {"Host": f"other.invalid:{port}", "Origin": f"http://other.invalid:{port}"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert ask(app, path, headers | foreign, method).status == 403, foreign


def test_an_upload_past_the_readers_limit_is_refused_before_it_is_sent(app):
    assert ask(app, UPLOAD, {"Content-Length": str(51 * 2**20)}, "POST").status == 413
    assert ask(app, UPLOAD, {"Transfer-Encoding": "chunked"}, "POST").status == 411


def test_the_browser_is_told_to_contact_no_other_host(app):
    assert ask(app, "/").getheader("Content-Security-Policy").startswith("default-src 'self'")


def test_an_address_names_no_file(app):
    report = app.folder / "home/runs/one/report"
    report.mkdir(parents=True)
    (report / "index.html").write_text("The report")
    (report.parent / "record.json").write_text('{"title": "One"}')
    assert ask(app, "/runs/one/report/index.html").status == 200
    for name in ("../record.json", "%2e%2e/record.json", app.folder / "ties.py"):
        assert ask(app, f"/runs/one/report/{name}").status == 404
    assert ask(app, "/rank/..%2fruns%2fone").status == 404


@pytest.mark.parametrize(
    ("given", "stored"),
    [("My tests (2).XLSX", "My-tests-2.xlsx"), ("..\\..\\rows.py", "rows.txt"), ("../con.csv", "con-table.csv")],
)
def test_an_upload_keeps_only_what_is_safe_of_its_name(given, stored):
    from frpbench.app.workspace import stored_name

    assert stored_name(given) == stored


@pytest.mark.slow
def test_the_report_on_a_file_with_a_long_name_fits_the_paths_of_windows(dataset, tmp_path):
    pytest.importorskip("pydantic", reason="needs the extra named app")
    from frpbench.app.workspace import stored_name

    table = tmp_path / stored_name("Database of concrete beams with FRP bars and without stirrups, 2024.csv")
    beams = dataset("frp-rc-beam-shear").frame
    beams.select("b", "d", "a_d", "fc", "rho", "Ef", "V", study="group").write_csv(table)
    run = frpbench.run(table, problem="beam-shear", models=["aci-440-1r-15", "csa-s806-12-shear"], repeats=1, jobs=1)
    report = frpbench.report(run, tmp_path / "report").parent
    home = PureWindowsPath(r"C:\Users\twenty.letters.long.\AppData\Local\frpbench\frpbench")
    staged = home / "runs/20270104-230139-51199178/report" / STAGE
    assert max(len(str(staged / path.relative_to(report))) for path in report.rglob("*")) < 260


def test_without_its_libraries_the_app_says_how_to_get_them(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    refused = command("app")
    assert refused.returncode == 2 and "python start.py app" in refused.stderr


def test_other_commands_import_none_of_the_app():
    code = "import sys, frpbench.cli, frpbench.commands.run.run; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"frpbench.app", "nicegui", "uvicorn", "starlette"} & set(imported)
