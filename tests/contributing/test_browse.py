"""`list` and `show`."""

import json

import pytest

import frpbench


@pytest.fixture
def shown(command):
    def show(*words):
        done = command("show", *words)
        assert done.returncode == 0
        assert max(len(line) for line in done.stdout.splitlines() if "://" not in line) <= 80
        return " ".join(done.stdout.split())

    return show


@pytest.fixture
def listed(command):
    return lambda *words: json.loads(command("list", *words, "--format", "json").stdout)


def test_show_gives_a_datasets_size_source_and_doubts(shown):
    text = shown("frp-sheet-bond")
    assert "Problem: sheet-bond Size: 1,454 tests in 50 groups Part: development Source: The workbook" in text
    assert "Licence: none stated" in text
    assert "The file states no units" in text
    assert "Variant of" not in text


def test_show_credits_the_compilers_of_a_variant(shown):
    text = shown("gfrp-cylinders-no-strain")
    assert "Variant of: gfrp-cylinders" in text
    assert "doi:10.3390/buildings13051309" in text
    assert "Estimated: eps_h = 0.015 throughout" in text


def test_show_gives_a_problems_columns_bounds_and_derived_quantities():
    columns = [
        frpbench.Column("b", "width", "mm", low=5, high=100),
        frpbench.Column("t", "depth", "mm", high=10, required=False),
    ]
    area = frpbench.Derived("area", "section", "mm2", lambda b, t: b * t)
    plates = frpbench.Problem("plates", "Pulled plates", frpbench.Column("P", "load", "kN"), columns, derived=[area])
    text = " ".join(frpbench.show("plates", plugins=[plates]).split())
    assert text.startswith("Problem: plates: Pulled plates Predicts: P [kN]: load")
    assert "b [mm]: width; above 5 and at most 100 mm t [mm]: depth; above 0 and at most 10 mm; optional" in text
    assert "Derived: area [mm2]: section; area = b*t" in text


def test_show_gives_a_built_in_problem_and_a_metric(shown):
    assert "Predicts: fcc [MPa]" in shown("confined-circular")
    assert shown("mape").startswith("Metric: mape")
    assert shown("mape").endswith("Ideal: 0")
    assert shown("r").endswith("Ideal: 1")


def test_list_datasets_says_which_are_official_and_which_are_downloaded(listed):
    rows = {row["dataset"]: row for row in listed("datasets")}
    assert (rows["gfrp-cylinders"]["official"], rows["gfrp-cylinders"]["rows"]) == (True, "shipped")
    assert rows["gfrp-cylinders-no-strain"]["official"] is False
    assert (rows["frp-sheet-bond"]["rows"], rows["frp-sheet-bond"]["part"]) == ("download", "development")
    of_columns = listed("datasets", "--problem", "column-axial")
    assert {row["problem"] for row in of_columns} == {"column-axial"}
    assert {"frp-rc-columns", "frp-rc-columns-concentric"} <= {row["dataset"] for row in of_columns}
    assert listed("datasets", "--problem", "confined-rectangular") == []


def test_list_metrics_gives_each_ideal_and_meaning(listed):
    rows = {row["metric"]: row for row in listed("metrics")}
    assert [rows[name]["ideal"] for name in ("mape", "rmse", "r", "ns")] == [0, 0, 1, 1]
    assert all(row["meaning"] for row in rows.values())
