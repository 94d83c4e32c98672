"""An experiment file, format 1. ``docs/experiments.md`` explains each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from multicond.study.spec.claim import Claim, cells
from multicond.study.spec.documents import Document, Name, Number

FORMAT = 1
T = TypeVar("T")


def _float_to_int(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _distinct(items: list[T]) -> list[T]:
    if len(set(items)) < len(items):
        raise ValueError(f"{items} lists something twice.")
    return items


def _as_entry_list(value: Any) -> list[Any]:
    """One entry may stand for a list of one, and a name for ``{name: ...}``."""
    entries = value if isinstance(value, list) else [value]
    return [{"name": entry} if isinstance(entry, str) else entry for entry in entries]


def _discriminate_by_key(key: str) -> Discriminator:
    """Tell two kinds of entry apart by one key, so that errors are about the right kind."""

    def tag(entry: Any) -> str:
        has_key = key in entry if isinstance(entry, dict) else hasattr(entry, key)
        return "With" if has_key else "Without"

    return Discriminator(tag)


Count = Annotated[int, Field(ge=1), BeforeValidator(_float_to_int)]
TwoOrMore = Annotated[int, Field(ge=2), BeforeValidator(_float_to_int)]
Size = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(gt=0, lt=1)]
Distinct = Annotated[list[T], AfterValidator(_distinct)]
Select = Literal["training_objective", "validation", "average", "oracle"]
Params = dict[str, Any]
"""Arguments for an estimator or a data set. They are not validated here."""
Grid = dict[str, Annotated[list[Any], Field(min_length=1)]]


class NamedData(Document):
    name: str
    alias: Name | None = None
    params: Params = {}
    repeats: TwoOrMore | None = None

    @property
    def title(self) -> str:
        return self.alias or self.name


class FileData(Document):
    file: str
    label: str
    group: str | None = None
    time: str | None = None
    positive: str | None = None
    ignore: list[str] = []
    keep: list[str] | Literal["all"] = []
    repeats: TwoOrMore | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | int | None = None
    header: bool | None = None
    header_rows: int | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    missing: list[str] = []
    keep_totals: bool = False

    @property
    def name(self) -> str:
        return Path(self.file).stem

    @property
    def title(self) -> str:
        return self.name


class Split(Document):
    test: Size | Literal["training"] | None = None
    validation: Size | None = None
    folds: TwoOrMore | Literal["groups"] | None = None


class Damage(Document):
    gaps: Share | None = None
    wrong_cells: Share | None = None
    wrong_labels: Share | None = None
    codes: Distinct[TwoOrMore] = []


class TuningRule(Document):
    metric: str | None = None
    restarts: Count = 4
    once: bool = False
    extend: Annotated[int, Field(ge=0)] = 0


class TrainingRows(Document):
    labels_per_class: Count | None = None
    training_size: TwoOrMore | None = None
    unlabelled: bool = True
    gap_shares: list[Share] | None = None


class Resources(Document):
    """What each job of a method needs. None of it changes a result."""

    mem_mb: Count | None = None
    runtime: Count | None = None
    threads: Count | None = None
    conda: str | None = None
    parts: Count | None = None


class Step(Document):
    estimator: str
    params: Params = {}


class Recipe(Step):
    """The part of a method on which its fits depend."""

    steps: list[Step] = []
    sweep: dict[str, Annotated[Distinct[Number], Field(min_length=1)]] = Field(
        default={}, max_length=1
    )
    choices: Grid = {}
    training: TrainingRows = TrainingRows()
    select: Select | None = None

    @property
    def points(self) -> dict[float | None, Params]:
        """The settings at which it is fitted, keyed by ``x``.

        ``x`` is a value of the sweep, the number of a cell of the choices, or None if it has
        neither.
        """
        if self.choices:
            return dict(enumerate(cells(self.choices), 1))
        return {x: {name: x} for name, values in self.sweep.items() for x in values} or {None: {}}

    @model_validator(mode="after")
    def _has_sweep_or_choices(self) -> Self:
        if self.sweep and self.choices:
            raise ValueError("a method has a `sweep` or `choices`, and not both.")
        return self


class Method(Recipe):
    label: str | None = None
    grid: Annotated[
        Annotated[list[Grid], Field(min_length=1)] | None,
        BeforeValidator(_as_entry_list, json_schema_input_type=Grid | list[Grid]),
    ] = None
    restarts: Count | None = None
    resources: Resources = Resources()


class BorrowedMethod(Document):
    """A method that reuses another's restarts, with a different ``select`` rule."""

    label: str | None = None
    restarts_of: str
    select: Literal["training_objective", "average", "oracle"] | None = None


class Contrast(Document):
    method: str
    minus: str
    metric: str | None = None
    at: Number | None = None


class FigureSpec(Document):
    id: Name
    kind: str
    caption: str
    methods: Distinct[str] | None = None
    metrics: Distinct[str] | None = None
    at: Number | None = None
    x_label: str | None = None
    by_case: bool = False
    bands: bool = True
    share_y: bool = False
    log_x: bool = False
    marks: dict[str, Number] = {}
    with_differences: bool = False


class Export(Document):
    file: str = Field(pattern=r"^[\w-]+\.npz$")
    methods: Distinct[str] = Field(min_length=1)


Data = Annotated[
    Annotated[FileData, Tag("With")] | Annotated[NamedData, Tag("Without")],
    _discriminate_by_key("file"),
]
AnyMethod = Annotated[
    Annotated[BorrowedMethod, Tag("With")] | Annotated[Method, Tag("Without")],
    _discriminate_by_key("restarts_of"),
]


class Experiment(Document):
    """An experiment file, format 1. docs/experiments.md explains each key."""

    format: Literal[1]
    title: str = ""
    description: str = ""
    source: str = ""
    targets: Distinct[Name] = []
    data: Annotated[
        list[Data],
        Field(min_length=1),
        BeforeValidator(_as_entry_list, json_schema_input_type=str | Data | list[str | Data]),
    ]
    damage: Damage | None = None
    split: Split = Split()
    tuning: TuningRule = TuningRule()
    slow_fits: bool = False
    resources: Resources = Resources()
    methods: dict[Name, AnyMethod] = Field(min_length=1)
    metrics: Distinct[str] = Field(min_length=1)
    differences: list[Contrast] = []
    relative_to: str | None = None
    conclude: bool = False
    export: Export | None = None
    figures: list[FigureSpec] = []
    claims: list[Claim] = []

    @property
    def tuning_metric(self) -> str:
        return self.tuning.metric or self.metrics[0]

    @property
    def has_repeats(self) -> bool:
        return any(entry.repeats for entry in self.data)

    @property
    def has_published_claims(self) -> bool:
        return any(
            self.source or each.source or each.quote or each.published is not None
            for each in self.claims
        )

    @property
    def labels(self) -> dict[str, str]:
        return {
            name: (method.label or name) + (" (oracle)" if self.is_oracle(name) else "")
            for name, method in self.methods.items()
        }

    @property
    def fitted(self) -> dict[str, Method]:
        """The methods that have fits of their own."""
        return {name: each for name, each in self.methods.items() if isinstance(each, Method)}

    def owner(self, name: str) -> str:
        """Return the method whose fits this one uses, which is usually itself."""
        method = self.methods[name]
        return method.restarts_of if isinstance(method, BorrowedMethod) else name

    def is_oracle(self, name: str) -> bool:
        """Whether a method's restart is chosen by its test score, which makes it no fair rival."""
        return self.methods[name].select == "oracle"

    def resources_of(self, name: str) -> Resources:
        """Return the resources that a method states, or else those that the experiment does."""
        own = self.fitted[self.owner(name)].resources
        return self.resources.model_copy(update=own.model_dump(exclude_none=True))

    def swept(self, name: str) -> str | None:
        """Return the parameter that varies along a method's sweep, or "cell" for its choices."""
        recipe = self.fitted[self.owner(name)]
        return "cell" if recipe.choices else next(iter(recipe.sweep), None)
