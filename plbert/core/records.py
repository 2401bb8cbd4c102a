"""The base of everything that plbert saves as JSON."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from plbert.core.errors import InputError
from plbert.core.files import read_json, write_json


def is_absent(value: object) -> bool:
    """For `Field(exclude_if=...)`: a key that is left out of the JSON, not written as null."""
    return value is None


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    @classmethod
    def read(cls, path: Path, reader: Callable[[Path], dict[str, Any]] = read_json) -> Self:
        """`reader` may be one of `runs/migrations.py`, which upgrades what an earlier release wrote."""
        try:
            return cls.model_validate(reader(path))
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            raise InputError(f"{path} is not as plbert writes it ({key}: {first['msg']}).") from None

    def write(self, path: Path) -> None:
        write_json(path, self.as_json())

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
