"""The default method: the contrastive embedding and the next hour's maps, learnt together without labels."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from stormkin.learning import export
from stormkin.learning.loop import Run, adamw, fit
from stormkin.learning.processes import shared_out
from stormkin.learning.sws_cl import losses
from stormkin.learning.sws_cl.batches import TrainingScenes, assemble
from stormkin.learning.sws_cl.network import WINDOW_CELLS, Body, Encoder, Head, patches
from stormkin.models.bundle import ENCODER, HEAD, WEIGHTS
from stormkin.models.terminal import (
    ABOVE,
    CELLS_PER_BLOCK,
    LEVELS_DBZ,
    MAP_GRID,
    SEEN,
    STRENGTH,
    ZONE_BLOCK,
    TerminalRecipe,
)

USUAL_LEVEL, USUAL_SHARE = LEVELS_DBZ.index(40), 0.02
WINDOWS_PER_SCENE = 4
ZOOM, STRENGTHEN = 0.15, 0.25
MILD_TURN_DEG, MILD_SHIFT_KM = 6, 4  # The paper's 20 degrees would move a storm from one gate to the next.


class Objective(nn.Module):
    def __init__(self, recipe: TerminalRecipe) -> None:
        super().__init__()
        self.body, self.head, self.recipe = Body(recipe), Head(), recipe

    def forward(self, counts: Tensor, age_min: Tensor, future: Tensor, cover: Tensor) -> Tensor:
        counts, future = _varied(counts, future)
        look, maps, _ = shared_out(self.body, counts, age_min, *self.body.dropout_masks(counts))
        later = future.float() / CELLS_PER_BLOCK
        # Only what was seen, both now and later, can be a target.
        later[:, :, SEEN] *= counts[:, :1, SEEN] / CELLS_PER_BLOCK
        coarse = functional.avg_pool2d(later.flatten(1, 2), 2).unflatten(1, later.shape[1:3])
        cells = functional.binary_cross_entropy_with_logits(
            maps[:, :, : len(LEVELS_DBZ)], coarse[:, :, ABOVE], (coarse[:, :, SEEN, None] > 0.99).float()
        )
        any_level = int(torch.randint(len(LEVELS_DBZ), ()))
        any_share = (USUAL_SHARE * torch.randn(len(cover), device=cover.device).exp()).clamp(max=0.6)
        return (
            2 * cells
            + self._zones(maps, later, cover, USUAL_LEVEL, torch.full_like(any_share, USUAL_SHARE))
            + 0.3 * self._zones(maps, later, cover, any_level, any_share)
            + self.recipe.contrastive_weight * self._contrastive(look, counts[:, 0], coarse[:, 0])
        )

    def _zones(self, maps: Tensor, later: Tensor, cover: Tensor, level: int, blocked_share: Tensor) -> Tensor:
        weights = (cover.flatten(1) / cover.sum(dim=(1, 2))[:, None]).T
        seen, share = (field.flatten(2) @ weights for field in (later[:, :, SEEN], later[:, :, ABOVE][:, :, level]))
        levels = torch.eye(len(LEVELS_DBZ), device=maps.device)[level]
        log_odds = self.head.log_odds(maps, functional.avg_pool2d(cover, 2), levels, blocked_share)
        return functional.binary_cross_entropy_with_logits(
            log_odds, (share >= blocked_share).float(), (seen > 0.95).float()
        )

    def _contrastive(self, look: Tensor, now: Tensor, soon: Tensor) -> Tensor:
        """Any point can stand in for an airport. Positives are mild views of it, and scenes that look and go alike."""
        shares = functional.avg_pool2d(now[:, ABOVE].float() / CELLS_PER_BLOCK, 2)
        truth = torch.stack(
            [0.4 * shares[:, 0], shares[:, 1], 3 * shares[:, USUAL_LEVEL], 2 * soon[:, ABOVE][:, USUAL_LEVEL]], dim=1
        )
        look_windows, true_windows = _mild_windows(torch.cat([look, truth], dim=1)).split([look.shape[1], 4], dim=1)
        alike = losses.likeness((patches(true_windows) + 1e-6) ** 0.7, floor=0.003).detach()
        positives = (alike / self.recipe.temperature).fill_diagonal_(-1e4).softmax(dim=1)
        unit = functional.normalize(patches(look_windows))
        # The second term makes the cosine itself a measure of likeness, which the match grades rely on.
        return losses.nt_xent(unit, positives, self.recipe.temperature) + 20 * functional.mse_loss(unit @ unit.T, alike)


def _varied(*series: Tensor) -> list[Tensor]:
    """Each scene turned, mirrored, resized and made stronger or weaker, its next hour with it.

    An archive has few storm days, and without this the network learns them by heart.
    """
    (scenes, _, channels, size, _), device = series[0].shape, series[0].device
    angle, zoom, mirror, stronger = torch.rand(4, scenes, device=device) * 2 - 1
    cos, sin = ((ZOOM * zoom).exp() * wave(math.pi * angle) for wave in (torch.cos, torch.sin))
    placement = torch.stack([cos * mirror.sign(), -sin, 0 * sin, sin * mirror.sign(), cos, 0 * sin], dim=1)
    # Only the cells' numbers are resampled, and the bytes then fetched by number. Zero is beyond the edge.
    numbers = torch.arange(1.0, size**2 + 1, device=device).view(1, 1, size, size).expand(scenes, -1, -1, -1)
    with torch.autocast(device.type, enabled=False):
        points = functional.affine_grid(placement.view(-1, 2, 3), list(numbers.shape), align_corners=False)
        picks = functional.grid_sample(numbers, points, "nearest", align_corners=False).long().view(scenes, 1, 1, -1)
    # Stronger: each level takes on part of the area of the level below it. Weaker: of the level above.
    levels = torch.eye(len(LEVELS_DBZ), device=device)
    below, above = torch.cat([levels[:1], levels[:-1]]), torch.cat([levels[1:], 0 * levels[:1]])
    shift = STRENGTHEN * stronger[:, None, None]
    mixing = torch.eye(channels, device=device).repeat(scenes, 1, 1)
    mixing[:, ABOVE, ABOVE] = torch.lerp(levels, torch.where(shift > 0, below, above), shift.abs())
    mixing[:, STRENGTH, STRENGTH] += 0.2 * shift.flatten()
    moved = (
        functional.pad(frames.flatten(3), (1, 0)).gather(3, picks.expand(*frames.shape[:3], -1)) for frames in series
    )
    return [(mixing[:, None] @ frames.float()).unflatten(3, (size, size)) for frames in moved]


def _mild_windows(fields: Tensor) -> Tensor:
    """Two slightly different views of each of a few random windows in every scene."""
    scenes, device = len(fields), fields.device
    reach, views = WINDOW_CELLS / MAP_GRID.size_px, (scenes, WINDOWS_PER_SCENE, 2)
    centres = (1 - reach) * (2 * torch.rand(scenes, WINDOWS_PER_SCENE, 1, 2, device=device) - 1)
    centres = centres + MILD_SHIFT_KM / MAP_GRID.half_width_km * torch.randn(*views, 2, device=device)
    angle = math.radians(MILD_TURN_DEG) * (2 * torch.rand(views, device=device) - 1)
    turn = reach * torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], dim=-1).view(-1, 2, 2)
    placement = torch.cat([turn, centres.view(-1, 2, 1)], dim=2)
    points = functional.affine_grid(placement, [len(placement), 1, WINDOW_CELLS, WINDOW_CELLS], align_corners=False)
    sampled = functional.grid_sample(fields, points.float().view(scenes, -1, WINDOW_CELLS, 2), align_corners=False)
    return sampled.unflatten(2, (-1, WINDOW_CELLS)).transpose(1, 2).flatten(0, 1)


def train(scenes: TrainingScenes, recipe: TerminalRecipe, run: Run, start: bytes | None) -> dict[str, bytes]:
    """The files of a bundle, trained from the weights in `start` if there are any."""
    torch.manual_seed(recipe.seed)
    objective = Objective(recipe).to(memory_format=torch.channels_last)
    if start is not None:
        export.load_safetensors(objective, start)
    fit(
        "Training",
        objective,
        adamw(recipe.learning_rate, recipe.weight_decay),
        lambda step: assemble(scenes, recipe.batch_frames, run.random(step, 1)),
        recipe.steps,
        run,
    )
    return exported(objective, scenes.counts.shape[1:])


def exported(objective: Objective, frame_shape: tuple[int, ...]) -> dict[str, bytes]:
    encoder, slots = Encoder(objective.body).eval(), (1, len(objective.recipe.history_ages_min))
    frames = {"counts": torch.zeros(*slots, *frame_shape), "age_min": torch.zeros(slots)}
    zones = {
        "maps": encoder(**frames)[1].detach().contiguous(),
        "cover": torch.ones(ZONE_BLOCK, MAP_GRID.size_px, MAP_GRID.size_px),
        "levels": torch.ones(len(LEVELS_DBZ)),
        "blocked_share": torch.ones(ZONE_BLOCK),
    }
    return {
        ENCODER: export.to_onnx(encoder, frames, Encoder.OUTPUTS),
        HEAD: export.to_onnx(objective.head, zones, Head.OUTPUTS),
        WEIGHTS: export.to_safetensors(objective),
    }
