"""The site's pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import jinja2
import polars as pl
import vl_convert

import frpbench
from frpbench.commands.report.site import model_page, tables
from frpbench.commands.report.site.columns import Columns, as_json
from frpbench.commands.report.site.items import DOWNLOADS, HtmlTable, PageItem
from frpbench.core.model import is_recalled, verification_words
from frpbench.formulas.typeset import formula_of, legend_of, steps_of, symbol_of, unit_text
from frpbench.formulas.worked_example import working_of
from frpbench.output.files import file_name
from frpbench.output.tables import number
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.advice import unknown_in_design
from frpbench.views.document.references import Bibliography
from frpbench.views.figures import all_models, gallery
from frpbench.views.figures.figure import Figure
from frpbench.views.figures.report import DatasetReport, overall_ranking
from frpbench.views.figures.style import THEME
from frpbench.views.text.advice import HINDSIGHT, NO_ADVICE, in_brief
from frpbench.views.text.drawing import drawing_html
from frpbench.views.text.facts import card_facts
from frpbench.views.text.marks import marks_of, tie_badge

PROTOCOL_NAMES = {
    "grouped": "grouped: unseen studies",
    "random": "random: optimistic for learners",
    "own-tests": "own-tests: a few of your own tests",
}
VEGA_CREDIT = "/* Vega, Vega-Lite and Vega-Embed. (c) University of Washington Interactive Data Lab. BSD-3-Clause. */"


class Site:
    """`files` holds every file of the site by its path."""

    def __init__(self, reports: Sequence[DatasetReport], catalogue: Catalogue | None = None) -> None:
        self.reports = reports
        self.catalogue = catalogue
        self.files: dict[str, str | bytes] = _assets()
        self.templates = jinja2.Environment(
            loader=jinja2.PackageLoader("frpbench.commands.report.site"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.templates.filters |= {"file_name": file_name, "marks": marks_of, "quoted": quote, "number": number}
        self.templates.filters |= {"drawing": drawing_html, "symbol": symbol_of, "unit": unit_text}
        self.templates.filters |= {"verification_words": verification_words, "tie_badge": tie_badge}
        self.templates.tests["recalled"] = is_recalled
        self.templates.globals |= {
            "forms": DOWNLOADS,
            "protocol_names": PROTOCOL_NAMES,
            "version": frpbench.__version__,
            "today": date.today(),
            "reports": reports,
            "titles": _titles(reports),
            "variants": self.variants,
            "in_brief": in_brief,
            "HINDSIGHT": HINDSIGHT,
            "NO_ADVICE": NO_ADVICE,
        }
        self._index()
        for report in reports:
            shared = _shared_columns(report)
            for write in (self._scores, self._tests, self._comparison, self._models):
                write(report, shared)
            self.files[f"pages/{report.folder}/columns.js"] = shared.script()
            self.files[f"pages/{report.folder}/{report.folder}-references.bib"] = bibtex([report])

    def variants(self, report: DatasetReport) -> list[DatasetReport]:
        return [other for other in self.reports if other.card.variant_of == report.card.name]

    def _page(
        self, template: str, path: str, blocks: Iterable[PageItem], shared: Columns | None, **context: Any
    ) -> None:
        blocks, columns = list(blocks), Columns(shared=shared)
        specs = {block.name: columns.written(block.item.spec) for block in blocks if isinstance(block.item, Figure)}
        context |= {"root": "../" * path.count("/"), "template": template, "blocks": blocks, "specs": specs}
        self.files[path] = self.templates.get_template(template).render(columns=as_json(columns.held), **context)

    def _keep_rankings(self, blocks: Iterable[PageItem], prefix: str) -> None:
        """As files too, for a program to fetch. The browser makes every other download."""
        for block in blocks:
            if isinstance(block.item, HtmlTable) and block.item.is_ranking:
                self.files |= {f"{prefix}{block.name}.{form}": content for form, content in block.item.files().items()}

    def _index(self) -> None:
        names = {report.card.name for report in self.reports}
        main = [report for report in self.reports if report.card.variant_of not in names]
        finding = all_models.optimism_plot({report.card.name: report.views for report in main})
        learners = overall_ranking(self.reports)
        blocks = [PageItem(finding)] if finding else []
        overall = None
        if len(main) > 1 and learners.frame.height:
            overall = PageItem(HtmlTable(learners, is_ranking=True, unshown=["Note"]))
            blocks.append(overall)
        self._keep_rankings(blocks, "pages/")
        self.files["pages/references.bib"] = bibtex(self.reports)
        advice = [own for report in main for own in report.adviser(self.reports).advice]
        named = [model for own in advice for model in own.named]
        longest = max((model.interval[1] if model.interval else model.mape for model in named), default=0)
        context: dict[str, Any] = {"main": main, "metrics": self.reports[0].headline.metrics, "longest": longest or 1}
        context["overall"] = overall
        self._page("index.html", "index.html", blocks, None, report=None, **context)

    def _scores(self, report: DatasetReport, shared: Columns) -> None:
        rankings = [PageItem(item, view) for view in report.views for item in tables.rankings(report, view)]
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
        facts = card_facts(report.card) | {"Assumes": "\n".join(a.text for a in tests.problem.assumptions)}
        if facts.pop("Errata"):
            items.append(tables.errata(report.card))
        path = f"pages/{report.folder}/tests.html"
        self._page("tests.html", path, map(PageItem, items), shared, report=report, facts=facts)

    def _comparison(self, report: DatasetReport, shared: Columns) -> None:
        blocks, pairs = [], {}
        models = list(dict.fromkeys(model for view in report.views for model in view.ranked))
        place = pl.col("first", "second").cast(pl.Enum(models)).to_physical()
        for view in report.views:
            if view.on == report.headline.on and len(view.ranked) > 1:
                each_once = view.differences.filter(pl.col("first") < pl.col("second"))
                ranking = next(tables.rankings(report, view))
                blocks += [PageItem(ranking, view), PageItem(all_models.differences(view), view)]
                path = f"pages/{report.folder}/{report.folder}-{view.protocol}-pairs.csv"
                self.files[path] = tables.pairs(each_once).csv()
                rounded = each_once.with_columns(place, pl.col(pl.Float64).round(2)).fill_nan(None)
                pairs[view.protocol] = rounded.drop("difference").rows()
        context = {"report": report, "models": models, "pairs": as_json(pairs), "protocols": list(pairs)}
        self._page("compare.html", f"pages/{report.folder}/compare.html", blocks, shared, **context)

    def _models(self, report: DatasetReport, shared: Columns) -> None:
        scores = tables.model_scores(report.views)
        for model, (view, result) in report.results.items():
            blocks = [PageItem(scores[model]), *model_page.blocks_of(report, model)]
            path = f"pages/{report.folder}/models/{file_name(model)}.html"
            working = view.summary(model, partial(working_of, catalogue=self.catalogue))
            context: dict[str, Any] = {
                "model": result.model,
                "facts": model_page.facts_of(result, report.tests),
                "working": working,
                "unknown": view.summary(model, unknown_in_design),
                "formula": formula_of(result.model, working.constants),
                "legend": [*legend_of(result.model), *steps_of(result.model)],
            }
            self._page("model.html", path, blocks, shared, report=report, **context)


def bibtex(reports: Iterable[DatasetReport]) -> str:
    """For the data and the models."""
    sources = Bibliography()
    for report in reports:
        sources.of_dataset(report.card)
        for _, result in report.results.values():
            sources.of_model(result.model)
    return sources.bibtex()


def _titles(reports: Sequence[DatasetReport]) -> dict[DatasetReport, str]:
    """The problem's title; where two would share it, the card's; failing that, the dataset's name."""
    names = {report.card.name for report in reports}
    titles = {}
    for report in reports:
        is_variant = report.card.variant_of in names
        titles[report] = report.card.title if is_variant else report.tests.problem.title
    for fallback in ("title", "name"):
        uses = Counter(titles.values())
        for report, title in titles.items():
            if uses[title] > 1 or not title:
                titles[report] = getattr(report.card, fallback)
    return titles


def _shared_columns(report: DatasetReport) -> Columns:
    tests = report.tests
    per_test = [*tests.names.values(), *tests.variables.values(), *(view.measured for view in report.views)]
    columns = [values.each() for values in per_test]
    return Columns(column for column in columns if column is not None)


def _assets() -> dict[str, str | bytes]:
    own = {
        f"assets/{path.name}": path.read_bytes()
        for path in (files("frpbench.commands.report.site") / "assets").iterdir()
    }
    return {**own, "assets/vega.js": vega_script()}


def vega_script() -> str:
    """The libraries that draw a figure in a browser, and our theme as `window.figureTheme`."""
    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub omits the default
    libraries = f"{VEGA_CREDIT}\n(() => {{{bundle}\n}})();\n"
    return f"{libraries}window.figureTheme = {as_json(THEME)};\n"
