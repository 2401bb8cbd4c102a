"""Typed training settings. No count of symbols or classes is among them: those come from the corpus."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, TypeVar, get_args

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError, suggest
from plbert.core.files import shipped

MAX_POSITIONS = 512
MAX_SYMBOLS = MAX_POSITIONS - 2  # id 0 stands at both ends
# The default run for a voice reads this many phonemes of different sentences, each of them 7 times.
ENOUGH_TEXT = 130_000
ENOUGH_TRAINING = 7 * ENOUGH_TEXT
PRESETS = ("tiny", "small", "base")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _yes_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        """YAML reads `yes` and `off` as truth values, which pydantic would take for 1 and 0."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise ValueError("yes, no, on and off are truth values, and this key takes none")
        return value


class Shape(Settings):
    hidden: int = Field(768, ge=8)
    heads: int = Field(12, ge=1)
    ffn: int = Field(2048, ge=1)
    layers: int = Field(12, ge=1)
    embedding: int = Field(128, ge=8)

    @model_validator(mode="after")
    def _heads_divide_hidden(self) -> Self:
        if self.hidden % self.heads:
            raise ValueError(f"hidden ({self.hidden}) must be a multiple of heads ({self.heads})")
        return self


class Batching(Settings):
    phonemes: int = Field(2048, ge=2 * MAX_POSITIONS)
    join_rate: float = Field(0.1, ge=0, le=1)
    word_candidates: int = Field(1024, ge=2)
    repeat_after: int | None = Field(None, ge=1)  # steps after which the same sentences come again, with new masks


class Masking(Settings):
    word_rate: float = Field(0.03, gt=0, le=1)
    random_share: float = Field(0.1, ge=0, le=0.5)
    keep_share: float = Field(0.1, ge=0, le=0.5)
    stray_rate: float = Field(0.015, ge=0, le=0.5)


class Mixing(Settings):
    temperature: float = Field(2, ge=0.1)
    weights: dict[str, PositiveFloat] = Field(default_factory=dict)


class Weights(Settings):
    phoneme: float = Field(0.1, gt=0)
    word: float = Field(0.1, gt=0)
    symbol: float = Field(2, ge=0)
    idle_dimensions: int = Field(0, ge=0)  # of the state, which the symbol code leaves alone


class VoiceTeaching(Settings):
    model: str | None = Field(None, min_length=1)
    dimensions: int | None = Field(32, ge=1)  # None matches the whole states to the voice's own
    weight: float = Field(16, gt=0)

    @property
    def matches_states(self) -> bool:
        return bool(self.model and not self.dimensions)


class Optimizing(Settings):
    matrix_lr: float = Field(2e-3, ge=0)
    lr: float = Field(2e-3, ge=0)
    word_head_lr: float = Field(8e-3, ge=0)
    weight_decay: float = Field(0.01, ge=0)
    warmup: float = Field(0.05, ge=0, le=1)
    decay: float = Field(0.4, ge=0, le=1)
    growth: float = Field(0.8, ge=0, le=1)
    clip: float = Field(1.0, gt=0)
    max_bad_steps: int = Field(20, ge=1)


class Checkpointing(Settings):
    every: int = Field(500, ge=1)
    minutes: float = Field(10, gt=0)
    keep: int = Field(3, ge=2)


class Validating(Settings):
    every: int = Field(500, ge=1)
    phonemes: int = Field(100_000, ge=MAX_POSITIONS)


class Logging(Settings):
    every: int = Field(50, ge=1)
    trackers: tuple[Literal["tensorboard", "wandb"], ...] = ()


class Hardware(Settings):
    precision: Literal["auto", "bf16", "fp16", "fp32"] = "auto"
    strategy: Literal["ddp", "fsdp"] = "ddp"
    compile: Literal["auto"] | bool = "auto"
    micro_batch: int | None = Field(None, ge=MAX_POSITIONS)


class Config(Settings):
    preset: str = "base"
    steps: int = Field(1000, ge=1)
    minutes: float | None = Field(None, gt=0)
    seed: int = Field(0, ge=0, lt=2**63)
    model: Shape = Shape()
    batch: Batching = Batching()
    masking: Masking = Masking()
    mix: Mixing = Mixing()
    losses: Weights = Weights()
    voice: VoiceTeaching = VoiceTeaching()
    optimizer: Optimizing = Optimizing()
    checkpoint: Checkpointing = Checkpointing()
    validation: Validating = Validating()
    log: Logging = Logging()
    hardware: Hardware = Hardware()

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False)


S = TypeVar("S", bound=Settings)


def validated(kind: type[S], values: Mapping[str, Any], origin: str) -> S:
    """Builds settings, or raises an InputError that names each wrong key and the nearest right one."""
    try:
        return kind.model_validate(nested(values) if kind is Config else values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"]))
            if problem["type"] == "extra_forbidden":
                problems.append(f"unknown key {key!r}.{_hint(key, _keys(kind))}")
            else:
                problems.append(f"{key} can't be {problem['input']!r}: {problem['msg']}.")
        raise InputError(f"{origin}: {' '.join(problems)}") from None


def preset(name: object) -> dict[str, Any]:
    if name not in PRESETS:
        raise InputError(
            f"{name!r} is neither a file nor a preset ({', '.join(PRESETS)}).{suggest(str(name), PRESETS)}"
        )
    return {"preset": name, **flat(read_yaml(shipped(f"{name}.yaml")))}


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        try:
            values[key.strip()] = yaml.safe_load(value)
        except yaml.YAMLError:
            equals = ""
        if not equals:
            raise InputError(f"--set takes key=value, such as checkpoint.every=100, not {assignment!r}.")
    return values


def flat(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"a": {"b": 1}}` as `{"a.b": 1}`: the form in which settings are layered and compared."""
    result = {}
    for key, value in values.items():
        result.update(flat(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value})
    return result


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in flat(values).items():
        *sections, last = key.split(".")
        node = result
        for section in sections:
            if not isinstance(node.get(section), dict):
                node[section] = {}
            node = node[section]
        node[last] = value
    return result


def _hint(key: str, known: list[str]) -> str:
    if key.endswith(("vocab_size", "n_token", "symbols", "classes")):
        return " Counts of symbols and classes come from the corpus; no config states them."
    elsewhere = [name for name in known if name.endswith(f".{key}")]
    return f" Did you mean {elsewhere[0]!r}?" if len(elsewhere) == 1 else suggest(key, known)


def _keys(kind: type[BaseModel], prefix: str = "") -> list[str]:
    keys = []
    for name, field in kind.model_fields.items():
        keys.append(prefix + name)
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                keys += _keys(inner, f"{prefix}{name}.")
    return keys
