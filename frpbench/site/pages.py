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
from frpbench.core.model import is_recalled, verification_words
from frpbench.figures import field, gallery
from frpbench.figures.chapter import Chapter, overall_ranking
from frpbench.figures.figure import Figure
from frpbench.figures.style import THEME
from frpbench.output.files import file_name
from frpbench.output.tables import number
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.advice import unknown_in_design
from frpbench.site import data_tables, model_page, score_tables
from frpbench.site.bibliography import bibtex
from frpbench.site.block import Block
from frpbench.site.columns import Columns, as_json
from frpbench.site.table import DOWNLOADS, Listing
from frpbench.wording.advice import HINDSIGHT, NO_ADVICE, in_brief
from frpbench.wording.drawing import drawing_html
from frpbench.wording.facts import card_facts
from frpbench.wording.marks import marks_of
from frpbench.wording.typeset import formula_of, legend_of, steps_of, symbol_of, unit_text
from frpbench.wording.worked import working_of

PROTOCOL_NAMES = {
    "grouped": "grouped: unseen studies",
    "random": "random: flatters learners",
    "own-tests": "own-tests: a few of your own tests",
}
VEGA_CREDIT = "/* Vega, Vega-Lite and Vega-Embed. (c) University of Washington Interactive Data Lab. BSD-3-Clause. */"


class Site:
    """`files` holds every file of the site by its path."""

    def __init__(self, chapters: Sequence[Chapter], catalogue: Catalogue | None = None) -> None:
        self.chapters = chapters
        self.catalogue = catalogue
        self.files: dict[str, str | bytes] = _assets()
        self.templates = jinja2.Environment(
            loader=jinja2.PackageLoader("frpbench.site"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.templates.filters |= {"file_name": file_name, "marks": marks_of, "quoted": quote, "number": number}
        self.templates.filters |= {"drawing": drawing_html, "symbol": symbol_of, "unit": unit_text}
        self.templates.filters["verification_words"] = verification_words
        self.templates.tests["recalled"] = is_recalled
        self.templates.globals |= {
            "forms": DOWNLOADS,
            "protocol_names": PROTOCOL_NAMES,
            "version": frpbench.__version__,
            "today": date.today(),
            "chapters": chapters,
            "titles": _titles(chapters),
            "variants": self.variants,
            "in_brief": in_brief,
            "HINDSIGHT": HINDSIGHT,
            "NO_ADVICE": NO_ADVICE,
        }
        self._index()
        for chapter in chapters:
            shared = _shared_columns(chapter)
            for write in (self._scores, self._tests, self._comparison, self._models):
                write(chapter, shared)
            self.files[f"pages/{chapter.folder}/columns.js"] = shared.script()
            self.files[f"pages/{chapter.folder}/{chapter.folder}-references.bib"] = bibtex([chapter])

    def variants(self, chapter: Chapter) -> list[Chapter]:
        return [other for other in self.chapters if other.card.variant_of == chapter.card.name]

    def _page(self, template: str, path: str, blocks: Iterable[Block], shared: Columns | None, **context: Any) -> None:
        blocks, columns = list(blocks), Columns(shared=shared)
        specs = {block.name: columns.written(block.item.spec) for block in blocks if isinstance(block.item, Figure)}
        context |= {"root": "../" * path.count("/"), "template": template, "blocks": blocks, "specs": specs}
        self.files[path] = self.templates.get_template(template).render(columns=as_json(columns.held), **context)

    def _keep_rankings(self, blocks: Iterable[Block], prefix: str) -> None:
        """As files too, for a program to fetch. The browser makes every other download."""
        for block in blocks:
            if isinstance(block.item, Listing) and block.item.is_ranking:
                self.files |= {f"{prefix}{block.name}.{form}": content for form, content in block.item.files().items()}

    def _index(self) -> None:
        names = {chapter.card.name for chapter in self.chapters}
        main = [chapter for chapter in self.chapters if chapter.card.variant_of not in names]
        finding = field.flattery({chapter.card.name: chapter.views for chapter in main})
        learners = overall_ranking(self.chapters)
        blocks = [Block(finding)] if finding else []
        overall = None
        if len(main) > 1 and learners.frame.height:
            overall = Block(Listing(learners, is_ranking=True, unshown=["Note"]))
            blocks.append(overall)
        self._keep_rankings(blocks, "pages/")
        self.files["pages/references.bib"] = bibtex(self.chapters)
        advice = [own for chapter in main for own in chapter.adviser(self.chapters).advice]
        named = [model for own in advice for model in own.named]
        longest = max((model.interval[1] if model.interval else model.mape for model in named), default=0)
        context: dict[str, Any] = {"main": main, "metrics": self.chapters[0].headline.metrics, "longest": longest or 1}
        context["overall"] = overall
        self._page("index.html", "index.html", blocks, None, chapter=None, **context)

    def _scores(self, chapter: Chapter, shared: Columns) -> None:
        rankings = [Block(item, view) for view in chapter.views for item in score_tables.rankings(chapter, view)]
        self._keep_rankings(rankings, f"pages/{chapter.folder}/{chapter.folder}-")
        blocks = [*rankings, *self._after_rankings(chapter)]
        context = {"chapter": chapter, "opening": len(rankings)}
        self._page("scores.html", f"pages/{chapter.folder}/scores.html", blocks, shared, **context)

    def _after_rankings(self, chapter: Chapter) -> Iterator[Block]:
        if chapter.own_tests:
            yield Block(Listing(chapter.own_tests, chapter.headline.scored), chapter.headline, on_any=True)
        for view in chapter.views:
            for figure in gallery.of_contest(view, chapter.views):
                if figure.name not in gallery.OF_THE_BEST:
                    yield Block(figure, view)
                    continue
                yield Block(figure, view, family="")
                for family, own in gallery.of_each_family(view, figure.name):
                    yield Block(own, view, family=family)
            peers = [peer for variant in self.variants(chapter) for peer in variant.views if peer.name == view.name]
            if peers and view.scored:
                yield Block(score_tables.variants(view, peers), view)
            yield from (Block(listing, view) for listing in score_tables.appendix(view))

    def _tests(self, chapter: Chapter, shared: Columns) -> None:
        tests = chapter.tests
        items: list[Listing | Figure] = [data_tables.statistics(tests), *gallery.of_tests(tests)]
        if tests.has_studies:
            items.append(data_tables.ranges_by_study(tests))
        facts = card_facts(chapter.card) | {"Assumes": "\n".join(a.text for a in tests.problem.assumptions)}
        if facts.pop("Errata"):
            items.append(data_tables.errata(chapter.card))
        path = f"pages/{chapter.folder}/tests.html"
        self._page("tests.html", path, map(Block, items), shared, chapter=chapter, facts=facts)

    def _comparison(self, chapter: Chapter, shared: Columns) -> None:
        blocks, pairs = [], {}
        models = list(dict.fromkeys(model for view in chapter.views for model in view.ranked))
        place = pl.col("first", "second").cast(pl.Enum(models)).to_physical()
        for view in chapter.views:
            if view.on == chapter.headline.on and len(view.ranked) > 1:
                each_once = view.differences.filter(pl.col("first") < pl.col("second"))
                ranking = next(score_tables.rankings(chapter, view))
                blocks += [Block(ranking, view), Block(field.differences(view), view)]
                path = f"pages/{chapter.folder}/{chapter.folder}-{view.protocol}-pairs.csv"
                self.files[path] = score_tables.pairs(each_once).csv()
                rounded = each_once.with_columns(place, pl.col(pl.Float64).round(2)).fill_nan(None)
                pairs[view.protocol] = rounded.drop("difference").rows()
        context = {"chapter": chapter, "models": models, "pairs": as_json(pairs), "protocols": list(pairs)}
        self._page("compare.html", f"pages/{chapter.folder}/compare.html", blocks, shared, **context)

    def _models(self, chapter: Chapter, shared: Columns) -> None:
        scores = score_tables.model_scores(chapter.views)
        for model, (view, result) in chapter.results.items():
            blocks = [Block(scores[model]), *model_page.blocks_of(chapter, model)]
            path = f"pages/{chapter.folder}/models/{file_name(model)}.html"
            working = view.summary(model, partial(working_of, catalogue=self.catalogue))
            context: dict[str, Any] = {
                "model": result.model,
                "facts": model_page.facts_of(result, chapter.tests),
                "working": working,
                "unknown": view.summary(model, unknown_in_design),
                "formula": formula_of(result.model, working.constants),
                "legend": [*legend_of(result.model), *steps_of(result.model)],
            }
            self._page("model.html", path, blocks, shared, chapter=chapter, **context)


def _titles(chapters: Sequence[Chapter]) -> dict[Chapter, str]:
    """The problem's title; where two would share it, the card's; failing that, the dataset's name."""
    names = {chapter.card.name for chapter in chapters}
    titles = {}
    for chapter in chapters:
        is_variant = chapter.card.variant_of in names
        titles[chapter] = chapter.card.title if is_variant else chapter.tests.problem.title
    for fallback in ("title", "name"):
        uses = Counter(titles.values())
        for chapter, title in titles.items():
            if uses[title] > 1 or not title:
                titles[chapter] = getattr(chapter.card, fallback)
    return titles


def _shared_columns(chapter: Chapter) -> Columns:
    tests = chapter.tests
    per_test = [*tests.names.values(), *tests.variables.values(), *(view.measured for view in chapter.views)]
    columns = [values.each() for values in per_test]
    return Columns(column for column in columns if column is not None)


def _assets() -> dict[str, str | bytes]:
    own = {f"assets/{path.name}": path.read_bytes() for path in (files("frpbench.site") / "assets").iterdir()}
    return {**own, "assets/vega.js": vega_script()}


def vega_script() -> str:
    """The libraries that draw a figure in a browser, and our theme as `window.figureTheme`."""
    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub omits the default
    libraries = f"{VEGA_CREDIT}\n(() => {{{bundle}\n}})();\n"
    return f"{libraries}window.figureTheme = {as_json(THEME)};\n"
