"""A formula that was written from recall is called so wherever the site and the terminal give its score."""

import numpy as np
import polars as pl

import frpbench
from frpbench.views.text.score_table import summarise

WORDS = "recalled, not checked against the standard"


def test_the_card_the_table_and_the_page_say_that_a_formula_is_recalled(tmp_path):
    random = np.random.default_rng(0)
    fc, d = random.uniform(25, 55, 48), random.uniform(200, 300, 48)
    beams = pl.DataFrame({"study": np.repeat(list("abcdefghijkl"), 4), "fc": fc, "d": d})
    beams = beams.with_columns(b=200, a_d=3, rho=0.01, Ef=50, V=0.047 * d * np.cbrt(fc) * random.lognormal(0, 0.05, 48))
    models = "csa-s806-12-shear,aci-440-1r-15"
    run = frpbench.run(beams, problem="beam-shear", models=models, protocol="grouped", repeats=1, jobs=1)
    frpbench.report(run, tmp_path)

    def page(name):
        return next(tmp_path.rglob(name)).read_text(encoding="utf-8")

    assert f"Formula {WORDS}" in (tmp_path / "index.html").read_text(encoding="utf-8")
    assert f'title="formula {WORDS}">recalled<' in page("scores.html")
    assert f"This formula is {WORDS}" in page("csa-s806-12-shear.html")
    assert WORDS not in page("aci-440-1r-15.html").partition("<script")[0]
    printed = summarise(run.contests[0])
    assert "csa-s806-12-shear?" in printed and "aci-440-1r-15?" not in printed
