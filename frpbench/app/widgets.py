"""The parts that pages share. Users' text reaches a page as a label or through an escaping template, never as HTML."""

import json
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined
from nicegui import events, html, run, ui

import frpbench
from frpbench.app.guard import MAX_UPLOAD
from frpbench.commands.predict.text import CHARACTERISTIC, INTERVAL, THREE_FIGURES
from frpbench.errors import InputError, ModelError, counted, explain_error
from frpbench.formulas.typeset import axis_label, legend_of, symbol_of, unit_text
from frpbench.output.tables import cell
from frpbench.reading.grid import MAX_FILE_MB
from frpbench.registry.dataset import Dataset
from frpbench.views.figures.figure import Spec, standalone
from frpbench.views.text.drawing import drawing_html

JOBS = {
    "/rank": "Rank my tests",
    "/compare": "Compare with the codes",
    "/check": "Check a member",
    "/schedule": "Check a schedule",
    "/runs": "My runs",
}
TYPING_PAUSE = 400  # ms
HEAD = """<link rel="stylesheet" href="/site/site.css">
<link rel="stylesheet" href="/assets/app.css">
<script defer src="/assets/app.js"></script>"""

_templates = Environment(loader=PackageLoader("frpbench.app"), autoescape=True, undefined=StrictUndefined)
_templates.filters["cell"] = cell
_templates.globals.update(three=THREE_FIGURES, characteristic=CHARACTERISTIC, interval=INTERVAL)
for _function in (axis_label, counted, drawing_html, legend_of, symbol_of, unit_text):
    _templates.globals[_function.__name__] = _function

ui.button.default_props("no-caps unelevated")
for _field in (ui.input, ui.select, ui.number):
    _field.default_props("outlined dense stack-label hide-bottom-space")


class Chart(ui.element, component="assets/chart.js"):
    """A Vega-Lite chart, as wide as its place."""

    def __init__(self, spec: Spec, description: str) -> None:
        super().__init__()
        self.props.update({"spec": standalone(spec), "role": "img", "aria-label": description})


def text(content: str, classes: str = "", tag: str = "p") -> ui.label:
    label = ui.label(content).classes(classes)
    label.tag = tag
    return label


def part(name: str, *arguments: Any) -> ui.html:
    """A macro of parts.html. The template escapes all text; the browser's sanitiser would drop parts of formulas."""
    macro = getattr(_templates.get_template("parts.html").module, name)
    return ui.html(str(macro(*arguments)), sanitize=False)


def field(title: str, name: str, value: str, labels: Mapping[str, str] | None = None) -> ui.input | ui.select:
    """A text, or one of some labels. Its title stands above it, where a long one can wrap."""
    with box("field"):
        ui.label(title).classes("title").props("aria-hidden=true")
        entry: ui.input | ui.select
        if labels is None:
            entry = ui.input(value=value).props(f"debounce={TYPING_PAUSE}")
        else:
            entry = ui.select(dict(labels), value=value or None, clearable=True)
    entry.props.update({"name": name, "aria-label": title})
    return entry


def annotate(entry: ui.element, fault: str = "", hint: str = "") -> None:
    """The line under a field."""
    entry.props.update(
        {"error": bool(fault) or None, "error-message": fault, "hint": hint or None, "no-error-icon": True}
    )


def name_state(element: ui.element, texts: Mapping[str, str] | None) -> None:
    """Names the texts, by field, that an answer belongs to; None once it is old.

    app.js marks it as old as soon as a field differs from them, with no word from the server.
    """
    element.classes("named").props["data-for"] = "null" if texts is None else json.dumps(texts)


def box(classes: str) -> ui.element:
    return ui.element().classes(classes)


def quiet_button(words: str, on_click: Callable[..., Any]) -> ui.button:
    return ui.button(words, on_click=on_click).props("outline")


def download_button(words: str, name: str, content: Callable[[], Awaitable[bytes]]) -> ui.button:
    async def download() -> None:
        button.props("loading")
        try:
            ui.download.content(await content(), name)
        except (InputError, ModelError) as error:
            ui.notify(explain_error(error), type="negative", close_button=True, timeout=0)
        finally:
            button.props(remove="loading")

    button = ui.button(words, on_click=download)
    return button


@contextmanager
def frame(title: str, job: str = "") -> Iterator[ui.label]:
    ui.page_title(f"{title} - frpbench")
    ui.add_head_html(HEAD)
    ui.on_exception(lambda error: ui.notify(explain_error(error), type="negative"))
    ui.colors(primary="var(--blue)")
    with html.nav():
        ui.link("frpbench", "/").classes("home")
        for address, words in JOBS.items():
            link = ui.link(words, address)
            if address == job:
                link.props("aria-current=page")
    with box("page"):
        yield text(title, tag="h1")
    text(f"frpbench {frpbench.__version__}. It runs on this computer, and your files stay here.", tag="footer")


@contextmanager
def section(title: str) -> Iterator[None]:
    with html.section():
        text(title, tag="h2")
        yield


def not_found(what: str) -> None:
    ui.status_code(404)
    with frame(f"There is no such {what}"):
        ui.link("Back to the start", "/")


def waiting(words: str = "") -> ui.element:
    with box("line waiting") as line:
        ui.spinner()
        if words:
            ui.label(words)
    return line


def drop_zone(words: str, receive: Callable[[str, bytes], Awaitable[None] | None]) -> ui.upload:
    """`receive` gets the file's name and content, and may refuse them."""

    async def arrived(event: events.UploadEventArguments) -> None:
        upload.reset()
        try:
            if pending := receive(event.file.name, await event.file.read()):
                await pending
        except InputError as error:
            outcome.text = error.message
        else:
            outcome.text = ""

    def refuse() -> None:
        ui.notify(f"Give one file, of at most {MAX_FILE_MB} MB.", type="negative")

    upload = ui.upload(label=words, auto_upload=True, max_file_size=MAX_UPLOAD, on_upload=arrived, on_rejected=refuse)
    upload.props("flat").classes("drop")
    outcome = text("", "question lines").props("aria-live=polite")
    return upload


def download_offer(dataset: Dataset, consequence: str = "") -> None:
    """The one way by which the app contacts another host."""

    async def fetch() -> None:
        button.props("loading")
        try:
            await run.io_bound(dataset.path)
        except InputError as error:
            outcome.text = error.message
            button.props(remove="loading")
        else:
            ui.navigate.reload()

    with box("question"):
        text(f"These tests are not on this computer yet: {dataset.card.title or dataset.name}. {consequence}")
        button = ui.button(f"Download them from {urlsplit(dataset.card.url).hostname}", on_click=fetch)
        outcome = text("", "lines")
