"""A result: one model's held-out predictions on one dataset under one protocol, and how they were made."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from frpbench.core.arrays import Array
from frpbench.core.model import Equation
from frpbench.core.reference import Reference
from frpbench.core.settings import Protocol
from frpbench.data.protocol import Folds
from frpbench.errors import InputError
from frpbench.training.job import plain

RESULT_FORMAT = 3
READABLE_FORMATS = (1, 2, 3)  # each only adds keys

Status: TypeAlias = Literal["ok", "partial", "in-sample", "not-applicable", "failed"]


@dataclass(frozen=True)
class ModelInfo:
    """A model in words, kept with its result so that the result can be shown without the plugin."""

    name: str
    kind: str = "learner"  # equation, calibrated, learner or self-reported
    family: str = ""
    aliases: Sequence[str] = ()
    description: str = ""
    formula: str = ""
    citation: str = ""
    doi: str = ""
    mark: str = ""
    verification: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)  # name -> unit
    scope: str = ""
    validity: Sequence[str] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    tuned: bool = False
    origin: str = ""
    by_hand: bool = True
    calibration: str = Equation.calibration
    advised: bool = False
    title: str = ""  # its name as papers write it, or else `name`
    reference: Reference | None = None
    free: Sequence[str] = ()  # the parameters that are calibrated: `parameters` holds only their starting values
    symbols: Mapping[str, Sequence[str]] = field(default_factory=dict)  # name -> declared symbol, meaning and unit
    steps: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the formula's own symbols -> meaning and unit
    other_member: str = ""  # the member that it describes, where that is not the problem's

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", self.title or self.name)
        if isinstance(self.reference, dict):
            object.__setattr__(self, "reference", Reference(**self.reference))


@dataclass(frozen=True, eq=False)
class Result:
    dataset: str
    model: ModelInfo
    folds: Folds
    specimens: Array
    predictions: Array  # repeats x rows; NaN where there is none
    status: Status = "ok"
    reason: str = ""
    fits: Sequence[Mapping[str, Any]] = ()  # repeat, fold, seconds, params and details of each fit
    outside_validity: Mapping[str, int] = field(default_factory=dict)  # condition, or "any" -> rows that miss it
    estimated: Sequence[str] = ()  # estimated columns that the predictions rest on
    settings: Mapping[str, Any] = field(default_factory=dict)  # parameters that the user set
    provenance: Mapping[str, Any] = field(default_factory=dict)
    invalid: Sequence[int] = ()  # the specimens that miss a condition of validity

    @cached_property
    def is_valid(self) -> Array:
        return ~np.isin(self.specimens, self.invalid)

    @property
    def covered(self) -> Array:
        """The tests that have a prediction in every repeat."""
        return np.asarray(np.isfinite(self.predictions).all(axis=0))

    @property
    def distinct_repeats(self) -> Array:
        """The predictions, repeats x tests. A fixed equation's repeats are equal, and count as one."""
        are_equal = np.array_equal(self.predictions[1:], self.predictions[:-1], equal_nan=True)
        return self.predictions[:1] if are_equal else self.predictions

    @property
    def has_predictions(self) -> bool:
        return self.status not in ("failed", "not-applicable")

    @property
    def seconds(self) -> float | None:
        """The mean time to tune, fit and predict one fold."""
        return float(np.mean([fit["seconds"] for fit in self.fits])) if self.fits else None

    def to_json(self) -> str:
        """One key a line, which keeps a diff short."""
        document = {
            "format": RESULT_FORMAT,
            "dataset": self.dataset,
            "model": asdict(self.model),
            "protocol": asdict(self.folds.protocol),
            "status": self.status,
            "reason": self.reason,
            "outside_validity": self.outside_validity,
            "invalid": self.invalid,
            "estimated": self.estimated,
            "settings": self.settings,
            "provenance": self.provenance,
            "fits": self.fits,
            "specimen": self.specimens,
            "fold": self.folds.assignment,
            "prediction": self.predictions,
        }
        if self.folds.roles:
            document["role"] = self.folds.roles
        return dump_document(document)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        document = load_document(text)
        assignment = np.array(document.pop("fold"), dtype=int)
        folds = Folds(Protocol(**document.pop("protocol")), assignment, document.pop("role", ()))
        specimens = np.array(document.pop("specimen"), dtype=int)
        predictions = np.array(document.pop("prediction"), dtype=float)
        if not folds.assignment.shape == predictions.shape == (len(predictions), len(specimens)):
            raise ValueError("its specimens, folds and predictions differ in length")
        model = ModelInfo(**document.pop("model"))
        return cls(model=model, folds=folds, specimens=specimens, predictions=predictions, **document)


def dump_document(document: Mapping[str, Any]) -> str:
    lines = (f'"{key}":{json.dumps(plain(value), separators=(",", ":"))}' for key, value in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load_document(text: str | bytes) -> dict[str, Any]:
    document = dict(json.loads(text))
    if (version := document.pop("format", None)) not in READABLE_FORMATS:
        raise InputError(f"it has format {version!r}, and this release reads formats up to {RESULT_FORMAT}")
    return document
