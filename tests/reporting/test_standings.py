from dataclasses import replace

import pytest

import frpbench
from frpbench.commands.leaderboard.pages import leaderboard_pages
from frpbench.views.figures.view import PublicData
from frpbench.views.text.rankings import dataset_table


def printed(table, *columns):
    return list(zip(*map(table.texts, columns), strict=True))


@pytest.fixture
def named(specimens):
    return lambda name, **more: replace(specimens, card=replace(specimens.card, name=name, **more))


def test_the_table_sets_the_random_split_beside_the_grouped(result_set_of):
    result_sets = [result_set_of({"a": 1.1, "b": 1.3}), result_set_of({"a": 1.05, "b": 1.02}, "random")]
    rows = printed(dataset_table(result_sets), "Rank", "Model", "MAPE", "Random-split MAPE (%)", "Tied with leader")
    assert rows == [("1", "a", "10.00", "5.00", "leader"), ("2", "b", "30.00", "2.00", "no")]
    assert dataset_table(result_sets, "random").texts("Grouped-split MAPE (%)") == ["30.00", "10.00"]


def test_a_ranking_says_what_a_model_was_set_to(result_set_of):
    table = dataset_table([result_set_of({"a": (1.1, {"settings": {"k": 2}, "estimated": ["ffu"]}), "b": 1.3})])
    assert table.texts("Note") == ["estimated ffu; set to k=2", ""]


def test_the_leaderboard_and_the_site_say_which_datasets_are_exams(result_set_of, named, tmp_path):
    entries = {"a": 1.1, "best-equation": 1.2}
    result_sets = [result_set_of(entries, tests=named(f"for-{part}", part=part)) for part in ("development", "exam")]
    pages = leaderboard_pages(result_sets)
    site = frpbench.report(frpbench.Run(result_sets), tmp_path).parent
    for front in (pages["README.md"], (site / "index.html").read_text()):
        assert "Development datasets: for-development." in front and "Exam datasets: for-exam." in front
    for part, other in (("exam", "development"), ("development", "exam")):
        for page in (pages[f"for-{part}/README.md"], (site / f"pages/for-{part}/scores.html").read_text()):
            assert f"{part.capitalize()} dataset:" in page and f"{other.capitalize()} dataset:" not in page


def test_four_cylinders_hold_over_half_the_variance(cylinders):
    assert "with 4 of the 114 tests it holds 57% of the variance of fcc" in PublicData(cylinders).heaviest_study()
