"""Reads other people's pickles without running anything in them."""

import collections
import pickle
import warnings
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import numpy as np
import torch

from plbert.core.console import tell
from plbert.core.errors import InputError


class _LeftOut:
    """Stands in for any class or function that a file names. It takes what it is given, and does nothing."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


def load_torch_file(path: Path) -> dict[str, Any]:
    """Tensors, containers and plain numbers only. Any other object, such as a saved scheduler, becomes None."""
    number_types = [type(np.dtype(name)) for name in ("float32", "float64", "int32", "int64")]
    scalars = [(_numpy_number, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")]
    allowed: list[Any] = [np.dtype, *number_types, *scalars, (lambda *_: {}, "collections.defaultdict")]
    try:
        with torch.serialization.safe_globals(allowed), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            others = torch.serialization.get_unsafe_globals_in_checkpoint(path) if is_zipfile(path) else []
            with torch.serialization.safe_globals([(_LeftOut, name) for name in others]):
                content = torch.load(path, map_location="cpu", weights_only=True)
        if others:
            tell(f"{path} also holds objects ({', '.join(sorted(others)[:3])}). They are left out, and none was run.")
            content = _plain(content)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path} is damaged, or holds more than tensors and numbers. Nothing in it was run."
        ) from error
    except Exception as error:  # a cut-off file fails in many ways
        raise InputError(f"{path} is cut off, or not a PyTorch file ({type(error).__name__}).") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} holds a {type(content).__name__}, not a checkpoint.")
    return content


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {_plain(key): _plain(entry) for key, entry in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(map(_plain, value))
    return None if value is _LeftOut or isinstance(value, _LeftOut) else value


def load_plain_pickle(path: Path) -> Any:
    """Containers, strings and numbers only."""
    try:
        with path.open("rb") as file:
            return _PlainUnpickler(file).load()
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    except Exception as error:
        raise InputError(f"{path} is refused, and nothing in it was run: {error}.") from error


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("numpy") and name in ("dtype", "scalar"):
            return np.dtype if name == "dtype" else _numpy_number
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        raise pickle.UnpicklingError(f"it refers to {module}.{name}, which is code and not data")


def _numpy_number(dtype: np.dtype, data: bytes) -> Any:
    if dtype.kind not in "biuf":
        raise pickle.UnpicklingError(f"it holds a NumPy value of type {dtype}")
    return np.frombuffer(data, dtype)[0].item()
