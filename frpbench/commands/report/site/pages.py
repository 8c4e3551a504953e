"""The site's pages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache, partial
from importlib.resources import files
from typing import Any, TypeAlias
from urllib.parse import quote, urlencode

import jinja2
import polars as pl

import frpbench
from frpbench.commands.report.site import model_page, tables
from frpbench.commands.report.site.columns import Columns, as_json
from frpbench.commands.report.site.items import DOWNLOADS, HtmlTable, PageItem
from frpbench.core.model import is_recalled, verification_words
from frpbench.engine.parallel import Start, here
from frpbench.formulas.typeset import formula_of, legend_of, steps_of, symbol_of, unit_text
from frpbench.output.files import file_name
from frpbench.output.tables import number
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.advice import unknown_in_design
from frpbench.views.document.references import Bibliography
from frpbench.views.figures import all_models, gallery
from frpbench.views.figures.figure import Figure
from frpbench.views.figures.report import DatasetReport, overall_of
from frpbench.views.figures.style import THEME
from frpbench.views.figures.view import View
from frpbench.views.text.advice import COST_OF_CHOOSING, HINDSIGHT, Guidance, in_brief
from frpbench.views.text.comparison import DETAILS, Verdict
from frpbench.views.text.drawing import drawing_html
from frpbench.views.text.facts import card_facts
from frpbench.views.text.marks import marks_of, tie_badge
from frpbench.views.text.members import quantities_text
from frpbench.views.text.titles import dataset_title, grouping_text, is_whole

Files: TypeAlias = dict[str, str | bytes]
UsesByName: TypeAlias = Mapping[str, Mapping[str, model_page.Use]]  # by dataset, and then by model

PROTOCOL_NAMES = {
    "grouped": "grouped: unseen studies",
    "random": "random: optimistic for learners",
    "own-tests": "own-tests: a few of your own tests",
}
TITLE = "frpbench: strength models for FRP-concrete members, scored on studies they have never seen"
AUTHORS = "The frpbench contributors"
VEGA_CREDIT = "/* Vega, Vega-Lite and Vega-Embed. (c) University of Washington Interactive Data Lab. BSD-3-Clause. */"


def site_files(
    reports: Sequence[DatasetReport],
    catalogue: Catalogue,
    start: Start = here,
    script: Callable[[], str] | None = None,
) -> Files:
    """Every file of the site, by its path. Each problem's pages are started apart. `script` gives `vega_script`."""
    titles = _titles(reports)
    by_problem: dict[str, list[DatasetReport]] = {}
    for report in reports:
        by_problem.setdefault(report.tests.problem.name, []).append(report)
    # The longest first, so that the workers end together.
    groups = sorted(by_problem.values(), key=lambda group: -sum(len(report.results) for report in group))
    uses = model_page.Uses(catalogue)
    started = [start(partial(_dataset_files, group, titles, uses.of(group))) for group in groups]
    front = _Pages(reports, titles)
    overview = front.overview()
    site = _assets() | {"assets/vega.js": (script or vega_script)()}
    for group, drawn in zip(groups, started, strict=True):
        own, advice = drawn()
        site |= own
        for report in group:
            report.advice = advice[report.card.name]  # the first page need not work it out again
    return site | front.first_page(overview) | uses.calculators


def _dataset_files(
    reports: Sequence[DatasetReport], titles: Mapping[str, str], uses: UsesByName
) -> tuple[Files, dict[str, list[Guidance]]]:
    """The pages, and the advice by dataset."""
    return _Pages(reports, titles).dataset_pages(uses), {report.card.name: report.advice for report in reports}


@cache
def _templates() -> jinja2.Environment:
    """They are compiled once in a process."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("frpbench.commands.report.site"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"file_name": file_name, "marks": marks_of, "quoted": quote, "number": number}
    templates.filters |= {"drawing": drawing_html, "symbol": symbol_of, "unit": unit_text}
    templates.filters |= {"verification_words": verification_words, "tie_badge": tie_badge}
    templates.filters |= {"quantities_text": quantities_text, "grouping_text": grouping_text}
    templates.tests["recalled"] = is_recalled
    templates.globals |= {
        "forms": DOWNLOADS,
        "protocol_names": PROTOCOL_NAMES,
        "version": frpbench.__version__,
        "in_brief": in_brief,
        "HINDSIGHT": HINDSIGHT,
        "COST_OF_CHOOSING": COST_OF_CHOOSING,
        "AUTHORS": AUTHORS,
        "TITLE": TITLE,
        "choices": _choices,
        "dataset_title": dataset_title,
    }
    return templates


class _Pages:
    """`reports` holds each dataset together with its variants. `titles` are by the datasets' names."""

    def __init__(self, reports: Sequence[DatasetReport], titles: Mapping[str, str]) -> None:
        self.reports = reports
        self.files: Files = {}
        names = {report.card.name for report in reports}
        self.main = [report for report in reports if report.card.variant_of not in names]
        self.context = {
            "today": date.today(),
            "own_bibtex": own_bibtex(),
            "reports": reports,
            "titles": {report: titles[report.card.name] for report in reports},
        }

    def dataset_pages(self, uses: UsesByName) -> Files:
        for report in self.reports:
            shared = _shared_columns(report)
            for write in (self._scores, self._tests, self._comparison):
                write(report, shared)
            self._models(report, shared, uses[report.card.name])
            self.files[f"pages/{report.folder}/columns.js"] = shared.script()
            self.files[f"pages/{report.folder}/{report.folder}-references.bib"] = bibtex([report])
        return self.files

    def variants(self, report: DatasetReport) -> list[DatasetReport]:
        return [other for other in self.reports if other.card.variant_of == report.card.name]

    def _page(
        self, template: str, path: str, blocks: Iterable[PageItem], shared: Columns | None, **context: Any
    ) -> None:
        blocks, columns = list(blocks), Columns(shared=shared)
        specs = {block.name: columns.written(block.item.spec) for block in blocks if isinstance(block.item, Figure)}
        context |= {"root": "../" * path.count("/"), "template": template, "blocks": blocks, "specs": specs}
        context |= {"columns": as_json(columns.held), "variants": self.variants, **self.context}
        self.files[path] = _templates().get_template(template).render(context).encode()

    def _keep_rankings(self, blocks: Iterable[PageItem], prefix: str) -> None:
        """As files too, for a program to fetch. The browser makes every other download."""
        for block in blocks:
            if isinstance(block.item, HtmlTable) and block.item.is_ranking:
                self.files |= {f"{prefix}{block.name}.{form}": content for form, content in block.item.files().items()}

    def overview(self) -> list[PageItem]:
        """The figure and the table of the first page, which are of all the datasets."""
        finding = all_models.optimism_plot({report.card.name: report.views for report in self.main})
        blocks = [PageItem(finding)] if finding else []
        if len(self.main) > 1 and (learners := overall_of(self.reports)):
            blocks.append(PageItem(HtmlTable(learners, is_ranking=True)))
        self._keep_rankings(blocks, "pages/")
        self.files["pages/references.bib"] = bibtex(self.reports)
        return blocks

    def first_page(self, overview: Sequence[PageItem]) -> Files:
        advice = [own for report in self.main for own in report.adviser(self.reports).advice]
        named = [model for own in advice for model in own.named]
        ends = [end for model in named for end in (model.mape + model.cost_of_choosing, *(model.interval or ()))]
        longest = max(ends, default=0)
        overall = next((block for block in overview if isinstance(block.item, HtmlTable)), None)
        context: dict[str, Any] = {"main": self.main, "metrics": self.reports[0].headline.metrics}
        context |= {"longest": longest or 1, "overall": overall}
        self._page("index.html", "index.html", overview, None, report=None, **context)
        return self.files

    def _scores(self, report: DatasetReport, shared: Columns) -> None:
        rankings = []
        for view in report.views:
            rankings += [PageItem(item, view, by_kind=True) for item in tables.rankings(view)]
            rankings += [PageItem(tables.ranking(subset), subset, by_kind=True) for subset in view.subsets]
        self._keep_rankings(rankings, f"pages/{report.folder}/{report.folder}-")
        blocks = [*rankings, *self._after_rankings(report)]
        context = {"report": report, "opening": len(rankings)}
        self._page("scores.html", f"pages/{report.folder}/scores.html", blocks, shared, **context)

    def _after_rankings(self, report: DatasetReport) -> Iterator[PageItem]:
        if report.own_tests:
            yield PageItem(HtmlTable(report.own_tests, report.headline.scored), report.headline, on_any=True)
        for view in report.views:
            for figure in gallery.of_all_models(view):
                if figure.name not in gallery.OF_THE_BEST:
                    yield PageItem(figure, view)
                    continue
                yield PageItem(figure, view, family="")
                for family, own in gallery.of_each_family(view, figure.name):
                    yield PageItem(own, view, family=family)
            peers = [peer for variant in self.variants(report) for peer in variant.views if peer.name == view.name]
            if peers and view.scored:
                yield PageItem(tables.variants(view, peers), view)
            yield from (PageItem(listing, view) for listing in tables.appendix(view))

    def _tests(self, report: DatasetReport, shared: Columns) -> None:
        tests = report.tests
        items: list[HtmlTable | Figure] = [tables.variables(tests), *gallery.of_tests(tests)]
        if tests.has_studies:
            items.append(tables.ranges_by_study(tests))
        is_part = not is_whole(report.card, tests.count)
        facts = card_facts(report.card) | {"Assumes": "\n".join(a.text for a in tests.problem.assumptions)}
        facts |= {"About": "", "Size": "", "Grouping": grouping_text(report.card, tests.count)} if is_part else {}
        if facts.pop("Errata"):
            items.append(tables.errata(report.card))
        path = f"pages/{report.folder}/tests.html"
        self._page("tests.html", path, map(PageItem, items), shared, report=report, facts=facts)

    def _comparison(self, report: DatasetReport, shared: Columns) -> None:
        views = [own for view in report.views if view.on == report.headline.on for own in (view, *view.subsets)]
        views = [view for view in views if len(view.ranked) > 1]
        models = list(dict.fromkeys(model for view in views for model in view.ranked))
        blocks, files = [], {}
        verdicts: dict[str, dict[str, Any]] = {}
        for view in views:
            items: list[HtmlTable | Figure] = [tables.compared(view), all_models.differences(view)]
            blocks += [PageItem(item, view, by_kind=True) for item in items]
            verdicts.setdefault(view.protocol, {})[view.members.key] = _verdicts(view, models)
            files[view] = "-".join(filter(None, (report.folder, view.protocol, view.members.key, "pairs.csv")))
            each_once = view.differences.filter(pl.col("first") < pl.col("second"))
            self.files[f"pages/{report.folder}/{files[view]}"] = tables.pairs(each_once).csv()
        sentences = [f"{outcome} {details}" for outcome, details in DETAILS.items()]
        pairs = as_json({"fields": Verdict._fields, "sentences": sentences, "models": models, "verdicts": verdicts})
        context = {"report": report, "models": models, "pairs": pairs, "protocols": list(verdicts), "files": files}
        self._page("compare.html", f"pages/{report.folder}/compare.html", blocks, shared, **context)

    def _models(self, report: DatasetReport, shared: Columns, uses: Mapping[str, model_page.Use]) -> None:
        scores = tables.model_scores(report.views)
        for model, (view, result) in report.results.items():
            blocks = [PageItem(scores[model]), *model_page.blocks_of(report, model)]
            path = f"pages/{report.folder}/models/{file_name(model)}.html"
            working, calculator, command = uses[model]
            context: dict[str, Any] = {
                "model": result.model,
                "facts": model_page.facts_of(result, report.tests),
                "working": working,
                "calculator": calculator,
                "command": command,
                "unknown": view.summary(model, unknown_in_design),
                "formula": formula_of(result.model, working.constants),
                "legend": [*legend_of(result.model), *steps_of(result.model)],
            }
            self._page("model.html", path, blocks, shared, report=report, **context)


def bibtex(reports: Iterable[DatasetReport]) -> str:
    """For frpbench, the data and the models."""
    sources = Bibliography()
    for report in reports:
        sources.of_dataset(report.card)
        for _, result in report.results.values():
            sources.of_model(result.model)
    return f"{own_bibtex()}\n{sources.bibtex()}"


def own_bibtex() -> str:
    fields = {"author": f"{{{AUTHORS}}}", "title": f"{{{TITLE}}}", "year": date.today().year}
    fields["note"] = f"Version {frpbench.__version__}"
    lines = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items())
    return f"@misc{{frpbench,\n{lines}}}\n"


def _choices(**chosen: str) -> str:
    """The end of an address, which makes these choices on its page."""
    query = urlencode({name: value for name, value in chosen.items() if value})
    return query and f"#{query}"


def _verdicts(view: View, models: Sequence[str]) -> list[list[int | str]]:
    """The fields of each `Verdict`, with its outcome and its models as places in their lists."""
    outcomes, place = list(DETAILS), {model: index for index, model in enumerate(models)}
    found = view.verdicts()
    return [[outcomes.index(outcome), place[better], place[worse], *rest] for outcome, better, worse, *rest in found]


def _titles(reports: Sequence[DatasetReport]) -> dict[str, str]:
    """The problem's title; where two would share it, the card's; failing that, the dataset's name."""
    names = {report.card.name for report in reports}
    card_titles = {report: dataset_title(report.card, report.tests.count) for report in reports}
    titles = {}
    for report in reports:
        is_variant = report.card.variant_of in names
        titles[report] = card_titles[report] if is_variant else report.tests.problem.title
    for fallback in (card_titles, {report: report.card.name for report in reports}):
        uses = Counter(titles.values())
        for report, title in titles.items():
            if uses[title] > 1 or not title:
                titles[report] = fallback[report]
    return {report.card.name: title for report, title in titles.items()}


def _shared_columns(report: DatasetReport) -> Columns:
    tests = report.tests
    per_test = [*tests.names.values(), *tests.variables.values(), *(view.measured for view in report.views)]
    columns = [values.each() for values in per_test]
    return Columns(column for column in columns if column is not None)


def _assets() -> Files:
    folder = files("frpbench.commands.report.site") / "assets"
    return {f"assets/{path.name}": path.read_bytes() for path in folder.iterdir()}


@cache
def vega_script() -> str:
    """The libraries that draw a figure in a browser, and our theme as `window.figureTheme`."""
    import vl_convert

    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub omits the default
    libraries = f"{VEGA_CREDIT}\n(() => {{{bundle}\n}})();\n"
    return f"{libraries}window.figureTheme = {as_json(THEME)};\n"
