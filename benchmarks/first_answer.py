"""The app's first answer for each member, in Chromium, with an empty cache.

    python benchmarks/first_answer.py [FRPBENCH...] [--members NAME,...] [--pause SECONDS]

Each FRPBENCH is an installed command; by default, this Python's. A new app is started for every member. The page
with the members stays open for --pause seconds, as while a person chooses, and the click on one is then timed. It
opens the form and asks for the example's answer, so all that is done for that member is counted. What an app does
before the click, such as importing libraries, is not: with --pause 0, `since_start` leaves nothing out.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl
import psutil
from measuring import FRPBENCH
from playwright.sync_api import Browser, sync_playwright

from frpbench.output.tables import Table, decimals, render

PAUSE = 3.0
# The same in every release. Release 0.2.0 has no preview, so its first numbers are its answer.
ANSWER = ".results .verdict"
FIRST_NUMBERS = f".preview td, {ANSWER}"
CHART = ".results svg.marks"
TILE = ".tiles a[href^='/check/']"


class FirstAnswer(NamedTuple):
    """Seconds from the click."""

    first_numbers: float
    answer: float  # the advised model's, with its characteristic value and the table of all models
    chart: float
    since_start: float  # from the start of the command to the answer, with the pause


def first_answers(
    command: Sequence[object] = FRPBENCH, members: Sequence[str] = (), pause: float = PAUSE
) -> dict[str, FirstAnswer]:
    """By default, for every member that the app offers. `command` is an executable, in a list."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        return {name: _timed(browser, command, name, pause) for name in members or _members(browser, command)}


def _members(browser: Browser, command: Sequence[object]) -> list[str]:
    with _app(command) as address, browser.new_page() as page:
        page.goto(f"{address}check")
        page.wait_for_selector(TILE)
        return [str(tile.get_attribute("href")).removeprefix("/check/") for tile in page.locator(TILE).all()]


def _timed(browser: Browser, command: Sequence[object], member: str, pause: float) -> FirstAnswer:
    with browser.new_page() as page:
        page.set_default_timeout(300_000)
        started = time.perf_counter()
        with _app(command) as address:
            page.goto(f"{address}check")
            tile = page.locator(f".tiles a[href='/check/{member}']")
            tile.wait_for()
            time.sleep(pause)
            clicked = time.perf_counter()
            tile.click()
            moments = []
            for selector in (FIRST_NUMBERS, ANSWER, CHART):
                # At every frame: wait_for_selector would look only twice a second.
                page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
                moments.append(time.perf_counter())
    first_numbers, answer, chart = (moment - clicked for moment in moments)
    return FirstAnswer(first_numbers, answer, chart, answer + clicked - started)


@contextmanager
def _app(command: Sequence[object]) -> Iterator[str]:
    """Its address."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        empty = {"FRPBENCH_CACHE": str(Path(folder, "cache")), "FRPBENCH_HOME": str(Path(folder, "home"))}
        arguments = [*map(str, command), "app", "--no-browser", "--port", "0"]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with psutil.Popen(arguments, text=True, cwd=folder, env=os.environ | empty, **streams) as process:
            try:
                yield process.stdout.readline().strip()
            finally:
                for member in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commands", nargs="*", type=Path, metavar="FRPBENCH")
    parser.add_argument("--members", type=lambda names: names.split(","), default=())
    parser.add_argument("--pause", type=float, default=PAUSE)
    options = parser.parse_args()
    commands: list[Sequence[object]] = [[path.absolute()] for path in options.commands]
    for command in commands or [FRPBENCH]:
        found = first_answers(command, options.members, options.pause)
        frame = pl.DataFrame([{"member": name, **times._asdict()} for name, times in found.items()])
        formats = dict.fromkeys(FirstAnswer._fields, decimals(1))
        print(render([Table(frame, " ".join(map(str, command)), formats=formats)], "md"))


if __name__ == "__main__":
    main()
