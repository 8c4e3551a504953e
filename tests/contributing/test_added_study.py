"""One study joins an official dataset, as CONTRIBUTING.md shows. The work is done in a copy of the datasets."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import frpbench
import frpbench_datasets

NAME = "gfrp-cylinders"
GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")
SECTION = GUIDE.partition("## One study\n")[2].partition("\n## ")[0]
ADDED = Path(re.search(r"^`(.+added\.csv)`:$", SECTION, re.MULTILINE)[1])
ROWS, VALIDATE, CHECK = re.findall(r"^```\w+\n(.*?)^```$", SECTION, re.MULTILINE | re.DOTALL)
HEADER = ROWS.splitlines()[0]


@pytest.fixture(autouse=True)
def checkout(write, monkeypatch, tmp_path):
    copy = tmp_path / ADDED.parents[1]
    for folder in Path(frpbench_datasets.__file__).parent.glob(f"{NAME}*"):
        shutil.copytree(folder, copy / folder.name)
    monkeypatch.setattr(frpbench_datasets, "__file__", str(copy / "__init__.py"))


@pytest.fixture
def follow(command):
    return lambda line: command(*shlex.split(line)[1:])


def raise_card(**values):
    card = ADDED.with_name("card.toml")
    text = card.read_text(encoding="utf-8")
    for key, value in {"version": '"2"', "tests": 116, "groups": 21, **values}.items():
        text = re.sub(rf"^{key} = .*$", f"{key} = {value}", text, flags=re.MULTILINE)
    card.write_text(text, encoding="utf-8")


def test_a_study_joins_the_dataset_and_its_variants_and_earlier_results_still_open(follow):
    before = frpbench.run(NAME, f"{NAME}-no-strain", models="lam-teng-2003", repeats=1, out="board")
    for table in Path("board").glob("*/dataset.json"):  # a leaderboard holds no tests
        table.unlink()
    ADDED.write_text(ROWS)
    assert "None of them is among the 114 tests" in follow(VALIDATE).stdout
    assert "Raise the card's `version`" in " ".join(follow(CHECK).stdout.split())
    raise_card()
    assert follow(CHECK).returncode == 0

    tests = frpbench.load(NAME)
    added = tests.frame.filter(tests.is_added).select("specimen", "group", "t", "fcc").rows()
    assert added == [(115, "Your name 2027", 1.1, 55.5), (116, "Your name 2027", 2.2, 77.7)]
    assert "Added in version 2: Your name 2027, from Your paper, with its DOI." in tests.card.source
    assert frpbench.load(f"{NAME}-no-strain").columns["eps_h"].tolist() == [0.015] * 116
    opened = frpbench.load_results("board")
    assert sorted(opened.scores()["mape"]) == sorted(before.scores()["mape"])
    assert {result_set.specimens.card.version for result_set in opened.contests} == {"1"}
    assert frpbench.run(NAME, models="unconfined", repeats=1, out="new").scores()["n"].item() == 116
    assert frpbench.load_results("new").contests[0].specimens.card.added == tests.card.added


def test_an_equations_stated_score_is_still_that_of_the_source_file():
    ADDED.write_text(ROWS)
    raise_card()
    assert frpbench.check("confinement", models="lam-teng-2003", jobs=1)


@pytest.mark.parametrize("under_its_own_study", [False, True])
def test_a_repeated_test_is_caught_twice(under_its_own_study, follow, cylinders):
    study, *cells = cylinders.frame.select("group", *HEADER.split(",")[3:]).row(49)
    study = study if under_its_own_study else "Your name 2027"
    ADDED.write_text(f"{ROWS}{study},A thesis,2,{','.join(map(str, cells))}\n")
    assert "1 of them are also in gfrp-cylinders" in follow(VALIDATE).stdout
    raise_card(tests=117)
    done = follow(CHECK)
    assert done.returncode == 1 and "specimen 117 repeats specimen 50" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("eps_h", "eps_hh", "Did you mean eps_h"),
        ("55.5", "55.5 MPa", "Write a plain number"),
        ("0.016", "1.6", "specimen 115, eps_h = 1.6: must be"),
        ('"Your paper, with its DOI"', "", "line 2: each test needs its study, and a source"),
        (",2,150,1.1", ",3,150,1.1", "new tests go at the end"),
    ],
)
def test_a_mistake_in_the_file_is_named(old, new, message):
    ADDED.write_text(ROWS.replace(old, new))
    raise_card()
    with pytest.raises(frpbench.InputError, match=message):
        frpbench.load(frpbench.Dataset.with_code(ADDED.parent))


def test_errata_correct_added_tests_from_their_own_version_on():
    ADDED.write_text(f"{ROWS}Another 2028,A thesis,4,150,3.3,40,27,0.014,GFRP,99\n")
    ADDED.with_name("errata.csv").write_text("specimen,column,value,reason,version\n115,fcc,56,A misprint.,4\n")
    raise_card(version='"4"')
    dataset = frpbench.Dataset.with_code(ADDED.parent)
    loads = [frpbench.load(own).target[114:].tolist() for own in (dataset, *dataset.earlier_versions())]
    assert loads == [[56, 77.7, 99], [55.5, 77.7], []]
