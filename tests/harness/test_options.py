"""Every option of every command changes something, or is refused.

The commands and their options are read from the command line itself. A new command needs a line in COMMAND_LINES, and
a new option one in PROBES.
"""

import hashlib
import re
import shutil
import sys
from contextlib import chdir
from dataclasses import dataclass, field, replace
from functools import cache
from types import SimpleNamespace
from unittest.mock import MagicMock

import cloudpickle
import numpy as np
import polars as pl
import pytest
import typer.main
import vl_convert

import frpbench
from frpbench.cli import app
from frpbench.commands.new.new_problem import DATASETS, MEMBERS
from frpbench.engine import dispatch
from frpbench.registry import discovery
from frpbench.training.job import Outcome

QUICK = "--folds 2 --repeats 1"
FILE = "tests.csv --problem confined-circular"
MEMBER = "D=150 t=1 fco=35 Ef=30 eps_h=0.012"

# One for each way in which a command comes by its input. Each must succeed as it stands.
COMMAND_LINES = [
    "app",
    "list models",
    "show equation",
    f"run known --models ridge {QUICK}",
    f"run {FILE} --models ridge {QUICK}",
    f"run tests.csv --target fcc --models ridge {QUICK}",
    f"score known predictions.csv --models ridge {QUICK}",
    "export known",
    f"export {FILE}",
    "validate known",
    f"validate {FILE}",
    f"reliability known --models ridge,equation {QUICK}",
    f"explain --dataset known --model ridge --only errors {QUICK}",
    f"predict {MEMBER} --dataset known --model ridge {QUICK}",
    f"predict {MEMBER} --dataset {FILE} --model ridge {QUICK}",
    f"predict {MEMBER} --own-tests tests.csv --dataset known --model ridge {QUICK}",
    f"predict {MEMBER} --own-tests tests.csv --problem confined-circular --model ridge {QUICK}",
    f"predict {FILE} --model ridge {QUICK}",
    f"predict tests.csv --dataset known --model ridge {QUICK}",
    "check plugin.py --models learner",
    f"check plugin.py --models learner --dataset {FILE}",
    "report run --out site",
    "leaderboard build --dir new --datasets known --models equation",
    "leaderboard verify --dir board --datasets known --rerun equation",
    "new model fresh",
    "new problem fresh",
    "new dataset mine --problem confined-circular",
]

pytestmark = pytest.mark.slow


@dataclass(frozen=True)
class Probe:
    """A value that is sound in itself, and whatever else gives the option something to do."""

    value: str = ""
    beside: str = ""  # other options
    swap: dict[str, str] = field(default_factory=dict)  # words of the command line -> others
    on_file: str = ""  # the value where the command line names a file of tests, if that is another


TUNED = {"ridge": "ridge-tuned"}
PAPER = "--paper --figure-formats svg"
# By option, or by command and option where it means something else there.
PROBES = {
    "--protocol": Probe("random"),
    "--folds": Probe("3"),
    "--repeats": Probe("2"),
    "--seed": Probe("1"),
    "--test-size": Probe("0.4", swap={"--folds": "--seed"}),
    "--validation-size": Probe("0.2", swap={"--folds": "--seed"}),
    "--split": Probe("part", swap={"--folds": "--seed"}),
    "--own": Probe("1"),
    "--trials": Probe("2", "--trials 1", TUNED),
    "--inner-folds": Probe("2", "--trials 1", TUNED),
    "--set": Probe("ridge.alpha=99"),
    "--jobs": Probe("3"),
    "--timeout": Probe("77"),
    "--no-cache": Probe(),
    "--scheduler": Probe("inproc://stand-in"),
    "--problem": Probe("confined-rectangular"),
    "--target": Probe("Ks", on_file="Peak"),
    "--study": Probe("Lab"),
    "--inputs": Probe("fco,t"),
    "--exclude": Probe("Ef"),
    "--sheet": Probe("Second"),
    "--range": Probe("A1:K30"),
    "--map": Probe("fco=D"),
    "--unit": Probe("fcc=ksi"),
    "--categorical": Probe("D"),
    "--label": Probe("BFRP=GFRP"),
    "--missing": Probe("eps_h=0.02"),
    "--decimal": Probe(","),
    "--encoding": Probe("utf-16"),
    "--where": Probe("fco < 55"),
    "--skip-bad-rows": Probe(swap={"tests.csv": "bad.csv"}),
    "--rank-by": Probe("rmse"),
    "--score-on": Probe("Ks"),
    "--out": Probe("elsewhere"),
    "--replace": Probe(beside="--out run --seed 5", swap={"tests.csv": "known.csv"}),
    "--plugin": Probe("plugin.py", swap={"known": "fresh-tests"}),
    "--format": Probe("md"),
    "--models": Probe("mean"),
    "--model": Probe("mean"),
    "--metrics": Probe("rmse"),
    "--dataset": Probe("other"),
    "--datasets": Probe("other"),
    "--all": Probe(),
    "--name": Probe("mine"),
    "--predictions-sheet": Probe("Second"),
    "--force": Probe(beside="--out predictions.csv"),
    "--against": Probe("other"),
    "--own-tests": Probe("few.csv"),
    "--details": Probe(),
    "--demand": Probe("Peak"),
    "--beta": Probe("4"),
    "--phi": Probe("0.6"),
    "--loads": Probe("csa"),
    "--live-to-dead": Probe("2"),
    "--ignore-validity": Probe(),
    "--vary": Probe("D", "--only curves"),
    "--by": Probe("D", "--only curves"),
    "--at": Probe("D=160", "--only curves"),
    "--shap": Probe(),
    "--publish": Probe(),
    "--local": Probe(swap={"run": "board"}),
    "--band": Probe("10"),
    "--figures": Probe("taylor"),
    "--figure-formats": Probe("svg"),
    "--paper": Probe(),
    "--chosen": Probe("mean", PAPER),
    "--dir": Probe("run"),
    "--rerun": Probe("mean"),
    "--learner": Probe(),
    "--package": Probe(),
    "--port": Probe("0"),
    "--no-browser": Probe(),
    "check --models": Probe("fresh"),
    "export --out": Probe("elsewhere.csv"),
    "explain --only": Probe("curves"),
    "explain --sweep": Probe("alpha=1,2"),
    "validate --only": Probe("statistics"),
    "report --models": Probe("mean", "--figures predicted --figure-formats svg"),
    "report --metrics": Probe("rmse", PAPER),
    "report --sweep": Probe("ridge.alpha=1,2", PAPER),
    "new dataset --plugin": Probe("plugin.py", swap={"confined-circular": "rod"}),
    "new problem --package": Probe(beside="--out checkout"),
    "show --plugin": Probe("plugin.py", swap={"equation": "fresh"}),
}

PLUGIN = """
from pathlib import Path
import frpbench
from sklearn.linear_model import Ridge

@frpbench.hookimpl
def frpbench_problems():
    return [frpbench.Problem("rod", "A rod", frpbench.Column("P", "load", "kN"), [frpbench.Column("A", "area", "mm2")])]

@frpbench.hookimpl
def frpbench_models():
    yield frpbench.Equation("fresh", lambda fco: 2 * fco, "confined-circular")
    yield frpbench.Learner("learner", Ridge, aliases=["learner-alias"])

@frpbench.hookimpl
def frpbench_metrics():
    return [frpbench.Metric("gap", lambda measured, predicted: abs(measured - predicted).mean(), 0)]

@frpbench.hookimpl
def frpbench_datasets():
    card = frpbench.Card("fresh-tests", "confined-circular", file="tests.csv")
    return [frpbench.Dataset(card, Path(__file__).parent)]
"""


def commands_of(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            assert not command.params, "an option of a group of commands is not probed"
            yield from commands_of(command, (*path, name))
        else:
            yield " ".join([*path, name]), command


COMMANDS = dict(commands_of(typer.main.get_command(app)))


def command_in(line):
    return next(name for name in COMMANDS if f"{line} ".startswith(f"{name} "))


def flags_of(name):
    options = [option for option in COMMANDS[name].params if option.param_type_name == "option"]
    return [flag for option in options for flag in (option.opts[0], *option.secondary_opts)]


def with_options(words, given):
    """An option that is there already gets the new value."""
    words = list(words)
    for flag, value in re.findall(r"(--\S+) ?((?:(?! ?--).)*)", given):
        if flag in words:
            words[words.index(flag) + 1] = value
        else:
            words += [flag, value] if value else [flag]
    return tuple(words)


def invented(seed):
    generator, rows = np.random.default_rng(seed), np.arange(40)
    bounds = {"t": (0.5, 0.99), "fco": (25, 60), "Ef": (20, 40), "eps_h": (0.008, 0.016)}
    inputs = {name: generator.uniform(low, high, 40).round(4) for name, (low, high) in bounds.items()}
    fcc = (inputs["fco"] + 30 * inputs["t"]) * generator.lognormal(0, 0.15, 40)
    studies = {"study": [f"Study {row // 4}" for row in rows], "Lab": [f"Lab {row % 8}" for row in rows]}
    labels = {"fibre": np.where(rows % 3, "GFRP", "BFRP"), "part": np.where(rows < 12, "test", "train")}
    frame = pl.DataFrame({**studies, "D": 150.0 + 50 * (rows % 2), **inputs, **labels, "fcc": fcc.round(1)})
    return frame.with_columns(eps_h=pl.when(pl.Series(rows != 1)).then("eps_h"))


@pytest.fixture(scope="module")
def seen():
    """What a command did, besides its output and its files."""
    return []


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, private_cache, seen):
    """A folder of input files, with a small catalogue and stand-ins for the workers, the converter and the server."""
    folder, whole = tmp_path_factory.mktemp("inputs"), discovery.discover()
    equation = frpbench.Equation("equation", lambda fco, t: fco + 30 * t, "confined-circular", validity=["fco < 58"])
    kept = [model for model in whole.models if model.name in ("mean", "ridge", "ridge-tuned")]

    class Installed:
        @frpbench.hookimpl
        def frpbench_problems(self):
            return [whole.problem("confined-circular"), whole.problem("confined-rectangular")]

        @frpbench.hookimpl
        def frpbench_metrics(self):
            return list(whole.metrics.values())

        @frpbench.hookimpl
        def frpbench_models(self):
            return [replace(model, aliases=[f"{model.name}-alias"]) for model in (equation, *kept)]

        @frpbench.hookimpl
        def frpbench_datasets(self):
            for seed, name in enumerate(["known", "other"]):
                card = frpbench.Card(name, "confined-circular", official=True, default=name == "known")
                yield frpbench.Dataset(card, folder, lambda path, seed=seed: invented(seed).drop("Lab"))

    point = MagicMock(load=Installed, dist=SimpleNamespace(name="small", version="1"))
    point.name = "small"

    def work_here(queue, meanwhile):
        for owner, place in queue.waiting:
            made = owner.job(place)()
            owner.outcomes[place] = replace(made, seconds=0.0) if isinstance(made, Outcome) else Outcome()
            seen.append((replace(queue.execution, progress=None), digest(cloudpickle.dumps(owner.job(place)))))

    def draw(spec, **options):
        box = 'width="9" height="9" viewBox="0 0 9 9"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {box} id="{digest(repr(spec).encode())}"/>'

    def serve(workspace, port, open_browser, note):
        seen.append((port, open_browser, len(workspace.catalogue.models)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(discovery, "entry_points", lambda group: [point])
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        patch.setattr(dispatch._Queue, "work_through", work_here)
        patch.setattr(vl_convert, "vegalite_to_svg", draw)
        patch.setattr("frpbench.views.figures.files.DOTS_PER_INCH", 20)
        patch.setattr("frpbench.cli.app_command.find_spec", lambda name: True)
        patch.setitem(sys.modules, "frpbench.app.server", SimpleNamespace(serve=serve))
        patch.setenv("FRPBENCH_HOME", str(tmp_path_factory.mktemp("home")))

        tests = invented(2)
        tests = tests.with_columns(Peak=tests["fcc"].reverse())
        for name, frame in {"tests": tests, "known": tests, "few": tests.tail(3)}.items():
            frame.write_csv(folder / f"{name}.csv")
        tests.with_columns(tests["fco"].cast(pl.String).scatter(2, "x")).write_csv(folder / "bad.csv")
        pl.DataFrame({"specimen": range(1, 41), "prediction": tests["fcc"]}).write_csv(folder / "predictions.csv")
        for part in (MEMBERS, DATASETS):
            (folder / "checkout" / part).mkdir(parents=True)
        (folder / "plugin.py").write_text(PLUGIN)
        frpbench.run("known", models="equation,mean,ridge", folds=2, repeats=1, out=folder / "run")
        frpbench.build_leaderboard(folder / "board", datasets=["known"], models=["equation", "mean"])
        yield folder


def digest(content):
    return hashlib.sha256(content).hexdigest()


def files_in(folder):
    return {(path, digest(path.read_bytes())) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def effect_of(inputs, seen, command, tmp_path):
    """All that a command line does in a fresh folder."""

    def run(words):
        unnamed = {"run", "board", "checkout"}.difference(words[1:])
        here = shutil.copytree(inputs, tmp_path / "here", ignore=lambda folder, names: unnamed)
        given = files_in(here)
        seen.clear()
        with chdir(here):
            done = command(*words)
        assert "Usage:" not in done.stderr, done.stderr
        files = files_in(here) ^ given
        shutil.rmtree(here)
        # Only validate exists to say how a file is read. Elsewhere a note may tell of an option that is then lost.
        said = done.stderr if words[0] == "validate" else done.stderr.partition("Error:")[2]
        return SimpleNamespace(code=done.returncode, said=said, printed=done.stdout, files=files, seen=list(seen))

    return run


def test_every_command_is_tried_and_every_option_has_a_probe():
    assert set(map(command_in, COMMAND_LINES)) == set(COMMANDS)
    used = {f"{name} {flag}" if f"{name} {flag}" in PROBES else flag for name in COMMANDS for flag in flags_of(name)}
    assert used == set(PROBES)


@pytest.mark.parametrize("line", COMMAND_LINES, ids=command_in)
def test_each_option_changes_something_or_is_refused(line, effect_of):
    name, words = command_in(line), tuple(line.split())
    before = cache(effect_of)
    assert before(words).code == 0, (before(words).said, before(words).printed)
    assert effect_of(words) == before(words), "what differs from run to run would pass for a change"
    is_first = line == next(other for other in COMMAND_LINES if command_in(other) == name)
    ignored = []
    for flag in flags_of(name):
        if flag == "--plugin" and not is_first:  # it is loaded, but a file of tests needs nothing of it
            continue
        probe = PROBES.get(f"{name} {flag}") or PROBES[flag]
        start = len(name.split())
        without = with_options([*words[:start], *(probe.swap.get(word, word) for word in words[start:])], probe.beside)
        value = probe.on_file if probe.on_file and "tests.csv" in words else probe.value
        if effect_of(with_options(without, f"{flag} {value}")) == before(without):
            ignored.append(flag)
    assert not ignored, f"{line}: {' '.join(ignored)} changed nothing"


MODEL = re.compile(r"\b(ridge|equation|learner)\b")


@pytest.mark.parametrize("line", [line for line in COMMAND_LINES if MODEL.search(line)], ids=command_in)
def test_an_alias_serves_as_the_models_name(line, effect_of):
    assert effect_of(MODEL.sub(r"\1-alias", line).split()) == effect_of(line.split())
