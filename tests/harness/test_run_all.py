import pytest

import frpbench
from frpbench.errors import InputError, UnavailableError

OPTIONS = ["run", "--all", "--models", "lam-teng-2003,teng-2009,linear", "--repeats", "1", "--jobs", "1"]


@pytest.fixture
def asked(monkeypatch):
    """No download succeeds: one file is invalid, and the others break off."""
    cards = []

    def fetch(card, download=True, progress=None):
        cards.append(card)
        progress(1, 10)
        kind = InputError if card.name == "frp-sheet-bond" else UnavailableError
        raise kind(f"{card.name} is broken")

    monkeypatch.setattr("frpbench.registry.downloads.fetch", fetch)
    return cards


def test_each_dataset_is_fetched_once_in_order_and_none_stops_the_others(asked):
    heard = []
    finished = frpbench.run(
        all_official=True, models="lam-teng-2003", jobs=1, fetching=lambda *told: heard.append(told)
    )
    assert [result_set.specimens.name for result_set in finished.contests] == ["gfrp-cylinders"]
    assert list(finished.unavailable) == [card.name for card in asked]
    assert "frp-sheet-bond" in finished.unavailable
    assert [card.part for card in asked] == sorted(card.part for card in asked)
    assert (heard.count((1, 10)), heard[-1]) == (len(asked), (0, 0))


def test_it_ends_with_each_datasets_best_equation_and_learner(asked, command):
    scores = frpbench.run(models=OPTIONS[3], repeats=1, jobs=1).scores().sort("mape")
    expected = ["gfrp-cylinders"]
    for kind in ("equation", "learner"):
        name, mape = scores.filter(kind=kind).select("model", "mape").row(0)
        expected += [name, f"{mape:.1f}"]
    done = command(*OPTIONS)
    closing = done.stdout.partition("The best on each dataset")[2]
    assert expected in [line.split() for line in closing.splitlines()]
    assert "hindsight" in closing
    mape = dict(frpbench.run(models="linear,best-equation", repeats=1, jobs=1).scores().select("model", "mape").rows())
    assert f"{mape['linear'] / mape['best-equation']:.3f}" in closing.partition("Overall score")[2]
    assert "hindsight" not in command(*OPTIONS, "--format", "csv").stdout
