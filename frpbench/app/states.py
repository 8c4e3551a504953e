"""Each page's state: all that its user has chosen, in one value that is saved, shown and run."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple, Self, get_args
from urllib.parse import urlencode

from frpbench.commands.predict.form import read_number
from frpbench.core.problem import Column
from frpbench.core.reading import Reading
from frpbench.core.settings import Protocol, SplitOptions, TuningOptions, options_of
from frpbench.data.sql import narrowed
from frpbench.errors import InputError

READING = [option.name for option in fields(Reading)]
SETTINGS = {own.name: own for own in (*fields(SplitOptions), *fields(TuningOptions)) if own.name != "protocol"}
RANK_OPTIONS = (*READING, *SETTINGS, "dataset", "protocol", "score_on", "predictions_sheet")
ADDED_TO = ("exclude", "categorical")  # a second answer joins the first
OF_SEVERAL_COLUMNS = ("-", "study")
FILE_COLUMNS = ("map", "study", "target", "categorical", "demand")  # options that name a column of the file
ANY_COLUMNS = ("unit", "missing", "inputs", "exclude")  # these may also give the problem's name for one


@dataclass(frozen=True)
class Upload:
    name: str  # as the user calls it
    path: str  # within the folder of its draft or run; it changes with the content


class Given(NamedTuple):
    """One answer, which can be taken back by itself. `item` is a column or a condition, where an option has several."""

    option: str
    item: str
    value: Any


@dataclass(frozen=True)
class TableState:
    """An installed dataset or a dropped file, with the answers on how to read it."""

    dataset: str = ""
    file: Upload | None = None
    answers: Reading = field(default_factory=Reading)  # all but `where`
    conditions: tuple[str, ...] = ()
    demand: str | None = None  # a column of a schedule

    @property
    def reading(self) -> Reading:
        return replace(self.answers, where=narrowed(None, *self.conditions)["where"] if self.conditions else None)

    @property
    def keywords(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self.reading).items() if value}

    @property
    def given(self) -> Iterator[Given]:
        for option, value in vars(self.answers).items():
            if isinstance(value, Mapping):
                yield from (Given(option, item, {item: own}) for item, own in value.items())
            elif isinstance(value, list | tuple):
                yield from (Given(option, item, item) for item in value)
            elif value:
                yield Given(option, "", value)
        yield from (Given("where", condition, condition) for condition in self.conditions)
        if self.demand:
            yield Given("demand", "", self.demand)

    def answered(self, options: Mapping[str, Any]) -> Self:
        """A choice's `where` holds the earlier conditions already. A typed `condition` is added to them."""
        if "dataset" in options:
            return type(self)(dataset=options["dataset"])
        conditions = (options["where"],) if "where" in options else self.conditions
        if "condition" in options:
            conditions = tuple(dict.fromkeys([*conditions, options["condition"]]))
        changes = {name: self._joined(name, options[name]) for name in READING if name in options and name != "where"}
        demand = options.get("demand", self.demand)
        return replace(self, answers=replace(self.answers, **changes), conditions=conditions, demand=demand)

    def _joined(self, option: str, value: Any) -> Any:
        earlier = getattr(self.answers, option)
        if option == "map":  # a quantity has one column, so a correction takes the place of the earlier answer
            taken = set(value.values()).difference(OF_SEVERAL_COLUMNS)
            earlier = {column: use for column, use in earlier.items() if use not in taken}
        if isinstance(earlier, Mapping):
            return {**earlier, **{name: str(own) for name, own in value.items()}}
        if isinstance(earlier, list | tuple):
            names = [value] if isinstance(value, str) else value
            return tuple(dict.fromkeys([*(earlier if option in ADDED_TO else ()), *names]))
        return value

    def without(self, given: Given) -> Self:
        if given.option == "where":
            return replace(self, conditions=tuple(own for own in self.conditions if own != given.item))
        if given.option == "demand":
            return replace(self, demand=None)
        value = getattr(self.answers, given.option)
        if isinstance(value, Mapping):
            rest: Any = {item: own for item, own in value.items() if item != given.item}
        elif isinstance(value, list | tuple):
            rest = tuple(item for item in value if item != given.item)
        else:
            rest = getattr(Reading(), given.option)
        return replace(self, answers=replace(self.answers, **{given.option: rest}))

    def without_superseded(self, options: Mapping[str, Any], headers: Mapping[str, str]) -> Self:
        """A column has one unit and one value for its gaps, whether an answer gives its header or the problem's name.

        `headers` are by the problem's name for each column.
        """
        state = self
        for given in self.given:
            if given.option in ("unit", "missing"):
                answered = [headers.get(name, name) for name in options.get(given.option, ())]
                if headers.get(given.item, given.item) in answered:
                    state = state.without(given)
        return state

    def by_header(self, header_of: Callable[[str], str | None], quantities: Collection[str]) -> Self:
        """The answers that hold wherever the columns have moved. The others must be asked again.

        `header_of` turns an answer's name for a column into its header, or into None if no header would find it.
        `quantities` are the problem's names, which some options take before a letter.
        """
        state = replace(self, answers=replace(self.answers, range=None))
        moving = [
            given
            for given in self.given
            if given.option in FILE_COLUMNS or (given.option in ANY_COLUMNS and given.item not in quantities)
        ]
        for given in moving:
            state = state.without(given)
        for option, item, value in moving:
            name = item or value
            if (header := header_of(name)) is None:
                continue
            if isinstance(value, Mapping):
                state = state.answered({option: {header: value[item]}})
            else:
                state = state.answered({option: [*getattr(state.answers, option), header] if item else header})
        return state


@dataclass(frozen=True)
class RankState:
    job: Literal["rank"] = "rank"
    table: TableState = field(default_factory=TableState)
    models: tuple[str, ...] | None = None  # by default, the usual ones
    protocol: str | None = None  # by default, the one that suits the tests
    settings: Mapping[str, str] = field(default_factory=dict)  # folds, trials and the like, as they were typed
    score_on: str | None = None
    predictions: Upload | None = None
    predictions_sheet: str | None = None

    @property
    def uploads(self) -> list[Upload]:
        return [upload for upload in (self.table.file, self.predictions) if upload]

    @property
    def shown_settings(self) -> list[str]:
        """Those of the chosen protocol. The others keep their text, and are not run."""
        return [*options_of(self.protocol or Protocol.name), *(own.name for own in fields(TuningOptions))]

    def answered(self, options: Mapping[str, Any]) -> Self:
        own = {name: options[name] for name in ("protocol", "score_on", "predictions_sheet") if name in options}
        if {"problem", "target", "dataset"} & set(options):
            own["models"] = None  # another problem has other equations
        typed = {**self.settings, **{name: str(options[name]).strip() for name in SETTINGS if name in options}}
        settings = {name: text for name, text in typed.items() if text}
        return replace(self, table=self.table.answered(options), settings=settings, **own)

    def options(self, group: type) -> dict[str, Any]:
        """The keywords of SplitOptions or TuningOptions. An error's `option` names the field at fault."""
        names = [own.name for own in fields(group)]
        typed = [name for name in self.shown_settings if name in names and name in self.settings]
        options = {name: _setting(name, self.settings[name]) for name in typed}
        if "protocol" in names and self.protocol:
            options = {"protocol": self.protocol, **options}
        group(**options)
        return options

    @property
    def keywords(self) -> dict[str, Any]:
        """Of `run`, or of `score` if there are predictions."""
        own = {"models": self.models, "score_on": self.score_on, "predictions_sheet": self.predictions_sheet}
        chosen = {name: value for name, value in own.items() if value is not None}
        return self.table.keywords | chosen | self.options(SplitOptions) | self.options(TuningOptions)


def _setting(name: str, text: str) -> str | float:
    kinds = get_args(SETTINGS[name].type) or (SETTINGS[name].type,)
    if str in kinds:
        return text
    try:
        number = read_number(text, Column(name, name))
    except InputError as error:
        raise InputError(error.message, option=name) from None
    if float in kinds:
        return number
    if not number.is_integer():
        raise InputError("must be a whole number.", option=name)
    return int(number)


@dataclass(frozen=True)
class PredictState:
    """A schedule of members to check, or measured tests to compare with the design codes."""

    job: Literal["schedule", "compare"]
    table: TableState = field(default_factory=TableState)

    @property
    def uploads(self) -> list[Upload]:
        return [self.table.file] if self.table.file else []

    def answered(self, options: Mapping[str, Any]) -> Self:
        return replace(self, table=self.table.answered(options))


@dataclass(frozen=True)
class Sizing:
    """One input to vary, and the strength to reach, as they were typed."""

    name: str = ""
    required: str = ""
    first: str = ""
    last: str = ""
    step: str = ""

    @property
    def texts(self) -> dict[str, str]:
        """By the names of its fields on the page and in the address, which no input can have."""
        return {f"vary-{name}": text for name, text in asdict(self).items()}


@dataclass(frozen=True)
class CheckState:
    """It is saved in the page's address, so a reload or a bookmark brings all of it back."""

    problem: str
    inputs: Mapping[str, str] = field(default_factory=dict)  # as they were typed
    own_tests: str = ""  # the key of their draft
    sizing: Sizing = field(default_factory=Sizing)

    @property
    def address(self) -> str:
        texts = {**self.inputs, "own-tests": self.own_tests, **self.sizing.texts}
        return f"/check/{self.problem}?{urlencode({name: text for name, text in texts.items() if text})}"

    @classmethod
    def from_query(cls, problem: str, query: Mapping[str, str]) -> Self:
        texts = {name: text.strip() for name, text in query.items() if text.strip()}
        sizing = Sizing(*(texts.pop(name, "") for name in Sizing().texts))
        own_tests = texts.pop("own-tests", "")
        return cls(problem, texts, own_tests, sizing)
