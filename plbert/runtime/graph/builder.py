"""Writes an ONNX graph as plain arithmetic on `Value`s and NumPy arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

OPSET = 17
_LEAST_LARGE = 10_000  # numbers in a tensor
_END = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Value:
    """A tensor of the graph."""

    graph: "Graph"
    name: str
    __array_ufunc__ = None  # so that `array @ value` comes here

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Value":
        return self.graph.op(kind, self, *others, **attributes)

    def __add__(self, other: Any) -> "Value":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return self.op("Div", other)

    def __matmul__(self, other: Any) -> "Value":
        return self.op("MatMul", other)

    def __rmatmul__(self, other: Any) -> "Value":
        return self.graph.op("MatMul", other, self)

    def reshape(self, *shape: int) -> "Value":
        return self.op("Reshape", shape)

    def transpose(self, *order: int) -> "Value":
        return self.op("Transpose", perm=order)

    def part(self, axis: int, start: int, end: "int | Value" = _END) -> "Value":
        return self.op("Slice", [start], end if isinstance(end, Value) else [end], [axis])

    def size(self, axis: int) -> "Value":
        """Of the shape [1]."""
        return self.op("Shape", start=axis, end=axis + 1)


class Graph:
    def __init__(self, bits: int = 32) -> None:
        """Large weights are stored in 16 or 8 `bits`, which onnxruntime widens on loading.

        With 32, they are inputs of the graph, to be fed from `arrays`. onnxruntime then holds no second copy of them.
        """
        self.arrays: dict[str, np.ndarray] = {}
        self.bits = bits
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, kind: int, shape: Sequence[int | str]) -> Value:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return Value(self, name)

    def output(self, value: Value, name: str, kind: int, shape: Sequence[int | str]) -> None:
        self._nodes.append(helper.make_node("Identity", [value.name], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, kind, shape))

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Value:
        """An input is a `Value`, a constant, or None for one that is left out."""
        names = ["" if given is None else self.value(given).name for given in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"{kind}.{len(self._nodes)}"], **attributes))
        return Value(self, self._nodes[-1].output[0])

    def value(self, given: Any) -> Value:
        if isinstance(given, Value):
            return given
        array = np.asarray(given)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        name = f"constant.{len(self._constants) + len(self.arrays)}"
        if self.bits == 32 and array.size >= _LEAST_LARGE:
            self.arrays[name] = np.ascontiguousarray(array)
            return self.input(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        self._constants.append(numpy_helper.from_array(array, name))
        return Value(self, name)

    def stored(self, weights: np.ndarray, shared_axes: tuple[int, ...]) -> Any:
        """The weights as an array or a `Value`. In 8 bits, the numbers along `shared_axes` have one scale."""
        if self.bits == 32 or weights.size < _LEAST_LARGE:
            return weights
        if self.bits == 16:
            return self.op("Cast", weights.astype(np.float16), to=TensorProto.FLOAT)
        scales = np.abs(weights).max(axis=shared_axes, keepdims=True).clip(min=1e-12) / 127
        return self.op("Cast", (weights / scales).round().astype(np.int8), to=TensorProto.FLOAT) * scales

    def include(self, other: onnx.GraphProto, given: Value) -> Value:
        """The output of another graph, which has one input and one output."""
        other = onnx.compose.add_prefix_graph(other, "included.")
        self._nodes.append(helper.make_node("Identity", [given.name], [other.input[0].name]))
        for node in other.node:
            tensor = node.attribute[0].t if node.op_type == "Constant" else None
            if tensor and tensor.data_type == TensorProto.FLOAT and len(tensor.dims) == 2:
                stored = self.value(self.stored(numpy_helper.to_array(tensor), (1,)))
                node = helper.make_node("Identity", [stored.name], node.output)
            self._nodes.append(node)
        self._constants += other.initializer
        return Value(self, other.output[0].name)

    def model(self, metadata: Mapping[str, str]) -> onnx.ModelProto:
        graph = helper.make_graph(self._nodes, "kokoro", self._inputs, self._outputs, self._constants)
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])
        helper.set_model_props(model, dict(metadata))
        return model
