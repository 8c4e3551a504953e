"""Rewrites the tables that the README and the manual quote from the leaderboard.

Each stands between `<!-- leaderboard: NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

import frpbench
from frpbench.core.card import Card
from frpbench.core.model import is_recalled
from frpbench.output.tables import Format, Table, decimals, render
from frpbench.scoring.store import read_result, result_path
from frpbench.views.text.advice import ACCURATE, LEAST_COST

DOCS = Path(__file__).parent
LEADERBOARD = DOCS.parent / "leaderboard"
QUOTED = re.compile(r"(<!-- leaderboard: ([\w-]+) -->\n).*?(<!-- end -->)", re.S)

KUMAR_EQUATIONS = (
    "benzaid-2010 kumutha-2007 pham-hadi-2014-circular samaan-1998 wei-wu-2012-ultimate spoelstra-monti-1999 "
    "karbhari-gao-1997 liang-2012 saafi-1999 wu-wei-2015 cusson-paultre-1995 al-salloum-2007 mander-1988 youssef-2007 "
    "qazi lam-teng-2003 toutanji-1999 mark-sofi teng-2007"
)
KUMAR_LEARNERS = {"ANN": "ann", "GPR": "gpr", "SVM": "svr", "Optimized GPR": "gpr-tuned", "Optimized SVM": "svr-tuned"}
# Its other models were scored with a modulus in the wrong unit.
ARORA_EQUATIONS = {3: "csa-s806-02", 11: "csa-s806-12", 12: "afifi-2014-cfrp", 13: "tobbi-2012"}
GFRP_EQUATIONS = "newman-1971 mander-1988 toutanji-1999 karbhari-gao-1997 samaan-1998 lam-teng-2003 sadeghian-fam-2015"

ONE_PLACE, THREE_PLACES = decimals(1), decimals(3)
CHANGE = Format(lambda share: f"{share:+.1%}")


def official() -> list[Card]:
    """The leaderboard's official datasets: the development part first, and the smallest first in each part."""
    cards = [Card.from_file(path) for path in sorted(DOCS.parent.glob("datasets/frpbench_datasets/*/card.toml"))]
    listed = [card for card in cards if card.official and (LEADERBOARD / card.name).is_dir()]
    return sorted(listed, key=lambda card: (card.part, card.tests))


def scores(dataset: str, protocol: str = "grouped") -> pl.DataFrame:
    return pl.read_csv(LEADERBOARD / dataset / "scores.csv").filter(protocol=protocol)


def ours(dataset: str, model: str, protocol: str = "grouped") -> dict[str, Any]:
    return scores(dataset, protocol).row(by_predicate=pl.col("model") == model, named=True)


def published(name: str) -> pl.DataFrame:
    return pl.read_csv(DOCS / "published" / f"{name}.csv")


def table(rows: list[dict[str, Any]], usual: Format = ONE_PLACE, others: Mapping[str, Format] | None = None) -> Table:
    """Every column of decimal numbers has the usual format, but for `others`."""
    frame = pl.DataFrame(rows)
    formats = {column.name: usual for column in frame if column.dtype.is_float()}
    return Table(frame, formats={**formats, **(others or {})})


def headline() -> Table:
    """The leaderboard's advice, for each kind of member that a problem has."""
    advice = pl.read_csv(LEADERBOARD / "advice.csv").fill_null("")
    titles = dict(frpbench.available("problems").select("problem", "title").iter_rows())
    rows = []
    for card in official():
        if card.based_on:  # its tests are among those of another row
            continue
        for (kind,), named in advice.filter(dataset=card.name).group_by("kind", maintain_order=True):
            kind = re.sub(r" \(.*\)", "", kind[:1].lower() + kind[1:])
            cells = {row["role"]: _with_error(row) for row in named.to_dicts()}
            accurate, *_ = cells.values()
            by_hand = next((cell for role, cell in cells.items() if role != ACCURATE), "none")
            member = f"{titles[card.problem]}: {kind}" if kind else titles[card.problem]
            row = {"Member": member, "Dataset": card.part, "Tests": named["tests"][0]}
            rows.append(row | {"Most accurate": accurate, "By hand": by_hand})
    return table(rows)


def _with_error(row: Mapping[str, Any]) -> str:
    """`row` is one of advice.csv."""
    model = read_result(LEADERBOARD / result_path(row["advised_from"], "grouped", row["model"])).model
    recalled = " (recalled)" if is_recalled(model) else ""
    cost = f", +{row['cost_of_choosing']:.1f} for choosing" if row["cost_of_choosing"] >= LEAST_COST else ""
    return f"{row['mape']:.1f}% {model.title}{recalled}{cost}"


def hybrids() -> Table:
    changes = {"Ensemble's MAPE against it": "mape", "Ensemble's RMSE against it": "rmse"}
    rows = []
    for card in official():
        equation, ensemble = ours(card.name, "best-equation"), ours(card.name, "hybrid-ensemble")
        row = {"Dataset": card.name, "Part": card.part, "best-equation": equation["mape"]}
        row |= {name: ours(card.name, f"hybrid-{name}")["mape"] for name in ("gpr", "xgboost", "ensemble")}
        row |= {header: ensemble[metric] / equation[metric] - 1 for header, metric in changes.items()}
        rows.append(row)
    return table(rows, decimals(2), dict.fromkeys(changes, CHANGE))


def section_analysis() -> Table:
    rows = []
    for dataset in ("frp-rc-columns", "frp-rc-columns-concentric"):
        row = ours(dataset, "section-analysis")
        rows.append({"Dataset": dataset, "MAPE (%)": row["mape"], "NS": row["ns"]})
    return table(rows, others={"NS": THREE_PLACES})


def gfrp_2023() -> Table:
    rows = []
    for name in (*GFRP_EQUATIONS.split(), "ma-liu-2021", "ann-gfrp-2023"):
        row = ours("gfrp-cylinders-as-published", name)
        ratios = {"Mean predicted/measured": row["ratio-mean"], "Its COV (%)": 100 * row["ratio-cov"]}
        rows.append({"Model": name, **ratios, "NS": row["ns"]})
    return table(rows, others={"Mean predicted/measured": decimals(2), "NS": THREE_PLACES})


def kumar_equations() -> Table:
    rows = []
    for name, mape in zip(KUMAR_EQUATIONS.split(), published("kumar-2023-table-4")["MAPE_pct"], strict=True):
        rows.append({"Model": name, "Their MAPE (%)": mape, "Our MAPE (%)": ours("gfrp-cylinders", name)["mape"]})
    return table(rows)


def kumar_learners() -> Table:
    rows = []
    for theirs in published("kumar-2023-table-5").filter(split="Testing").to_dicts():
        name = KUMAR_LEARNERS[theirs["model"]]
        sides = {"Theirs, testing": {"mape": theirs["MAPE_pct"], "r": theirs["R"]}}
        sides |= {f"Ours, {protocol}": ours("gfrp-cylinders", name, protocol) for protocol in ("random", "grouped")}
        rows.append({"Model": name} | {side: f"{s['mape']:.1f}%, R {s['r']:.3f}" for side, s in sides.items()})
    return table(rows)


def arora() -> Table:
    equations = published("arora-2022-table-5")["MAPE_pct"]
    network = published("arora-2022-table-6").filter(split="All")["MAPE_pct"][0]
    theirs = {name: equations[index - 1] for index, name in ARORA_EQUATIONS.items()} | {"ann-arora-2022": network}
    rows = []
    for name, mape in theirs.items():
        row = ours("frp-rc-columns", name)
        found = {"Our MAPE (%)": row["mape"], "Our tests": row["n"], "Our status": row["status"]}
        rows.append({"Model": name, "Their MAPE (%)": mape, **found})
    return table(rows)


TABLES: dict[str, Callable[[], Table]] = {
    make.__name__: make
    for make in (headline, hybrids, section_analysis, gfrp_2023, kumar_equations, kumar_learners, arora)
}


def pages() -> dict[Path, str]:
    def fill(found: re.Match[str]) -> str:
        return f"{found[1]}\n{render([TABLES[found[2]]()], 'md')}\n{found[3]}"

    texts = {path: path.read_text(encoding="utf-8") for path in (DOCS.parent / "README.md", *DOCS.rglob("*.md"))}
    return {path: QUOTED.sub(fill, text) for path, text in texts.items() if QUOTED.search(text)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
