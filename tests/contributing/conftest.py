import sys
import textwrap
import tomllib
from importlib.metadata import entry_points

import pytest

from frpbench.engine import origins as origins
from frpbench.registry import discovery as discovery


@pytest.fixture(autouse=True)
def only_built_in_plugins(monkeypatch, tmp_path):
    """Whoever has followed the guide has packages installed whose names these tests use."""

    def built_in_or_this_tests(group):
        points = entry_points(group=group)
        return [p for p in points if p.dist.name == "frpbench" or tmp_path in p.dist.locate_file("").parents]

    monkeypatch.setattr(discovery, "entry_points", built_in_or_this_tests)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting a second worker costs more than it saves here


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file below the test's own folder, which is also the working directory."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write_file


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Does offline, for one test, what an editable install does: metadata, and the folder on the path."""

    def install_package(folder):
        folder = folder.resolve()
        project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        name, version = project["name"], project["version"]
        record = tmp_path / "site" / name / f"{name.replace('-', '_')}-{version}.dist-info"
        record.mkdir(parents=True, exist_ok=True)
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        points = "".join(f"{key} = {module}\n" for key, module in project["entry-points"]["frpbench"].items())
        (record / "entry_points.txt").write_text(f"[frpbench]\n{points}")
        monkeypatch.syspath_prepend(record.parent)
        monkeypatch.syspath_prepend(folder)
        origins.plugin_packages.cache_clear()

    yield install_package
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path.resolve())):
            del sys.modules[name]
    origins.plugin_packages.cache_clear()


@pytest.fixture
def package(write, install):
    """Installs a package of one module, given its source."""

    def make(name, source):
        write(f"{name}-package/{name}_hooks.py", source)
        manifest = write(
            f"{name}-package/pyproject.toml",
            f"""
            [project]
            name = "{name}-dist"
            version = "1.2"
            entry-points.frpbench.{name} = "{name}_hooks"
            """,
        )
        install(manifest.parent)

    return make
