"""What decides whether a model is cached, and under which key."""

import importlib
import sys
from dataclasses import replace

import pytest

import frpbench
from frpbench.engine import origins
from frpbench.engine.fingerprint import fingerprint

RULE = """
import frpbench
K = 3.3
def scaled(k):
    return lambda fco: k * fco
def late(fco):
    import xgboost
model = frpbench.Equation("mine", lambda fco: K * fco, "confined-circular")
"""
FILES = {
    "mine/__init__.py": "",
    "mine/deep/rule.py": RULE,
    "mine/other.py": "x = 1\n",
    "mine/weights.json": "[1,\n2]\n",
    "mine/README.md": "Mine",
    "mine/__pycache__/old.txt": "1",
    "stranger.py": "x = 1\n",
    "mine-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: mine\nVersion: 1\n",
    "mine-1.dist-info/entry_points.txt": "[frpbench]\nmine = mine.deep.rule\n",
}


def forget():
    for name in [name for name in sys.modules if name.partition(".")[0] == "mine"]:
        del sys.modules[name]
    for remembered in (origins.plugin_packages, origins.package_digest, origins._distribution):
        remembered.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts the files in a new folder on the path, and imports the plugin."""

    def install_in(folder, files):
        for name, text in files.items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_bytes(text.encode())
        monkeypatch.syspath_prepend(tmp_path / folder)
        forget()
        return importlib.import_module("mine.deep.rule")

    yield install_in
    forget()


@pytest.mark.parametrize(
    ("name", "old", "new", "matters"),
    [
        ("mine/deep/rule.py", "3.3", "3.4", True),
        ("mine/other.py", "1", "2", True),
        ("mine/weights.json", "2", "3", True),
        ("mine/deep/rule.py", "\n", "\r\n", False),
        ("mine/weights.json", "\n", "\r\n", False),
        ("mine/README.md", "Mine", "Ours", False),
        ("mine/__pycache__/old.txt", "1", "2", False),
        ("stranger.py", "1", "2", False),
    ],
)
def test_a_packages_digest_follows_its_code_and_data_and_not_its_folder(install, name, old, new, matters):
    before = fingerprint(install("a", FILES).model).packages["mine"]
    edited = {**FILES, name: FILES[name].replace(old, new)}
    after = fingerprint(install("b/site-packages", edited).model).packages["mine"]
    assert (before != after) == matters


def test_the_key_follows_every_value_that_a_worker_is_sent(install):
    rule = install("site-packages", FILES)
    models = [rule.model, replace(rule.model, params={"k": 2})]
    models += [replace(rule.model, formula=rule.scaled(k)) for k in (2, 3)]
    keys = [fingerprint(model).key for model in models]
    assert fingerprint(replace(rule.model, formula=rule.scaled(3))).key == keys[-1]
    rule.K = 4
    keys.append(fingerprint(rule.model).key)
    assert all(keys) and len(set(keys)) == 5


def test_a_library_that_is_imported_only_to_fit_is_recorded(install):
    versions = fingerprint(install("site-packages", FILES).model).versions
    assert any(name.startswith("xgboost") for name in versions)


def test_a_model_that_uses_any_of_the_users_code_has_no_key(install, tmp_path, monkeypatch):
    model = install("site-packages", FILES).model
    assert fingerprint(replace(model, scope=frpbench.Range("any", lambda fco: fco > 0))).key is None

    (tmp_path / "own_constants.py").write_text("K = 2")
    monkeypatch.syspath_prepend(tmp_path)
    importing = {**FILES, "mine/deep/rule.py": RULE.replace("xgboost", "own_constants")}
    assert fingerprint(install("other/site-packages", importing).model).key is None


def test_an_editable_install_has_no_key(install):
    install("site-packages", FILES)
    code = {name: text for name, text in FILES.items() if "dist-info" not in name}
    assert fingerprint(install("checkout", code).model).key is None
