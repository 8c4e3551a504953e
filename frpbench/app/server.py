"""Starting the app on loopback, its addresses, and ending it."""

import asyncio
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI, HTTPException
from fastapi.responses import FileResponse, Response
from nicegui import app, ui

from frpbench.app import check_page, predict_page, rank_page, run_page, start_pages
from frpbench.app.child import stop_children
from frpbench.app.guard import Guard
from frpbench.app.preparing import chart_script, prepare_spare
from frpbench.app.workspace import Workspace
from frpbench.commands.report import site
from frpbench.commands.report.site.pages import vega_script

LOOPBACK = "127.0.0.1"
NO_TELEMETRY = dict.fromkeys(("auto_configure", "tracing", "metrics", "logs"), False)
PATIENCE = 60  # seconds: a tab in the background, or a computer that is fitting models, is slow to answer


def serve(workspace: Workspace, port: int, open_browser: bool, note: Callable[[str], None]) -> None:
    """Until Ctrl-C."""
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        address = f"http://{LOOPBACK}:{port}/"

        def announce() -> None:
            print(address, flush=True)
            note(f"The app is at this address. Your files and runs are kept in {workspace.home}. Ctrl-C ends it.")
            if open_browser:
                Thread(target=webbrowser.open, args=[address], daemon=True).start()

        def prepare() -> None:
            prepare_spare(workspace)
            chart_script()

        app.on_startup(announce)
        app.on_startup(prepare)
        app.on_shutdown(stop_children)
        suffix = "" if port == 80 else f":{port}"
        guarded = Guard(_application(workspace), [LOOPBACK + suffix, "localhost" + suffix])
        config = uvicorn.Config(
            guarded, log_level="warning", ws="wsproto", proxy_headers=False, timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError:
        return socket.create_server((LOOPBACK, 0))


def _application(workspace: Workspace) -> FastAPI:
    outer = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY)  # type: ignore[arg-type]
    app.add_static_files("/assets", Path(__file__).with_name("assets"), max_cache_age=0)
    app.add_static_files("/site", Path(site.__file__).with_name("assets"), max_cache_age=0)

    @app.get("/vega.js")
    async def vega_libraries() -> Response:
        return Response(await asyncio.shield(chart_script()) or vega_script(), media_type="text/javascript")

    @app.get("/runs/{key}/report/{name:path}")
    def report_file(key: str, name: str) -> FileResponse:
        ranking = workspace.rankings().get(key)
        path = ranking.report_files().get(name) if ranking else None
        if path is None:
            raise HTTPException(404)
        return FileResponse(path)

    @ui.page("/")
    def start() -> None:
        start_pages.start(workspace)

    @ui.page("/rank")
    def choose_tests() -> None:
        start_pages.choose_tests(workspace)

    @ui.page("/rank/{key}", response_timeout=PATIENCE)
    async def rank(key: str) -> None:
        await rank_page.show(workspace, key)

    @ui.page("/schedule")
    def choose_schedule() -> None:
        start_pages.choose_table(workspace, "schedule")

    @ui.page("/compare")
    def choose_measured() -> None:
        start_pages.choose_table(workspace, "compare")

    @ui.page("/schedule/{key}", response_timeout=PATIENCE)
    @ui.page("/compare/{key}", response_timeout=PATIENCE)
    async def predict(key: str) -> None:
        await predict_page.show(workspace, key)

    @ui.page("/runs", response_timeout=PATIENCE)
    async def runs() -> None:
        await start_pages.runs(workspace)

    @ui.page("/runs/{key}")
    def run(key: str) -> None:
        run_page.show(workspace, key)

    @ui.page("/check")
    def choose_member() -> None:
        start_pages.choose_member(workspace)

    @ui.page("/check/{name}", response_timeout=PATIENCE)
    async def check(name: str) -> None:
        await check_page.show(workspace, name)

    ui.run_with(
        outer,
        title="frpbench",
        favicon="data:,",
        language="en-US",
        tailwind=False,
        reconnect_timeout=PATIENCE,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return outer
