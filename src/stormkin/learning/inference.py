"""Running a network that has not been exported, for experiments that train many."""

import inspect
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn

from stormkin.learning.processes import own_device


def in_batches(network: nn.Module, inputs: np.ndarray, size: int = 32) -> np.ndarray:
    """A network's output for each input, worked out on a GPU if there is one."""
    device = own_device()
    network.eval().to(device)
    with torch.no_grad():
        parts = [network(torch.tensor(inputs[k : k + size], device=device)).cpu() for k in range(0, len(inputs), size)]
    network.cpu()
    return torch.cat(parts).numpy()


def like_exported(network: nn.Module, outputs: Sequence[str]) -> Callable[..., dict[str, np.ndarray]]:
    """Called as a bundle's graph is, so that both go through the same inference code."""
    names = list(inspect.signature(network.forward).parameters)

    def call(**offered: np.ndarray) -> dict[str, np.ndarray]:
        with torch.inference_mode():
            results = network(*(torch.tensor(offered[name], dtype=torch.float32) for name in names))
        return {name: result.numpy() for name, result in zip(outputs, results, strict=True)}

    network.eval()
    return call
