"""The paper's method and its rivals as a bundle: the extractor first, then the model over time."""

import torch
from torch import nn

from stormkin.learning import export
from stormkin.learning.dr_transformer.batches import TrainingFrames
from stormkin.learning.dr_transformer.extractor_stage import train_extractor
from stormkin.learning.dr_transformer.temporal_stage import train_head
from stormkin.learning.loop import Run
from stormkin.models.bundle import ENCODER, HEAD, WEIGHTS
from stormkin.models.cyclone import CycloneRecipe


def train(frames: TrainingFrames, recipe: CycloneRecipe, run: Run) -> dict[str, bytes]:
    extractor, embeddings = train_extractor(frames, recipe, run)
    head = train_head(frames, embeddings, extractor.read_out, recipe, run)
    slots = (1, len(recipe.history_ages_h))
    example = {
        "embeddings": torch.zeros(*slots, recipe.embedding_size),
        "present": torch.ones(slots),
        "earlier_kt": torch.zeros(slots),
    }
    return {
        ENCODER: export.to_onnx(extractor, frames.example(), ("embedding",)),
        HEAD: export.to_onnx(head, example, head.OUTPUTS),
        WEIGHTS: export.to_safetensors(
            nn.ModuleDict({"extractor": extractor, "sequence": head.sequence or nn.Identity()})
        ),
    }
