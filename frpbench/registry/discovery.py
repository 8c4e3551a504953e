"""Loading plugins, so that a broken one takes nothing else down."""

import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from frpbench.core.equations import Equations
from frpbench.core.model import Equation, Model
from frpbench.core.plugin_output import prints_to_stderr
from frpbench.core.problem import Problem
from frpbench.errors import InputError, explain_error, notify, unknown
from frpbench.output.terminal import printable
from frpbench.registry.catalogue import Catalogue, NamingError, Plugin
from frpbench.registry.contents import OFFERS, Contents, contents_of, file_of
from frpbench.registry.hooks import GROUP


def discover(plugins: Iterable[Any] = ()) -> Catalogue:
    """The installed plugins, then `plugins`: files, objects with hooks, or bare problems, datasets, models, metrics."""
    catalogue = Catalogue()
    for point in sorted(entry_points(group=GROUP), key=_precedence):
        package, version = (point.dist.name, point.dist.version) if point.dist else (point.value, "")
        _add(catalogue, Plugin(point.name, package, version), partial(contents_of, point.load))
    with_hooks = []
    for given in plugins:
        plugin = add_given(catalogue, given)
        if isinstance(given, OFFERS) and plugin.fault:
            raise InputError(f"Cannot add this {type(given).__name__}: {plugin.fault}.")
        if not isinstance(given, OFFERS) and not plugin.version:
            with_hooks.append(plugin)
    # Left in, a model with a mistyped problem would just be missing from the table.
    for plugin in with_hooks:
        for model in catalogue.offers(plugin):
            if isinstance(model, Model) and model.problem not in (None, *catalogue.problems):
                fault = unknown("problem", str(model.problem), catalogue.problems)
                catalogue.withdraw(plugin, f"{model.name}: {fault}")
    return catalogue


def _precedence(point: EntryPoint) -> str:
    """Ours come first, so that a clash of names is laid at the newcomer's door. The rest have one order everywhere."""
    package = point.dist.name if point.dist else point.value
    return "" if package == GROUP else package


def add_given(catalogue: Catalogue, given: Any) -> Plugin:
    """Add a file or an object, unless it is the very code of a plugin that is there already."""
    load = partial(import_file, Path(given)) if isinstance(given, str | Path) else lambda: given
    if isinstance(given, str | Path):
        if not Path(given).is_file():
            raise InputError(f"There is no plugin file {given}.")
        plugin = Plugin(Path(given).stem, str(given), file=Path(given).resolve())
    elif isinstance(given, OFFERS):
        plugin = Plugin(str(given.name), "Python")  # type: ignore[attr-defined]
    elif isinstance(given, Equations):
        plugin = Plugin(given.problem, "Python")
    else:
        plugin = Plugin(getattr(given, "__name__", type(given).__name__), "Python", file=file_of(given))
    for known in catalogue.plugins:
        if plugin.file and known.file in (plugin.file, plugin.file.parent):
            return known
    return _add(catalogue, plugin, partial(contents_of, load))


def import_file(path: Path) -> ModuleType:
    """Run a plugin file. Workers cannot import it, so cloudpickle sends them its code."""
    module = ModuleType(f"frpbench_file_{path.stem}")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module  # dataclasses look their module up while it runs
    try:
        with _neighbours_importable(path.resolve().parent):
            # Compiled afresh: a bytecode cache misses an edit of equal length made within a second.
            exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]
    return module


@contextmanager
def _neighbours_importable(folder: Path) -> Iterator[None]:
    """While a file loads it may import the modules beside it. They are then forgotten, and travel as it does."""
    if any(Path(entry).resolve() == folder for entry in sys.path):
        yield
        return
    before = set(sys.modules)
    bytecode = sys.dont_write_bytecode
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = bytecode
        sys.path.remove(str(folder))
        sys.path_importer_cache.pop(str(folder), None)
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            origin = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if origin and (Path(origin) == top.with_suffix(".py") or Path(origin).is_relative_to(top)):
                del sys.modules[name]


def _add(catalogue: Catalogue, plugin: Plugin, read: Callable[[], Contents]) -> Plugin:
    try:
        with prints_to_stderr():
            contents = read()
        plugin = replace(plugin, file=contents.file)
        catalogue.add(plugin, [_with_candidates(offer, contents.offers) for offer in contents.offers])
    except KeyboardInterrupt:  # the only way out of a plugin that hangs
        print(printable(f"Stopped while loading the plugin {plugin.name} ({plugin.origin})."), file=sys.stderr)
        raise
    except BaseException as error:  # sys.exit() too
        fault = explain_error(error) + _place(error, plugin)
        plugin = replace(plugin, fault=fault, misnamed=isinstance(error, NamingError))
        catalogue.plugins.append(plugin)
        return plugin
    for name, load in contents.parts.items():
        _add(catalogue, replace(plugin, name=name, file=None, part_of=plugin.name), partial(contents_of, load))
    return plugin


def _with_candidates(offer: Any, beside: Iterable[Any]) -> Any:
    """Trained networks and baselines are no equations to choose, and a calibrated one needs a fit of its own."""
    if not isinstance(offer, Problem) or offer.candidates:
        return offer
    own = [model for model in beside if isinstance(model, Equation) and model.problem == offer.name]
    fixed = [model for model in own if not model.trained_on and not model.free and model.family != "baseline"]
    return replace(offer, candidates=fixed or offer.priors) if fixed or offer.priors else offer


def _place(error: BaseException, plugin: Plugin) -> str:
    """Where in a plugin's code it went wrong. A syntax error says so itself."""
    if isinstance(error, SyntaxError):
        return ""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file == plugin.file:
            return f" (line {frame.lineno})"
        if not plugin.file and frame.name.startswith(("<module>", f"{GROUP}_")):
            return f" ({file.name}, line {frame.lineno})"
    return ""


def catalogue_with(plugins: Iterable[Any] | Catalogue, models: Iterable[str | Model] = ()) -> Catalogue:
    """The installed plugins, the given ones, and any models that were passed as objects."""
    if isinstance(plugins, Catalogue):
        return plugins
    given = [plugins] if isinstance(plugins, str | Path) else list(plugins)
    known = {id(plugin) for plugin in given}
    objects = [model for model in models if not isinstance(model, str) and id(model) not in known]
    catalogue = discover([*given, *objects])
    for plugin in catalogue.plugins:
        if plugin.fault and not plugin.version:
            raise InputError(f"The plugin {plugin.origin} did not load: {plugin.fault}")
    notify(catalogue.load_warnings())
    return catalogue
