"""Pickling between the main process and a worker. Installed code is named, and the user's code goes by value."""

import base64
import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, NoReturn
from weakref import WeakValueDictionary

import cloudpickle

from frpbench.engine.origins import file_of, is_user_code, top_of
from frpbench.errors import ModelError

MEMOISED = type(cache(len))
LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}
SET_BY_IMPORT = {"__builtins__", "__cached__", "__loader__", "__path__", "__spec__", "__warningregistry__"}

_sent_classes: WeakValueDictionary[int, type] = WeakValueDictionary()


def serialize(value: Any, user_modules: frozenset[str], also: Iterable[str] = ()) -> bytes:
    """`also` names modules to send whole, although the value does not refer to them."""
    stream = io.BytesIO()
    pickler = _Pickler(stream, user_modules)
    with pickler.registrations:
        pickler.dump((value, [sys.modules[name] for name in also]))
        _sent_classes.update(pickler.classes)
        pickler.dump(dict(pickler.classes))
    return stream.getvalue()


def deserialize(payload: bytes) -> tuple[Any, dict[int, type]]:
    """In a worker: the value, and the classes that came by value. Modules that came whole enter `sys.modules`."""
    unpickler = pickle.Unpickler(io.BytesIO(payload))
    value, _ = unpickler.load()
    return value, unpickler.load()


def modules_in(value: Any) -> dict[str, str | None]:
    """The modules whose code a value holds, with their files."""
    pickler = _Pickler(SimpleNamespace(write=len), frozenset())
    with suppress(Exception):  # it is reported when the value is sent
        pickler.dump(value)
    return {name: file for name, file in pickler.modules.items() if top_of(name) != cloudpickle.__name__}


def value_digest(value: Any) -> str | None:
    """Of all that a worker would be sent. None if the value cannot be pickled, or refers to itself."""
    digest = hashlib.sha256()
    try:
        _Hasher(SimpleNamespace(write=digest.update)).dump(value)
    except Exception:
        return None
    return digest.hexdigest()


class _Hasher(cloudpickle.Pickler):
    """Gives equal bytes for equal values, in any process."""

    def __init__(self, stream: Any) -> None:
        super().__init__(stream)
        self.fast = True  # no memo, which would tell shared objects from equal ones

    def persistent_id(self, value: Any) -> Any:
        if type(value) in (set, frozenset):
            return sorted(value, key=repr)
        return None

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        # A lambda's recipe refers back to the lambda, which needs the memo. Its arguments and state say all.
        return reduced if reduced is NotImplemented else (tuple, (reduced[1:3],))


class _Pickler(cloudpickle.Pickler):
    def __init__(self, stream: Any, user_modules: frozenset[str]) -> None:
        super().__init__(stream)
        self.user_modules = user_modules
        self.modules: dict[str, str | None] = {}
        self.classes: dict[int, type] = {}
        self.registrations = ExitStack()
        self._copies: dict[str, _Call] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return self._reduce_module(value)
        if isinstance(value, FunctionType):
            self._note(value.__globals__.get("__name__"), value.__globals__.get("__file__"))
            self._note(value.__module__)  # another, if a decorator made the function
            return super().reducer_override(value)
        if isinstance(value, type):
            if self._note(value.__module__) or "<locals>" in value.__qualname__:
                self.classes[id(value)] = value
            return super().reducer_override(value)
        return self._reduce_object(value)

    def _note(self, module: str | None, file: str | None = None) -> bool:
        """Record where code comes from, and say whether it is the user's."""
        module = module or "__main__"
        file = file or self.modules.get(module) or file_of(module)
        self.modules[module] = file
        if module in self.user_modules and module not in self._copies:
            self._send_by_value(module, sys.modules[module])
        return is_user_code(module, file)

    def _send_by_value(self, name: str, module: ModuleType) -> None:
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.registrations.callback(cloudpickle.unregister_pickle_by_value, module)
        members = vars(module)
        folders = list(members["__path__"]) if "__path__" in members else None
        self._copies[name] = _Call(_empty_module, (name, members.get("__file__"), folders))
        # cloudpickle would give the module and its functions separate globals.
        self.globals_ref[id(members)] = _Call(vars, (self._copies[name],))

    def _reduce_module(self, module: ModuleType) -> Any:
        name = module.__name__
        self._note(name, vars(module).get("__file__"))
        if name not in self._copies or sys.modules[name] is not module:
            return NotImplemented
        members = {member: value for member, value in vars(module).items() if member not in SET_BY_IMPORT}
        return _imported, (self._copies[name],), members

    def _reduce_object(self, value: Any) -> Any:
        if type(value) in LOCKS:  # an import would make a new one too
            return LOCKS[type(value)], ()
        reduce = self.dispatch_table.get(type(value))
        try:
            reduced = reduce(value) if reduce else value.__reduce_ex__(self.proto)
        except Exception:
            return self._reduce_unpicklable(value)
        # Text is the name under which a worker should import the object.
        if not isinstance(reduced, str) or not self._note(getattr(value, "__module__", None) or "builtins"):
            return reduced
        if isinstance(value, MEMOISED):
            return _memoised, (value.__wrapped__, value.cache_parameters())
        return self._reduce_unpicklable(value) if value.__module__ in self._copies else reduced

    def _reduce_unpicklable(self, value: Any) -> Any:
        """A library's decorator may use such a global of its own, which the worker has too."""
        for module, file in self.modules.items():
            if module in sys.modules and not is_user_code(module, file):
                for name, member in vars(sys.modules[module]).items():
                    if member is value:
                        return getattr, (sys.modules[module], name)
        return NotSentToWorker, (type(value).__name__,)


@dataclass(eq=False)
class _Call:
    """Unpickles as the result of a call."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> Any:
        return self.function, self.arguments


def _empty_module(name: str, file: str | None, folders: list[str] | None) -> ModuleType:
    spec = (file and spec_from_file_location(name, file)) or ModuleSpec(name, None)
    spec.submodule_search_locations = folders
    return module_from_spec(spec)


def _imported(module: ModuleType) -> ModuleType:
    sys.modules[module.__name__] = module
    return module


def _memoised(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(function)


class NotSentToWorker:
    """Takes the place of an object that cannot be pickled, so that only a model that uses it fails."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ModelError(f"it uses a {self._kind} object, which cannot be sent to a worker: create it inside the model")

    __getattr__ = __bool__ = __call__ = __enter__ = __exit__ = __getitem__ = __iter__ = __next__ = _refuse


def serialize_fit(parts: Any, classes: Mapping[int, type]) -> str:
    """In a worker: as text for the cache, or "" if it cannot be pickled.

    The classes that came by value are only numbered: cloudpickle would overwrite the originals with their copies.
    """
    numbers = {id(kind): number for number, kind in classes.items()}

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            return numbers.get(id(value))

    stream = io.BytesIO()
    with suppress(Exception):
        Pickler(stream).dump(parts)
        return base64.b64encode(stream.getvalue()).decode()
    return ""


def deserialize_fit(text: str) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> type:
            return _sent_classes[number]

    return Unpickler(io.BytesIO(base64.b64decode(text))).load()
