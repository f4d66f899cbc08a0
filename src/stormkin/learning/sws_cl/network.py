"""The encoder (recent frames to an embedding and forecast maps) and the head (maps to zones)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from stormkin.learning.sws_cl.motion import Blur, Motion, carried
from stormkin.models.terminal import (
    ABOVE,
    CELLS_PER_BLOCK,
    FORECAST_LEADS_MIN,
    LEVELS_DBZ,
    MAP_GRID,
    SEEN,
    STRENGTH,
    TerminalRecipe,
)

LOOK_CHANNELS = 3
WINDOW_CELLS = 20  # The embedding covers 160 km: the zones, and what is about to enter them.
PATCHES = 6
EMBEDDING_SIZE = LOOK_CHANNELS * PATCHES**2
CARRIED, STAYING, HINTS = 10, 4, 2
DROPOUT = 0.12
UNMOVED_DBZ = (30, 40)


def _convolution(before: int, after: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, size, stride, (size - 1) // 2 * dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


def patches(windows: Tensor) -> Tensor:
    """A window as overlapping 40 km patches in place, the inner ones counting most. North stays up."""
    axis = torch.linspace(-1, 1, PATCHES, device=windows.device)
    return (functional.avg_pool2d(windows, 5, 3) * (-0.5 * (axis[:, None] ** 2 + axis**2)).exp()).flatten(1)


class Body(nn.Module):
    """Works in the storms' own frame of reference, so that it need learn only growth, decay and doubt."""

    def __init__(self, recipe: TerminalRecipe) -> None:
        super().__init__()
        width, earlier = recipe.width, len(recipe.history_ages_min) - 1
        self.recipe = recipe
        self.motion, self.spread = Motion(), Blur(16)
        inputs = (
            2 + len(LEVELS_DBZ) + earlier * (2 + len(recipe.tracked_dbz)) + recipe.sees_unmoved * 2 * len(UNMOVED_DBZ)
        )
        self.fine = nn.Sequential(_convolution(inputs, width, 2, 2), _convolution(width, width))
        self.middle = nn.Sequential(
            _convolution(width, width * 3 // 2, 4, 2), _convolution(width * 3 // 2, width * 3 // 2)
        )
        self.coarse = nn.Sequential(_convolution(width * 3 // 2, 2 * width, 4, 2), _convolution(2 * width, 2 * width))
        self.from_coarse = nn.Conv2d(2 * width + 1, width * 3 // 2, 1)
        self.from_middle = nn.Conv2d(width * 3 // 2, width, 1)
        self.merge = _convolution(width, width * 3 // 4)
        self.look = nn.Conv2d(width * 3 // 4, LOOK_CHANNELS, 1)
        self.state = nn.Conv2d(width * 3 // 4, CARRIED + STAYING, 1)
        self.steer = nn.Conv2d(width * 3 // 2, 3, 1)
        self.decoders = nn.ModuleList(
            nn.Sequential(
                _convolution(2 * CARRIED + STAYING, 16, 1),
                _convolution(16, 16),
                nn.Conv2d(16, len(LEVELS_DBZ) + HINTS, 1),
            )
            for _ in FORECAST_LEADS_MIN
        )
        nn.init.zeros_(self.steer.weight)
        nn.init.zeros_(self.steer.bias)  # type: ignore[arg-type]

    def dropout_masks(self, counts: Tensor) -> tuple[Tensor, ...]:
        """For the middle and coarse channels. Drawn for the whole batch, so any number of processes gets the same."""
        return tuple(
            functional.dropout(counts.new_ones(len(counts), channels, 1, 1), share)
            for channels, share in (
                (self.from_middle.in_channels, DROPOUT),
                (self.from_coarse.in_channels - 1, 2 * DROPOUT),
            )
        )

    def forward(
        self, counts: Tensor, age_min: Tensor, middle_kept: Tensor | int = 1, coarse_kept: Tensor | int = 1
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Look features, `[scene, lead, channel, row, column]` maps, and velocity. An absent slot is all zeros."""
        with torch.no_grad(), torch.autocast(counts.device.type, enabled=False):
            inputs, velocity = self._aligned(counts.float(), age_min / 60)
        fine = self.fine(inputs.contiguous(memory_format=torch.channels_last))
        middle = self.middle(fine) * middle_kept
        coarse = self.coarse(middle) * coarse_kept
        speed = functional.avg_pool2d(velocity.norm(dim=1, keepdim=True), 4)
        middle = middle + _doubled(self.from_coarse(torch.cat([coarse, speed], dim=1)))
        features = self.merge(fine + _doubled(self.from_middle(middle.relu())))
        moving, staying = self.state(features).float().split([CARRIED, STAYING], dim=1)
        steering = self.spread(_doubled(self.steer(middle)).float())
        steered = velocity * (1 + 0.3 * steering[:, :1]) + 0.1 * steering[:, 1:]
        maps = []
        for lead_min, decoder in zip(FORECAST_LEADS_MIN, self.decoders, strict=True):
            arrived = carried(moving, steered * lead_min / 60)
            maps.append(decoder(torch.cat([arrived, self.spread(arrived), staying], dim=1)).float())
        return self.look(features).float(), torch.stack(maps, dim=1) - 4 * _is_level(counts.device), velocity

    def _aligned(self, counts: Tensor, age_h: Tensor) -> tuple[Tensor, Tensor]:
        """The present frame, and how each earlier one differs from it once carried up to the present."""
        scenes, slots, _, size, _ = counts.shape
        seen, strength = counts[:, :, SEEN] / CELLS_PER_BLOCK, counts[:, :, STRENGTH] / 80

        def share(level_dbz: int, which: slice) -> Tensor:
            return (counts[:, which, ABOVE.start + LEVELS_DBZ.index(level_dbz)] / CELLS_PER_BLOCK).sqrt()

        shares = {level: share(level, slice(None)) for level in sorted({*self.recipe.tracked_dbz, *UNMOVED_DBZ})}
        now = [shares[level][:, :1] if level in shares else share(level, slice(1)) for level in LEVELS_DBZ]
        recent = slice(self.recipe.motion_slots)
        echoes = functional.avg_pool2d(0.5 * strength[:, recent] + share(35, recent), 2)
        velocity = self.motion(echoes, functional.avg_pool2d(seen[:, recent], 2), age_h[:, recent])
        shift = _doubled(velocity)[:, None] * age_h[:, 1:, None, None, None]
        tracked = [seen, strength, *(shares[level] for level in self.recipe.tracked_dbz)]
        earlier = torch.stack([field[:, 1:] for field in tracked], dim=2)
        moved = carried(earlier.flatten(0, 1), shift.flatten(0, 1)).view(scenes, slots - 1, -1, size, size)
        present = torch.stack([field[:, :1] for field in tracked[1:]], dim=2)
        change = 2 * (present * moved[:, :, :1] - moved[:, :, 1:])
        inputs = [seen[:, :1], strength[:, :1], *now, 0.3 * moved[:, :, 0], change.flatten(1, 2)]
        if self.recipe.sees_unmoved:  # Storms that keep forming in one place, as over hills, go on doing so.
            inputs += [shares[level][:, -1:] for level in UNMOVED_DBZ]
            inputs += [shares[level][:, 1:].mean(dim=1, keepdim=True) for level in UNMOVED_DBZ]
        return torch.cat(inputs, dim=1), velocity


def _is_level(device: torch.device) -> Tensor:
    """Heavy echo is rare, so its log-odds start low."""
    return (torch.arange(len(LEVELS_DBZ) + HINTS, device=device) < len(LEVELS_DBZ))[:, None, None]


class Encoder(nn.Module):
    OUTPUTS = ("embedding", "maps", "motion_km_h")

    def __init__(self, body: Body) -> None:
        super().__init__()
        self.body = body

    def forward(self, counts: Tensor, age_min: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        look, maps, velocity = self.body(counts, age_min)
        inner = slice((MAP_GRID.size_px - WINDOW_CELLS) // 2, (MAP_GRID.size_px + WINDOW_CELLS) // 2)
        right, down = (velocity[..., inner, inner].mean(dim=(2, 3)) * MAP_GRID.half_width_km).unbind(dim=1)
        return functional.normalize(patches(look[..., inner, inner])), maps, torch.stack([-down, right], dim=1)


class Head(nn.Module):
    """Pools the maps over any zone. A small network turns the expected share into the chance of passing a limit."""

    OUTPUTS = ("probability",)

    def __init__(self) -> None:
        super().__init__()
        self.judge = nn.Sequential(nn.Linear(HINTS + 6, 32), nn.GELU(), nn.Linear(32, 1))

    def log_odds(self, maps: Tensor, cover: Tensor, levels: Tensor, blocked_share: Tensor) -> Tensor:
        """`[scene, lead, zone]`, for `cover[zone, row, column]`, weights on `LEVELS_DBZ`, and each zone's limit."""
        level_maps, hints = maps.flatten(3).split([len(LEVELS_DBZ), HINTS], dim=2)
        share = (level_maps * levels[:, None]).sum(dim=2, keepdim=True).sigmoid()
        cells = cover.sum(dim=(1, 2))
        pooled = torch.cat([share, share.square(), share * hints], dim=2) @ (cover.flatten(1).T / cells)
        mean = pooled[:, :, 0] + 1e-5
        excess = mean.log() - blocked_share.log()
        lead = torch.arange(maps.shape[1], device=maps.device)[:, None].float()
        features = torch.broadcast_tensors(
            excess / 2,
            (pooled[:, :, 1] / mean + 1e-4).log() / 2 + 1,
            *(pooled[:, :, 2:] / mean[:, :, None]).unbind(dim=2),
            cells.log() - 3,
            blocked_share.log() + 4,
            lead,
            (levels * torch.linspace(-2, 1, len(LEVELS_DBZ), device=maps.device)).sum(),
        )
        return 1.3 * excess - 0.7 + self.judge(torch.stack(features, dim=-1))[..., 0].float()

    def forward(self, maps: Tensor, cover: Tensor, levels: Tensor, blocked_share: Tensor) -> Tensor:
        return self.log_odds(maps, cover, levels, blocked_share).sigmoid()
