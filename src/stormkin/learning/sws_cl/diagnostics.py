"""What a reproduction keeps of the paper's networks, as arrays."""

import numpy as np
import torch
from torch import Tensor, nn

from stormkin.learning.inference import in_batches
from stormkin.learning.sws_cl import views
from stormkin.learning.sws_cl.paper import Body, Contrastive
from stormkin.models.terminal import TerminalRecipe


class _Augmented(nn.Module):
    def __init__(self, body: Body) -> None:
        super().__init__()
        self.body = body

    def forward(self, pictures: Tensor) -> Tensor:
        return self.body(views.pair(pictures.float(), "paper")).unflatten(0, (2, -1)).transpose(0, 1)


def embeddings(network: Contrastive, pictures: np.ndarray, labelled: np.ndarray) -> dict[str, np.ndarray]:
    """Each picture's features and their projection, and the features of both views of the labelled ones."""
    torch.manual_seed(0)
    features = in_batches(network.body, pictures)
    return {
        "features": features,
        "projected": in_batches(network.project, features),
        "view_features": in_batches(_Augmented(network.body), pictures[labelled]),
    }


def untrained_features(recipe: TerminalRecipe, pictures: np.ndarray) -> np.ndarray:
    """Residual branches start at zero in timm, so they are switched on here as a plain initialisation has them."""
    torch.manual_seed(recipe.seed)
    body = Body(recipe)
    for layer in body.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.reset_parameters()
    return in_batches(body, pictures)


def augmentation_examples(picture: np.ndarray) -> dict[str, np.ndarray]:
    torch.manual_seed(1)
    original = torch.tensor(picture)[None].float()
    shown = {
        "original": original,
        "paper: turned": views.turned(original),
        "paper: red only": views.red_only(original),
        "jitter": views.jittered(original),
        "crop and resize": views.cropped(original),
        "vertical flip": original.flip(2),
        "horizontal flip": original.flip(3),
        "greyscale": views.grey(original),
    }
    return {name: image[0].permute(1, 2, 0).clamp(0, 1).numpy() for name, image in shown.items()}
