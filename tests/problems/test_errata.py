"""Errata beside a card, and the earlier versions that they leave."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import frpbench
from frpbench import Card, Dataset, InputError
from frpbench.core.specimen_numbers import count_numbers, number_ranges, ranges_text

CARD = """\
format = 3
name = "base"
version = "3"
problem = "confined-circular"
file = "tests.csv"
skip = "2, 5"
[studies]
a = "1-3"
b = "4-8"
"""
HEADER = "specimen,column,value,reason,version\n"
ERRATA = """\
1,fco,41.5,A second table has it.,2
3,(row),drop,"The same test as No. 1, again.",2
5,(row),restore,It is no repeat.,3
"7, 8",study,c,Another laboratory.
"""
# Of the first versions, as releases 0.1.0 and 0.2.0 stored them in their results.
FIRST_DIGESTS = {
    "frp-rc-beam-shear": "e6628660aa711e49",
    "frp-rc-beam-stirrups": "0b910bb1b811354e",
    "frp-sheet-bond": "3cafc0a028bba2fc",
    "frp-slab-punching": "359c4c9a3553dc54",
    "frp-slab-punching-interior": "5d14f6c59746f093",
    "frp-strengthened-beam-shear": "b15d56fc36795399",
}


@pytest.fixture
def folder(tmp_path):
    base = tmp_path / "base"
    base.mkdir()
    (base / "card.toml").write_text(CARD)
    (base / "rows.py").write_text("import polars as pl\ndef read(path):\n    return pl.read_csv(path)\n")
    rows = "".join(f"150,1,{30 + number},20,0.015,GFRP,{50 + number}\n" for number in range(1, 9))
    (base / "tests.csv").write_text(f"D,t,fco,Ef,eps_h,fibre,fcc\n{rows}")
    (base / "errata.csv").write_text(HEADER + ERRATA)
    return base


def kept(folder):
    return frpbench.load(Dataset.with_code(folder)).frame.select("specimen", "group", "fco").rows()


def beside(folder, name, card):
    other = folder.with_name(name)
    other.mkdir()
    (other / "card.toml").write_text(f'format = 3\nname = "{name}"\n{card}')
    return other


def test_errata_change_drop_restore_and_regroup_tests(folder):
    assert kept(folder) == [(1, "a", 41.5), (4, "b", 34), (5, "b", 35), (6, "b", 36), (7, "c", 37), (8, "c", 38)]
    shown = frpbench.show("base", plugins=[Dataset.with_code(folder)])
    assert "No. 1: fco is 41.5. A second table has it." in shown
    assert "No. 3: left out." in shown


def test_each_earlier_version_has_the_errata_of_its_time(folder):
    first = beside(folder, "first", 'earlier_version_of = "base"\nversion = "1"')
    second = beside(folder, "second", 'earlier_version_of = "base"\nversion = "2"')
    assert kept(first) == [(1, "a", 31), (3, "a", 33), (4, "b", 34), (6, "b", 36), (7, "b", 37), (8, "b", 38)]
    assert kept(second) == [(1, "a", 41.5), (4, "b", 34), (6, "b", 36), (7, "b", 37), (8, "b", 38)]


def test_a_variant_starts_from_the_corrected_rows(folder):
    variant = beside(folder, "variant", 'variant_of = "base"\nskip = "4-7"')
    (variant / "rows.py").write_text("def change(rows):\n    return rows.with_columns(rows['fco'] + 1)\n")
    assert kept(variant) == [(1, "a", 42.5), (8, "c", 39)]


def test_errata_apply_to_rows_that_a_function_reads(folder):
    (folder / "card.toml").write_text(CARD.partition("skip")[0])
    (folder / "errata.csv").write_text(HEADER + "1,fco,44,Seen.\n3,(row),drop,Seen.")
    tests = frpbench.load(Dataset.from_folder(folder, rows=pl.read_csv))
    assert tests.frame["fco"].to_list() == [44, 32, 34, 35, 36, 37, 38]


def test_errata_as_a_spreadsheet_saves_them_are_read(folder):
    expected = kept(folder)
    (folder / "errata.csv").write_text(f"{HEADER.title()},,,,\n{ERRATA}\n", encoding="utf-8-sig", newline="\r\n")
    assert kept(folder) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "9,fco,40,Seen.", "names specimen 9"),
        (HEADER + "2,fco,40,It is skipped.", "names specimen 2"),
        (HEADER + "1,fcoo,40,Seen.", "Did you mean fco"),
        (HEADER + "1,fco,40 MPa,Seen.", "a plain number"),
        (HEADER + "1,fco,-4,Seen.", "specimen 1, fco = -4"),
        (HEADER + "1,fco,40", "line 2: it gives no reason"),
        (HEADER + "1,fco,40,Seen, and, again,2", "too many cells"),
        (HEADER + "1,fco,40,5,Seen.", "version must be a whole number"),
        (HEADER + "1,(row),delete,Seen.", "must be drop or restore"),
        (HEADER.replace(",", ";") + "1;fco;40;Seen.", "separated by commas"),
    ],
)
def test_a_fault_in_the_errata_is_named(folder, text, cause):
    (folder / "errata.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        kept(folder)


def test_a_saved_run_keeps_the_errata(folder, tmp_path, installed):
    shutil.copy(installed.dataset("gfrp-cylinders").path(), folder / "tests.csv")
    (folder / "card.toml").write_text(CARD.partition("skip")[0])
    (folder / "errata.csv").write_text(f"{HEADER}3,(row),drop,Seen.,2")
    run = frpbench.run(Dataset.with_code(folder), models="unconfined", out=tmp_path / "out")
    opened = frpbench.load_results(tmp_path / "out").contests[0].specimens
    assert (len(opened), opened.card.errata) == (113, run.contests[0].specimens.card.errata)
    assert opened.card.errata[0].reason == "Seen."


@given(st.sets(st.integers(0, 60)))
def test_lists_of_specimens_are_written_read_and_counted(numbers):
    text = ranges_text(numbers)
    assert {number for first, last in number_ranges(text) for number in range(first, last + 1)} == numbers
    assert count_numbers(f"{text}, 5-20") == len(numbers | set(range(5, 21)))


@pytest.mark.parametrize("name", FIRST_DIGESTS)
def test_the_published_rows_stay_as_they_were(dataset, name):
    assert dataset(f"{name}-as-published").digest.startswith(FIRST_DIGESTS[name])


def test_official_errata_state_their_version(installed):
    for card in (dataset.card for dataset in installed.datasets.values()):
        assert all(erratum.is_in(card.version) and not erratum.is_in("1") for erratum in card.errata), card.name


def test_the_corrected_beams(dataset):
    beams = dataset("frp-rc-beam-shear")
    values = {row["specimen"]: row for row in beams.frame.to_dicts()}
    assert (values[60]["V"], values[569]["d"], values[517]["Ef"], values[494]["V"]) == (108.1, 272, 146.2, 61)
    assert values[515]["group"] == values[552]["group"] == values[237]["group"]
    assert "202 tests, by a second source" in frpbench.show("frp-rc-beam-shear")


def test_both_leaders_on_punching_are_named(dataset):
    slabs, interior = dataset("frp-slab-punching"), dataset("frp-slab-punching-interior")
    assert slabs.ids[~slabs.doubtful].tolist() == interior.ids.tolist()
    models = "ec2-2023-punching,el-gamal-2005"
    apart = frpbench.run(interior, models=models).scores().row(0, named=True)
    printed = " ".join(str(frpbench.run(slabs, models=models, rank_by="mape")).split())
    assert "1 ec2-2023-punching" in printed
    assert f"35 doubtful tests that the card names, el-gamal-2005 leads, with a MAPE of {apart['mape']:.1f}%" in printed


def test_a_card_of_format_3_still_opens():
    cards = Path(__file__).parent / "format-3-cards"
    card = Card.from_file(cards / "frp-slab-punching" / "card.toml")
    earlier = Card.from_file(cards / "frp-slab-punching-as-published" / "card.toml")
    assert (card.version, count_numbers(card.doubtful), card.errata[0].specimen) == ("2", 35, "134")
    assert (earlier.version, earlier.tests, earlier.errata, earlier.official) == ("1", 229, (), False)


def test_predict_gives_a_cards_warning_beside_the_characteristic_value(dataset, command):
    dataset("frp-rc-beam-stirrups")
    member = "b=200 d=260 a_d=3 fc=35 rho=1.5% Ef=50 rho_v=0.4% Ev=45 ffv=700"
    done = command("predict", *member.split(), "--model", "nehdi-2007")
    assert "the characteristic value is too high for these beams" in " ".join(done.stdout.split())
