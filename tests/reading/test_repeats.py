"""Tests that were entered twice: finding them, comparing two tables, and keeping them in one fold."""

import json
import re

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.core.errata import DROP
from frpbench.core.specimen_numbers import number_ranges
from frpbench.data.repeats.search import Repeat, joined_labels

BEAMS = {"problem": "beam-shear"}
SPOILERS = {
    "rounded": [pl.col("d", "fc", "Ef", "V").round(), pl.col("a_d").round(1)],
    "cube": [(pl.col("fc") / 0.8).round(1)],
    "wrong column": [pl.col("d") + 90],
    "total load": [pl.col("V") * 2],
}


def beams(seed=0, studies=24):
    """Invented series of four beams, each with a twin that has the same inputs."""
    random = np.random.default_rng(seed)
    rows = []
    for study in range(studies):
        b, d = random.choice([150.0, 200, 250, 300]), round(random.uniform(180, 600), 1)
        fc, Ef = round(random.uniform(22, 70), 1), round(random.uniform(38, 150), 1)
        for a_d, rho in zip(random.uniform(2.5, 6, 4).round(2), random.uniform(0.005, 0.03, 4).round(4), strict=True):
            usual = 2.4e-4 * b * d * (fc * rho * Ef / a_d) ** (1 / 3)
            for scatter in random.lognormal(0, 0.1, 2):
                rows.append((f"Lab {study}", b, d, a_d, fc, rho, Ef, round(2 * usual * scatter, 2)))
    return pl.DataFrame(rows, schema=["study", "b", "d", "a_d", "fc", "rho", "Ef", "V"], orient="row")


def with_copy(rows, spoiler, position=18, **changes):
    return pl.concat([rows, rows[position].with_columns(spoiler).with_columns(**changes)])


def pairs(source, kind="duplicate", **options):
    found = frpbench.validate(source, **options).findings.filter(pl.col("kind").str.contains(kind))
    return dict(zip(found["specimen", "other_specimen"].rows(), found["detail"], strict=True))


@pytest.mark.parametrize("fault", SPOILERS)
@pytest.mark.parametrize("study", ["Lab 2", "Another", None])
def test_an_altered_copy_is_found_wherever_it_stands(fault, study):
    rows = with_copy(beams(), SPOILERS[fault], study=pl.lit(study, pl.String))
    assert (193, 19) in pairs(rows if study else rows.drop("study"), **BEAMS)


def test_a_finding_says_what_differs_and_the_likely_cause():
    cube, total = (pairs(with_copy(beams(), SPOILERS[fault]), **BEAMS)[193, 19] for fault in ("cube", "total load"))
    fc, V = beams()["fc", "V"].row(18)
    assert cube.endswith(f"fc is {round(fc / 0.8, 1)} against {fc}, as between a cube and a cylinder")
    assert total.endswith(f"V is {2 * V:.4g} against {V:.4g}, as between a total load and its half")


def test_a_series_of_loads_is_found_under_other_inputs():
    rows = beams()
    pasted = rows[100:105].with_columns(rows["V"][8:13], study=pl.lit("Another"), b=175.0, d=333.0, fc=81.0, Ef=33.0)
    assert set(pairs(pl.concat([rows, pasted]), **BEAMS)) >= {(193 + at, 9 + at) for at in range(5)}


def test_true_replicates_raise_few_alarms_and_join_no_studies():
    tables = [frpbench.load(beams(seed), **BEAMS) for seed in range(10)]
    assert sum(len(tests.repeats) for tests in tables) <= 0.01 * sum(map(len, tables))
    assert not any(repeat.is_sure for tests in tables for repeat in tests.repeats)


def test_studies_that_follow_one_plan_are_not_taken_for_copies():
    plan = beams(studies=2).drop("study")
    scatter = np.random.default_rng(1).lognormal(0, 0.1, (12, len(plan)))
    rows = pl.concat(plan.with_columns((plan["V"] * own).round(1), study=at) for at, own in enumerate(scatter))
    assert not any(repeat.is_sure for repeat in frpbench.load(rows, **BEAMS).repeats)


@pytest.mark.parametrize("fault", SPOILERS)
@pytest.mark.parametrize("protocol", ["grouped", "random"])
def test_a_run_keeps_both_entries_in_one_fold_and_says_so(fault, protocol):
    rows, notes = with_copy(beams(), SPOILERS[fault], study=pl.lit("Another")), []
    run = frpbench.run(rows, models="mean", protocol=protocol, repeats=8, note=notes.append, **BEAMS)
    folds = run.contests[0].folds.assignment
    assert (folds[:, 192] == folds[:, 18]).all()
    said = "held out together: Another + Lab 2." if protocol == "grouped" else "Both copies stay in one fold."
    assert any("1 test entered twice (specimens 19 and 193)" in note and said in note for note in map(str, notes))


def test_check_fails_an_official_dataset_with_a_copy_in_another_study(tmp_path, monkeypatch):
    monkeypatch.undo()  # `check` adds to the catalogue, which the other tests share
    card = 'format = 3\nname = "own"\nproblem = "beam-shear"\nfile = "tests.csv"\nofficial = true\n'
    (tmp_path / "card.toml").write_text(card + 'source = "Invented"\ncredit = "Nobody"\ngrouping = "By series"')
    with_copy(beams(), SPOILERS["cube"], study=pl.lit("Another")).write_csv(tmp_path / "tests.csv")
    verdict = frpbench.check(frpbench.Dataset.from_folder(tmp_path)).verdicts[-1]
    assert verdict.status == "failed"
    assert "such as specimens 19 and 193" in verdict.message
    (tmp_path / "errata.csv").write_text("specimen,column,value,reason\n193,(row),drop,The same test as No. 19.")
    assert frpbench.check(frpbench.Dataset.from_folder(tmp_path)).verdicts[-1].status == "passed"


def test_two_tables_are_paired_one_to_one_and_their_differences_shown(tmp_path, command):
    ours = beams()
    theirs = ours[40:72].with_columns(V=pl.when(pl.int_range(32) == 3).then(pl.col("V") * 2).otherwise("V"))
    pl.concat([beams(seed=5, studies=3), theirs]).drop("study").write_csv(tmp_path / "theirs.csv")
    ours.write_csv(tmp_path / "ours.csv")
    arguments = ["validate", tmp_path / "ours.csv", "--problem", "beam-shear", "--against", tmp_path / "theirs.csv"]
    findings = json.loads(command(*arguments, "--format", "json").stdout)["findings"]
    paired = {(own["specimen"], own["other_specimen"]): own for own in findings if "other table" in own["kind"]}
    assert set(paired) == {(41 + at, 25 + at) for at in range(32)}
    assert [pair for pair, own in paired.items() if own["kind"].startswith("differs")] == [(44, 28)]
    assert "32 of them are also in theirs: 31 agree" in command(*arguments).stdout


def test_a_dataset_lends_its_problem_to_the_file_that_is_compared_with_it(rows, save):
    found = pairs(save(rows[:11]), "other table", against="gfrp-cylinders")
    assert set(found) == {(number, number) for number in range(1, 11)}
    with pytest.raises(frpbench.InputError, match="holds tests of confined-circular, not of beam-shear"):
        frpbench.validate(beams(), against="gfrp-cylinders", **BEAMS)


@pytest.mark.parametrize(("column", "first", "step"), [("Ef", 137, 1), ("Ef", 45, 0.001), ("V", 121.1, 1)])
def test_a_spreadsheet_fill_is_found(column, first, step):
    rows = beams()
    filled = rows.with_columns(rows[column].clone().scatter(range(9, 14), first + step * np.arange(5)))
    assert not pairs(rows, "fill", **BEAMS)
    assert [specimen for specimen, _ in pairs(filled, "fill", **BEAMS)] == [10, 11, 12, 13, 14]


def test_a_moment_that_the_bars_cannot_carry_is_found():
    # 0.01*200*300 mm2 at 500 MPa and 300 mm give 90 kN m, or 100 kN at 900 mm.
    rows = pl.DataFrame({"b": 200, "d": 300, "a_d": 3, "fc": 40, "rho": 0.01, "Ef": 50, "ffu": 500, "V": [99, 101]})
    assert list(pairs(rows, "statics", **BEAMS)) == [(2, None)]


def known_repeats(tests):
    """For each repeat that the errata drop, all the specimens that are that one test."""
    originals = {}
    for erratum in tests.card.errata:
        if erratum.value == DROP and (named := re.match(r"The same test as No\. (\d+)", erratum.reason)):
            for first, last in number_ranges(erratum.specimen):
                originals |= dict.fromkeys(range(first, last + 1), int(named[1]))
    return {
        copy: {original, *(other for other in originals if originals[other] == original)}
        for copy, original in originals.items()
    }


@pytest.mark.parametrize(("name", "across", "count"), [("frp-rc-beam-shear", True, 44), ("frp-sheet-bond", False, 85)])
def test_nine_in_ten_of_the_known_repeats_are_found(dataset, name, across, count):
    published = dataset(f"{name}-as-published")
    group = dict(published.frame["specimen", "group"].rows())
    known = known_repeats(dataset(name))
    if across:
        known = {copy: same for copy, same in known.items() if group[copy] != group[max(same - set(known))]}
    found = {specimen for pair in pairs(published) for specimen in pair if set(pair) <= known.get(specimen, set())}
    assert len(known) == count
    assert len(found) >= 0.9 * count


@pytest.mark.parametrize("position", [3, 50, 121])
def test_a_lone_rounded_test_is_found_in_a_larger_table(position):
    lone = beams()[position].with_columns(SPOILERS["rounded"])
    found = pairs(lone, "other table", against=frpbench.load(beams(), **BEAMS), **BEAMS)
    assert list(found) == [(1, position + 1)]


def test_a_chain_of_sure_repeats_joins_every_study_along_it():
    studies = np.array(["e", "d", "c", "b", "a", "f", "g"])
    sure = [Repeat(row, row - 1, 1, True) for row in (1, 2, 3, 4)]
    likely = Repeat(6, 5, 1, False)
    assert joined_labels(studies, [*sure, likely]).tolist() == ["a", "a", "a", "a", "a", "f", "g"]
    assert joined_labels(studies, []).tolist() == studies.tolist()
