"""A job on its way to a worker, and what the worker does with it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Self

from frpbench.engine.fingerprint import Fingerprint
from frpbench.engine.origins import is_user_code
from frpbench.engine.serialization import deserialize, serialize, serialize_fit
from frpbench.errors import explain_error
from frpbench.training.fit import Fitted
from frpbench.training.job import Outcome


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    missing: frozenset[str] = frozenset()  # the user's modules that the job imported, and must be sent with
    refusal: str = ""  # what the worker has in another version
    blameless: bool = False  # the pool broke while the task was waiting


@dataclass(frozen=True)
class Task:
    payload: bytes
    expected: Fingerprint
    user_modules: frozenset[str]  # those of the main process, whose values may differ from their files'
    sent_whole: frozenset[str]

    @classmethod
    def of(
        cls, job: Callable[[], Outcome | Fitted], expected: Fingerprint, user_modules: frozenset[str], also: set[str]
    ) -> Self:
        return cls(serialize(job, user_modules, sorted(also)), expected, user_modules, frozenset(also))

    def run(self) -> Reply:
        """In a worker. Whatever the model raises becomes the outcome's error."""
        if refusal := self.expected.mismatch():
            return Reply(Outcome(), refusal=refusal)
        with _user_imports(self.user_modules) as imports:
            try:
                outcome = self._outcome()
            except BaseException as error:  # sys.exit() in a model too
                outcome = Outcome(error=explain_error(error))
        return Reply(outcome, frozenset(imports.missing - self.sent_whole))

    def _outcome(self) -> Outcome:
        job, classes = deserialize(self.payload)
        made = job()
        if isinstance(made, Outcome):
            return made
        return Outcome(fitted=serialize_fit((dict(made.params), made.history, made.estimator, made.view), classes))


class _SourceLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Compiled afresh: a bytecode cache misses an edit of equal length made within a second."""
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


@dataclass(eq=False)
class _UserImports:
    """An import finder, for a model that imports one of the user's modules inside a function.

    If the main process has that module, its file may hold other values. The import fails, and the job is sent again.
    """

    in_main_process: frozenset[str]
    missing: set[str] = field(default_factory=set)
    from_files: set[str] = field(default_factory=set)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self.in_main_process:
            self.missing.add(name)
            raise ImportError(f"{name} was not sent to the worker", name=name)
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader) or not is_user_code(name, spec.origin):
            return None
        self.from_files.add(name)
        spec.loader = _SourceLoader(name, spec.loader.path)
        return spec


@contextmanager
def _user_imports(in_main_process: frozenset[str]) -> Iterator[_UserImports]:
    """Afterwards the user's modules are forgotten, so that no job sees what another has left in them."""
    imports = _UserImports(in_main_process)
    before = set(sys.modules)
    sys.meta_path.insert(0, imports)
    try:
        yield imports
    finally:
        sys.meta_path.remove(imports)
        for name in (in_main_process | imports.from_files) - before:
            sys.modules.pop(name, None)
