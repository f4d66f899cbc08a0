"""The paper's losses and their rivals, computed in float32 whatever the network's precision."""

import torch
from torch import Tensor

HALF_A_CLASS_KT = 2.5


def distances(first: Tensor, second: Tensor) -> Tensor:
    """Euclidean distance between each pair of rows, with a finite gradient at zero."""
    return ((first[:, None] - second).square().sum(dim=-1) + 1e-12).sqrt()


def distance_consistency(anchors: Tensor, anchor_kt: Tensor, neighbours: Tensor, neighbour_kt: Tensor) -> Tensor:
    """The DC loss (Eq. 3): least when embedding distance is in proportion to the difference in wind.

    With r = distance / wind difference, an anchor's loss is the mean over its N neighbours of -log(r / sum r),
    less log N so that the least value is zero. Pairs under half a class apart, or unlabelled, are left out.
    """
    gap_kt = (anchor_kt[:, None] - neighbour_kt).abs()
    used = gap_kt >= HALF_A_CLASS_KT
    ratio = distances(anchors, neighbours) / torch.where(used, gap_kt, 1)
    count = used.sum(dim=1)
    mean_ratio = torch.where(count > 0, (ratio * used).sum(dim=1) / count.clamp(min=1), 1)
    each = mean_ratio.log() - (ratio.log() * used).sum(dim=1) / count.clamp(min=1)
    return each.sum() / (count > 0).sum().clamp(min=1)


def rotation_invariance(embeddings: Tensor) -> Tensor:
    """The RI loss (Eq. 7, 8) of `[rotation, frame, feature]`: squared distances to each frame's mean, summed."""
    return (embeddings - embeddings.mean(dim=0)).square().sum(dim=(0, 2)).mean()


def n_pair(anchors: Tensor, positives: Tensor, classes: Tensor, scale: float = 10.0) -> Tensor:
    """Sohn's loss: each anchor must pick its own positive from all of them. Others of its class are not negatives.

    Unit vectors need a `scale`, or the loss could barely fall.
    """
    rivals = (classes[:, None] != classes) | torch.eye(len(classes), dtype=torch.bool, device=classes.device)
    logits = (scale * (anchors[:, None] * positives).sum(dim=-1)).masked_fill(~rivals, -1e4)
    return -logits.log_softmax(dim=1).diagonal().mean()


def log_ratio(anchors: Tensor, anchor_kt: Tensor, neighbours: Tensor, neighbour_kt: Tensor) -> Tensor:
    """Kim et al.'s loss over every pair of an anchor's neighbours: the squared difference of their log ratios."""
    gap_kt = (anchor_kt[:, None] - neighbour_kt).abs()
    used = gap_kt >= HALF_A_CLASS_KT
    logs = (distances(anchors, neighbours) / torch.where(used, gap_kt, 1)).log()
    pairs = (used[:, :, None] & used[:, None, :]).triu(diagonal=1)
    return ((logs[:, :, None] - logs[:, None, :]).square() * pairs).sum() / pairs.sum().clamp(min=1)
