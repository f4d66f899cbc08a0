"""ResNet trunks, whole or cut short, from timm."""

from collections.abc import Sequence

import timm
from torch import nn

from stormkin.core.errors import StormkinError


def resnet_trunk(name: str, channels: int, blocks: Sequence[int], pretrained: bool) -> tuple[nn.Sequential, int]:
    """The stem and the first `blocks[k]` blocks of each stage, with the width of its output."""
    if not timm.is_model(name) or not name.startswith("resnet"):
        raise StormkinError(f"backbone {name!r} is not one of timm's ResNets, such as resnet18.a1_in1k")
    try:
        full = timm.create_model(name, pretrained=pretrained, in_chans=channels).named_children()
    except Exception as error:  # The hub's client fails in many ways, and the remedy is the same.
        raise StormkinError(
            f"could not get {name} from huggingface.co ({type(error).__name__}); "
            "start from the shipped model, or set pretrained = false in the recipe"
        ) from error
    parts = dict(full)
    stages = [list(parts[f"layer{stage + 1}"].children())[:count] for stage, count in enumerate(blocks)]
    stem = [parts[part] for part in ("conv1", "bn1", "act1", "maxpool")]
    trunk = nn.Sequential(*stem, *(block for stage in stages for block in stage))
    return trunk, [layer for layer in trunk.modules() if isinstance(layer, nn.Conv2d)][-1].out_channels
