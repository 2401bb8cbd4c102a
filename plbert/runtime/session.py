"""From ids to samples, under onnxruntime."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import onnxruntime
from joblib import cpu_count

from plbert.core.errors import InputError
from plbert.runtime.graph.kokoro import INPUTS, Network, kokoro_graph
from plbert.runtime.styles import style_for

_MOST_THREADS = 8


class Session:
    def __init__(self, graph: Path | bytes, weights: Mapping[str, np.ndarray] | None = None) -> None:
        """`weights` are further inputs of the graph."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        options.enable_mem_pattern = False  # it would be kept for each length of input
        options.log_severity_level = 4  # errors are raised anyway
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._weights = dict(weights or {})

    @classmethod
    def of(cls, network: Network) -> Self:
        graph = kokoro_graph(network)
        return cls(graph.model({}).SerializeToString(), graph.arrays)

    def __call__(
        self, ids: Sequence[int], style: np.ndarray, speed: float = 1, options: onnxruntime.RunOptions | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The samples, and each id's frames. Another thread can end the work through `options`."""
        inputs = np.array([ids]), style_for(style, len(ids)), np.array([speed], np.float32)
        samples, durations = self._session.run(None, self._weights | dict(zip(INPUTS, inputs, strict=True)), options)
        if not np.isfinite(samples).all():
            raise InputError("The voice gives no sound in this style: its output is not finite.")
        return samples, durations


def usable_cores() -> int:
    """onnxruntime would count the machine's cores, and not those that this process may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal():
        return int(asked)
    return min(_MOST_THREADS, cpu_count())
