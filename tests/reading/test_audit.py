import json

import numpy as np
import polars as pl
import pytest
from scipy import stats

import frpbench
from frpbench.commands.new.new_dataset import new_dataset
from frpbench.commands.validate.report import validate


def found(audit, kind):
    return audit.findings.filter(pl.col("kind") == kind)


def test_the_command_finds_the_strain_of_specimen_110(command):
    done = command("validate", "gfrp-cylinders")
    assert done.returncode == 0
    assert "specimen 110 (ref-47): eps_h = 0.0498 (4.98%)" in done.stdout


def test_planted_faults_are_found(rows, save):
    rows[20][3] /= 10
    rows[30][7] *= 4
    rows += [list(rows[1]), ["copy", *rows[2][1:]], ["rounded", *rows[3][1:-1], 60.0]]
    audit = validate(save(rows), problem="confined-circular")
    assert found(audit, "duplicate within a study").select("specimen", "row").rows() == [(115, 116)]
    assert found(audit, "duplicate across studies")["detail"].to_list() == [
        "equals specimen 2 of ref-29",
        "repeats specimen 3 of ref-29: they differ only by rounding",
    ]
    assert (20, "fco") in found(audit, "likely unit slip").select("specimen", "column").rows()
    assert 30 in found(audit, "far from the reference")["specimen"]
    weaker = {n for n, row in enumerate(rows[1:], 1) if row[7] < 0.85 * row[3]}
    assert set(found(audit, "forbidden by statics")["specimen"]) == weaker | {30}
    assert len(audit.specimens) == 117


def test_statistics_agree_with_scipy(cylinders):
    audit, fcc = validate(cylinders), cylinders.target
    expected = [fcc.min(), fcc.max(), fcc.mean(), fcc.std(ddof=1), stats.skew(fcc, bias=False)]
    expected.append(stats.kurtosis(fcc, bias=False))
    row = audit.statistics.filter(column="fcc").select("min", "max", "mean", "sd", "skewness", "kurtosis").row(0)
    assert row == pytest.approx(expected)
    assert audit.statistics.columns[:4] == ["column", "unit", "n", "min"]
    assert audit.correlations.filter(column="t")["fcc"][0] == pytest.approx(
        np.corrcoef(cylinders.columns["t"], fcc)[0, 1]
    )
    assert "ffu" not in audit.statistics["column"]  # it is estimated, not measured


@pytest.mark.parametrize("count", [1, 3])
def test_a_table_too_small_to_score_is_still_audited(count, rows, save):
    audit = validate(save(rows[: count + 1]), problem="confined-circular")
    assert ("at least 3" if count < 3 else "at least 10") in audit.limitation
    assert json.loads(audit.render("json"))["statistics"][0]["n"] == count
    assert all("fcc" in audit.render(form, ["statistics"]) for form in ("table", "csv", "md", "latex"))


def test_a_filled_template_runs_as_a_dataset(tmp_path, cli, cylinders):
    assert cli("new", "dataset", "mine", "--problem", "confined-circular", cwd=tmp_path).returncode == 0
    table = tmp_path / "mine" / "tests.csv"
    headers = table.read_text().strip().split(",")
    assert {"study", "Ef (GPa)", "fcc (MPa)"} <= set(headers)
    with pytest.raises(frpbench.InputError, match="no tests"):
        frpbench.load(table.parent)
    given = cylinders.frame.select(*cylinders.given, "fcc", study="group")
    given.select(pl.lit(given.get_column(h.split()[0], default=None)).alias(h) for h in headers).write_csv(table)
    assert frpbench.load(table.parent).digest == cylinders.digest
    with pytest.raises(frpbench.InputError, match="left alone"):
        new_dataset(table.parent, problem="confined-circular")


def test_a_card_keeps_a_mapping(tmp_path, rows, save, cylinders):
    rows[0][0], rows[0][1] = "Who", 'Größe "x"'
    _, table = new_dataset(tmp_path / "mine", problem="confined-circular", study="Who", map={'Größe "x"': "D"})
    table.write_bytes(save(rows).read_bytes())
    assert frpbench.load(table.parent).digest == cylinders.digest
    assert frpbench.load(table.parent, map={"fco": "fco"}).digest == cylinders.digest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('format = 4\nname = "x"', "reads format = 1"),
        ('format = 1\nname = "x"\n[read]\nshet = "a"', "Did you mean sheet"),
        ('format = 1\nname = "x"\n[read]\nmap = "a=b"', "map must be a table"),
        ("format = 1\nname = 3", "name must be a text"),
    ],
)
def test_a_bad_card(text, cause, tmp_path):
    (tmp_path / "card.toml").write_text(text)
    with pytest.raises(frpbench.InputError, match=cause):
        frpbench.load(tmp_path)


@pytest.mark.parametrize(("label", "modulus", "slips"), [("glass", 21, 0), ("carbon", 21, 3), ("glass", 210000, 3)])
def test_a_label_explains_a_low_modulus_but_no_unit(label, modulus, slips):
    fibres, moduli = ["carbon"] * 29 + [label] * 3, [*range(160, 276, 4), *[modulus] * 3]
    table = pl.DataFrame({"Fibre": fibres, "E": moduli, "Mu": [200 + 7 * n % 31 for n in range(32)]})
    assert found(validate(table, target="Mu", inputs="Fibre,E"), "likely unit slip").height == slips
