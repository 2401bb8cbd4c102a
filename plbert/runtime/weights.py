"""Kokoro's weights as NumPy arrays: read from a `.pth` file without torch, and put into their plain form."""

import collections
import pickle
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from plbert.core.errors import InputError

WRAPPER = "module."
_STORAGE_TYPES = {
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "DoubleStorage": "<f8",
    "LongStorage": "<i8",
    "ByteStorage": "u1",
}
Loader = Callable[[], np.ndarray]


class Weights:
    """The tensors under one name. Each is loaded when it is asked for, so that memory holds few at a time."""

    def __init__(self, loaders: Mapping[str, Loader], prefix: str = "") -> None:
        self._loaders = loaders
        self._prefix = prefix

    @classmethod
    def read(cls, file: Path) -> Self:
        """From a file in the layout of Kokoro's own."""
        parts = read_tensors(file)
        return cls(
            {f"{part}.{name.removeprefix(WRAPPER)}": parts[part][name] for part in parts for name in parts[part]}
        )

    def __truediv__(self, name: object) -> "Weights":
        return Weights(self._loaders, f"{self._prefix}{name}.")

    def __contains__(self, name: str) -> bool:
        return any(key.startswith(self._prefix + name) for key in self._loaders)

    def __getitem__(self, name: str) -> np.ndarray:
        """With weight norm multiplied out."""
        key = self._prefix + name
        if key in self._loaders:
            return self._loaders[key]().astype(np.float32, copy=False)
        direction = self[f"{name}_v"]
        return direction * (self[f"{name}_g"] / np.sqrt(np.einsum("ijk,ijk->i", direction, direction))[:, None, None])

    def count(self, name: str) -> int:
        """The length of a list of modules."""
        start = f"{self._prefix}{name}."
        return len({key.removeprefix(start).partition(".")[0] for key in self._loaders if key.startswith(start)})


def read_tensors(file: Path) -> Any:
    """What `torch.save` wrote, with a `Loader` in place of each tensor. Nothing in the file is run."""
    try:
        return _TensorUnpickler(zipfile.ZipFile(file)).load()
    except (OSError, zipfile.BadZipFile, pickle.UnpicklingError, KeyError, EOFError) as error:
        raise InputError(f"{file} is missing or damaged, or holds more than tensors ({error}).") from error


class _TensorUnpickler(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._folder = archive.namelist()[0].partition("/")[0]
        super().__init__(archive.open(f"{self._folder}/data.pkl"))

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda storage, offset, shape, strides, *_: partial(
                self._tensor, storage[0], storage[1], offset, shape, strides
            )
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda tensor, *_: tensor
        if module == "torch" and name in _STORAGE_TYPES:
            return _STORAGE_TYPES[name]
        raise pickle.UnpicklingError(f"it refers to {module}.{name}")

    def persistent_load(self, storage: Any) -> tuple[np.dtype, str]:
        return np.dtype(storage[1]), storage[2]

    def _tensor(self, kind: np.dtype, key: str, offset: int, shape: tuple[int], strides: tuple[int]) -> np.ndarray:
        content = self._archive.read(f"{self._folder}/data/{key}")
        return np.ndarray(shape, kind, content, offset * kind.itemsize, [step * kind.itemsize for step in strides])
