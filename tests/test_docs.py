import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def pages_of(script):
    return runpy.run_path(str(ROOT / "docs" / script))["pages"]()


@pytest.mark.parametrize(("script", "one_page"), [("generate.py", "docs/datasets.md"), ("quote_board.py", "README.md")])
def test_the_generated_pages_are_current(script, one_page, dataset):
    if script == "quote_board.py":
        dataset("frp-slab-punching")  # the README scores it again without its doubtful tests
    pages = pages_of(script)
    assert ROOT / one_page in pages
    stale = [path.name for path, text in pages.items() if not path.exists() or path.read_text("utf-8") != text]
    assert not stale, "run: python start.py renew --docs"


def test_each_problem_has_one_page_with_its_columns_datasets_and_equations():
    pages = {path.stem: text for path, text in pages_of("generate.py").items() if path.parent.name == "problems"}
    assert {path.stem for path in ROOT.glob("docs/problems/*.md")} <= set(pages), (
        "delete the page of a problem that is gone"
    )
    page = pages["confined-circular"]
    for part in ("| `fco` |", "### gfrp-cylinders\n", "### gfrp-cylinders-no-strain\n", "### lam-teng-2003\n"):
        assert page.count(part) == 1
    assert page.count("**Credit:**") == page.count("Specimen 110 has") == 1
    assert "### chen-teng-2001\n" in pages["sheet-bond"]
    assert "chen-teng-2001" not in page


def test_the_figure_of_the_readme_can_be_drawn_from_the_leaderboard(tmp_path):
    runpy.run_path(str(ROOT / "docs" / "renew.py"))["draw_splits"](tmp_path / "splits.svg")
    assert ">random-forest<" in (tmp_path / "splits.svg").read_text("utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    sound, broken = 0, []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("leaderboard/**/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if target.exists() and (not anchor or anchor in anchors(target)):
                sound += 1
            else:
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
    assert sound > 20


def test_the_python_example_of_running_md_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/reference/running.md").read_text(encoding="utf-8"), re.S)[
        1
    ]
    names = {}
    exec(example, names)
    assert sorted(names["run"].scores()["model"]) == ["ann", "lam-teng-2002", "lam-teng-2003"]


# Words of our own, which a reader cannot look up, and the standard term for each.
PRIVATE_WORDS = {
    r"boards?": "leaderboard",
    r"mend(s|ed)?": "fix",
    r"flatter(s|ed)?": "is optimistic",
    r"rehearsals?": "calibration",
    r"(?<!design )guides?": "design code",
    r"doubts?": "warning",
    r"marks?": "verification level",
    r"priors?(?! distribution)": "base equation",
    r"renew(s|ed)?": "regenerate",
    r"hindsight": "nested selection",
    r"wild tests?": "outlier",
    r"weak ends?": "unconservative subgroup",
    r"a presence": "a yes/no column",
    r"pass(es|ed)? over": "ignore",
}
GENERATED = re.compile(r"<!-- Written from the plugins.*|<!-- leaderboard:.*?<!-- end -->", re.S)
CODE_OR_ADDRESS = re.compile(r"(?s:```.*?```)|`[^`\n]*`|(?<=\n\n)(?: {4}.*\n)+|\]\([^)]*\)")


def private_words(markdown):
    """Commands, options and keys keep their names, so code is not searched."""
    prose = " ".join(CODE_OR_ADDRESS.sub(" ", GENERATED.sub("", markdown)).split())
    found = {word: re.search(rf"\b{word}\b", prose, re.I) for word in PRIVATE_WORDS}
    return {match[0]: PRIVATE_WORDS[word] for word, match in found.items() if match}


def test_private_words_are_found_in_prose_alone():
    page = "The Board, a design\nguide and `mark`.\n\n    start.py renew\n\nIt passes\nover the leaderboard."
    assert private_words(page) == {"Board": "leaderboard", "passes over": "ignore"}


def test_the_written_manual_uses_standard_terms():
    pages = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/**/*.md")]
    found = {page.relative_to(ROOT).as_posix(): private_words(page.read_text("utf-8")) for page in pages}
    assert {page: words for page, words in found.items() if words} == {}
