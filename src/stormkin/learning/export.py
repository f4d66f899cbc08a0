"""Trained networks as the bytes of a bundle's files."""

import logging
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.torch
import torch
from torch import nn

from stormkin.models.runtime import onnx_runtime


def to_onnx(network: nn.Module, example: dict[str, torch.Tensor], outputs: Sequence[str]) -> bytes:
    """A graph for inputs of just the example's shapes, which lets the runtime plan them once."""
    with _quiet():
        program = torch.onnx.export(
            network.eval(), tuple(example.values()), input_names=list(example), output_names=outputs, verbose=False
        )
    assert program is not None
    return _without_provenance(program.model_proto).SerializeToString()


def with_int8_convolutions(graph: bytes, samples: Iterable[dict[str, np.ndarray]]) -> bytes:
    """Quantise, setting each layer's range from sample inputs."""
    onnx_runtime()
    from onnxruntime import quantization

    class Samples(quantization.CalibrationDataReader):
        remaining = iter(samples)

        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(self.remaining, None)

    model = onnx.load_from_string(graph)
    with tempfile.TemporaryDirectory() as folder, _quiet():
        path = Path(folder, "int8.onnx")
        quantization.quantize_static(
            model,
            path,
            Samples(),
            nodes_to_quantize=_convolutional_span(model),
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot overflow on processors without VNNI.
        )
        return _without_provenance(onnx.load(path)).SerializeToString()


def _convolutional_span(model: onnx.ModelProto) -> list[str]:
    """The convolutions and what lies between them, so that the runtime stays in int8 throughout."""
    nodes = model.graph.node
    convolutions = [index for index, node in enumerate(nodes) if node.op_type == "Conv"]
    kinds = ("Conv", "Relu", "MaxPool", "Add")
    return [node.name for node in nodes[convolutions[0] : convolutions[-1] + 1] if node.op_type in kinds]


def to_safetensors(network: nn.Module) -> bytes:
    """Half precision is enough to train further from."""
    tensors = {name: value.half() if value.ndim > 1 else value for name, value in network.state_dict().items()}
    return safetensors.torch.save({name: value.contiguous() for name, value in tensors.items()})


def load_safetensors(network: nn.Module, contents: bytes) -> None:
    network.load_state_dict(safetensors.torch.load(contents))


def _without_provenance(model: onnx.ModelProto) -> onnx.ModelProto:
    """The exporter records stack traces, which would put the trainer's file paths in a shared model."""
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model


@contextmanager
def _quiet() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
