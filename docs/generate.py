"""Writes the page of each built-in problem, their index and the table of datasets, from the plugins."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from frpbench.core.card import Card
from frpbench.core.model import MARKS, Equation, Model
from frpbench.core.problem import Column, Problem
from frpbench.data.faults import bounds_text
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.discovery import discover
from frpbench.views.text.facts import card_facts, change_text, model_facts, problem_facts

DOCS = Path(__file__).parent
# The text above this line in each page is kept as it is.
MARKER = "<!-- Written from the plugins by `python start.py renew`, from here down. -->\n"


def escaped(text: str) -> str:
    return text.replace("*", r"\*").replace("|", r"\|").replace("<", r"\<").replace("\n", "<br>")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(escaped, line))} |" for line in lines) if lines[2:] else ""


def fact_list(facts: Mapping[str, str], without: Sequence[str]) -> str:
    items = []
    for label, text in facts.items():
        if label in without or not text:
            continue
        lines = [escaped(line) for line in text.splitlines()]
        if len(lines) == 1:
            items.append(f"- **{label}:** {lines[0]}")
        else:
            items += [f"- **{label}:**", *(f"  - {line}" for line in lines)]
    return "\n".join(items)


def built_in(catalogue: Catalogue) -> Catalogue:
    ours = Catalogue()
    for plugin in catalogue.plugins:
        if plugin.origin != "frpbench":
            continue
        if plugin.fault:
            raise SystemExit(f"{plugin.name} did not load, so its pages would be lost: {plugin.fault}")
        ours.add(plugin, catalogue.offers(plugin))
    return ours


def cards_of(problem: str, catalogue: Catalogue) -> list[Card]:
    """Each dataset comes before those that are based on it."""
    cards = [dataset.card for dataset in catalogue.datasets.values() if dataset.card.problem == problem]
    return sorted(cards, key=lambda card: card.name)


def columns_part(problem: Problem) -> list[str]:
    def row(column: Column) -> list[str]:
        need = "yes" if column.required else ""
        if column is problem.target:
            need = "predicted"
        return [f"`{column.name}`", column.meaning, bounds_text(column), need, "; ".join(column.aliases)]

    assumed = []
    for assumption in problem.assumptions:
        evidence = [f"{column.meaning}: {holds}" for column, holds in assumption.evidence]
        assumed.append([assumption.text, "\n".join(evidence)])
    facts = problem_facts(problem) | {"Audit's warnings": "\n".join(doubt.text for doubt in problem.doubts)}
    return [
        "## Columns",
        table(
            ["Column", "Meaning", "Allowed values", "Required", "Other headers"],
            map(row, [problem.target, *problem.columns]),
        ),
        table(["Assumes", "Must hold, where a file has the column"], assumed),
        fact_list(facts, ("Problem", "Predicts", "Assumes", "Columns")),
    ]


def dataset_entry(card: Card, catalogue: Catalogue) -> list[str]:
    """Of a dataset that is based on another, only what differs."""
    facts = card_facts(card)
    about = f"{escaped(card.title)}."
    if card.based_on:
        base = catalogue.dataset(card.based_on).card
        inherited = card_facts(base)
        facts = {label: text for label, text in facts.items() if text != inherited[label]}
        facts["Doubts"] = "\n".join(card.doubts[len(base.doubts) :])
        facts["Errata"] = ""
        about += f" The rest is as for [{base.name}](#{base.name})."
    errata = [[own.specimen, change_text(own), own.reason] for own in card.errata if facts["Errata"]]
    listed = table(["Specimens", "Correction", "Reason"], errata)
    if listed:
        listed = f"<details><summary>Errata of version {card.version}</summary>\n\n{listed}\n\n</details>"
    return [f"### {card.name}", about, fact_list(facts, ("Dataset", "About", "Problem", "Errata")), listed]


def model_entry(model: Model, catalogue: Catalogue) -> list[str]:
    facts = model_facts(model, catalogue)
    formula = f"```text\n{facts['Formula']}\n```" if facts["Formula"] else ""
    left_out = ("Model", "Title", "Problem", "About", "Formula", "Predicts", "Inputs", "Steps", "Plugin")
    return [f"### {model.name}", escaped(facts["About"]), formula, fact_list(facts, left_out)]


def problem_page(problem: Problem, catalogue: Catalogue) -> list[str]:
    blocks = [*columns_part(problem), "## Datasets"]
    cards = cards_of(problem.name, catalogue)
    for card in cards:
        blocks += dataset_entry(card, catalogue)
    if not cards:
        blocks.append(f"We have none. Use your own tests: `frpbench run FILE --problem {problem.name}`.")
    models = [model for model in catalogue.models if model.problem == problem.name]
    models.sort(key=lambda model: (model.family, model.name))
    rows = [[f"[{m.name}](#{m.name})", m.family, m.mark if isinstance(m, Equation) else ""] for m in models]
    blocks += [
        "## Equations",
        "These give nominal values, not design values. [How to read them](README.md#equations).",
        table(["Model", "Family", "Verification level"], rows),
    ]
    for model in models:
        blocks += model_entry(model, catalogue)
    return blocks


def index_page(catalogue: Catalogue) -> list[str]:
    problems = []
    for name, problem in sorted(catalogue.problems.items()):
        datasets = [card.name for card in cards_of(name, catalogue) if card.official]
        problems.append([f"[{name}]({name}.md)", problem.title, "\n".join(datasets)])
    learners = []
    for model in sorted(catalogue.models, key=lambda model: (model.family, model.name)):
        if model.problem is None:
            facts = model_facts(model, catalogue)
            learners.append([model.name, f"{facts['About']} {facts['Citation']}".strip(), facts["Parameters"]])
    return [
        table(["Verification level", "Meaning"], MARKS.items()),
        "## The problems",
        table(["Problem", "What is predicted", "Official datasets"], problems),
        "## Learners",
        "These serve every problem. [Learners](../methods/learners.md) explains them.",
        table(["Learner", "What it is", "Parameters"], learners),
    ]


def datasets_page(catalogue: Catalogue) -> list[str]:
    rows = []
    for problem in sorted(catalogue.problems):
        for card in cards_of(problem, catalogue):
            link = f"[{card.name}](problems/{problem}.md#{card.name})"
            standing = "earlier version" if card.earlier_version_of else "variant"
            part = card.part if card.official else standing
            file = card.file if card.url else "shipped"
            rows.append([link, problem, f"{card.tests:,}", str(card.groups), part, card.licence or "none stated", file])
    return [table(["Dataset", "Problem", "Tests", "Groups", "Part", "Licence", "File to download"], rows)]


def pages() -> dict[Path, str]:
    catalogue = built_in(discover())
    made = {
        DOCS / "datasets.md": page(DOCS / "datasets.md", datasets_page(catalogue)),
        DOCS / "problems/README.md": page(DOCS / "problems/README.md", index_page(catalogue)),
    }
    for name, problem in catalogue.problems.items():
        path = DOCS / "problems" / f"{name}.md"
        made[path] = page(path, problem_page(problem, catalogue), f"# {name}\n\n{problem.title}.\n\n")
    return made


def page(path: Path, blocks: Sequence[str], introduction: str = "") -> str:
    if path.exists():
        introduction = path.read_text(encoding="utf-8").partition(MARKER)[0]
    return introduction + MARKER + "\n" + "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
