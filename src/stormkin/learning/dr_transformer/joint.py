"""The default method: the extractor and the transformer trained together, through time."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stormkin.learning import export
from stormkin.learning.dr_transformer import losses
from stormkin.learning.dr_transformer.batches import TrainingFrames, assemble, epoch_plan
from stormkin.learning.dr_transformer.network import (
    TYPICAL_HPA,
    TYPICAL_KT,
    UNIT_HPA,
    UNIT_KM,
    UNIT_KT,
    DRTransformer,
    Encoder,
    Head,
)
from stormkin.learning.loop import Run, fit
from stormkin.models.bundle import ENCODER, HEAD, WEIGHTS
from stormkin.models.cyclone import HEAD_BLOCK, RAPID_RISE_KT, CycloneRecipe
from stormkin.models.history import CONTEXT_SIZE

LEAD_WEIGHTS = (1.0, 0.3, 0.4, 0.3, 0.25)
TWICE_SEEN = 3  # Frames of a batch that get a second rotation, for the RI loss.


class Objective(nn.Module):
    def __init__(self, network: DRTransformer, recipe: CycloneRecipe) -> None:
        super().__init__()
        self.network, self.recipe = network, recipe

    def forward(
        self, fields: Tensor, history: Tensor, context: Tensor, wind_kt: Tensor, pressure_hpa: Tensor
    ) -> Tensor:
        extractor, temporal, recipe = self.network.extractor, self.network.temporal, self.recipe
        count, twice = len(fields), torch.randperm(len(fields), device=fields.device)[:TWICE_SEEN]
        views, centre_km = extractor.view.jittered(torch.cat([fields, fields[twice]]), recipe.centre_jitter_km)
        embeddings, seen_centre_km = extractor(views)
        wind, log_spread, pressure, rapid = temporal(embeddings[history.clamp(min=0)], context, (history >= 0).float())

        true = (wind_kt - TYPICAL_KT) / UNIT_KT
        miss = (wind.detach() - true.nan_to_num()).abs()
        rise_kt = wind_kt - wind_kt[:, :1]
        rose = functional.binary_cross_entropy_with_logits(rapid, (rise_kt >= RAPID_RISE_KT).float(), reduction="none")
        unit = functional.normalize(embeddings, dim=1)
        return (
            _huber(wind, true)
            + 0.3 * _huber(temporal.alone(embeddings[:count]).float(), true)
            + 0.1 * _huber(pressure, (pressure_hpa - TYPICAL_HPA) / UNIT_HPA)
            + 0.03 * _over_leads(miss / log_spread.exp() + log_spread, true)  # The Laplace likelihood.
            + 0.5 * _over_leads(rose, rise_kt)
            + 0.1 * functional.smooth_l1_loss(seen_centre_km / UNIT_KM, centre_km / UNIT_KM)
            + recipe.dc_weight * losses.distance_consistency(unit[:count], wind_kt[:, 0], unit[:count], wind_kt[:, 0])
            + recipe.ri_weight * losses.rotation_invariance(torch.stack([unit[twice], unit[count:]]))
        )


def _huber(said: Tensor, true: Tensor) -> Tensor:
    return _over_leads(functional.smooth_l1_loss(said, true.nan_to_num(), beta=0.5, reduction="none"), true)


def _over_leads(each: Tensor, label: Tensor) -> Tensor:
    return (each * label.isfinite() * each.new_tensor(LEAD_WEIGHTS)).sum(dim=1).mean()


def train(frames: TrainingFrames, recipe: CycloneRecipe, run: Run, start: bytes | None) -> dict[str, bytes]:
    """The files of a bundle, trained from the weights in `start` if there are any."""
    torch.manual_seed(recipe.seed)
    network = DRTransformer(recipe, recipe.pretrained and start is None)
    if start is not None:
        export.load_safetensors(network, start)
    plan = [runs for epoch in range(recipe.epochs) for runs in epoch_plan(frames, recipe, run.random(epoch, 1))]
    fit(
        "Training",
        Objective(network, recipe),
        lambda module: torch.optim.AdamW(
            module.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True
        ),
        lambda step: assemble(frames, plan[step], recipe, run.random(step, 2)),
        len(plan),
        run,
        freeze_norm_after=recipe.freeze_norm_after,
    )
    head = Head(network.temporal, with_pressure=bool(np.isfinite(frames.pressure_hpa).any()))
    slots = (HEAD_BLOCK, len(recipe.history_ages_h))
    example = {
        "embeddings": torch.zeros(*slots, recipe.embedding_size),
        "context": torch.zeros(*slots, CONTEXT_SIZE),
        "present": torch.ones(slots),
    }
    return {
        ENCODER: export.to_onnx(Encoder(network.extractor), frames.example(), Encoder.OUTPUTS),
        HEAD: export.to_onnx(head, example, head.outputs),
        WEIGHTS: export.to_safetensors(network),
    }
