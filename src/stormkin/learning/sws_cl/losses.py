"""Contrastive losses on cosine similarity, by log-sum-exp in float32."""

import torch
from torch import Tensor
from torch.nn import functional


def nt_xent(embeddings: Tensor, positives: Tensor, temperature: float) -> Tensor:
    """SimCLR's loss, with each row's positives given as weights over the other rows that sum to one."""
    with torch.autocast(embeddings.device.type, enabled=False):
        unit = functional.normalize(embeddings)
        itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
        logits = (unit @ unit.T / temperature).masked_fill(itself, -1e4)
        return -(positives * logits.log_softmax(dim=1)).sum(dim=1).mean()


def likeness(descriptions: Tensor, floor: float) -> Tensor:
    """For each pair of rows 2ab / (aa + bb), the form of the fractions skill score. Two empty skies are alike."""
    products = descriptions @ descriptions.T
    sizes = products.diagonal()
    return (2 * products + floor) / (sizes[:, None] + sizes + floor)
