"""Storm motion from a few frames, and carrying fields along it. Nothing here is learnt.

Velocities are `[scene, (right, down), row, column]`, in grid half-widths an hour.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from stormkin.models.terminal import MAP_GRID

# Coarse to fine: how much the images are blurred, and how wide a window shares one velocity (km).
PASSES_KM = ((24, 200), (16, 100), (10, 50), (6, 36))


class Blur(nn.Module):
    """A Gaussian blur on the map grid, as two matrix products."""

    matrix: Tensor

    def __init__(self, sigma_km: float) -> None:
        super().__init__()
        axis = torch.tensor(MAP_GRID.east_km, dtype=torch.float32)
        weights = (-0.5 * ((axis[:, None] - axis) / sigma_km) ** 2).exp()
        weights[weights < 1e-6] = 0  # Subnormal products are very slow on a CPU.
        self.register_buffer("matrix", weights / weights.sum(dim=1).max(), persistent=False)

    def forward(self, fields: Tensor) -> Tensor:
        return self.matrix @ fields @ self.matrix


def carried(fields: Tensor, shift: Tensor) -> Tensor:
    """Fields moved by `shift`. What arrives from beyond the edge is zero."""
    axis = (torch.arange(fields.shape[-1], device=fields.device) + 0.5) * 2 / fields.shape[-1] - 1
    points = torch.stack(torch.meshgrid(axis, axis, indexing="xy"), dim=-1)
    return functional.grid_sample(fields, points - shift.permute(0, 2, 3, 1), align_corners=False)


class Motion(nn.Module):
    """Lucas and Kanade's least squares over all the earlier frames at once, whatever their ages.

    Clear areas take the scene's mean motion, so that storms can be carried into them.
    """

    def __init__(self) -> None:
        super().__init__()
        self.images = nn.ModuleList(Blur(image_km) for image_km, _ in PASSES_KM)
        self.windows = nn.ModuleList(Blur(window_km) for _, window_km in PASSES_KM)

    def forward(self, echoes: Tensor, seen: Tensor, age_h: Tensor) -> Tensor:
        """`echoes` and `seen` are `[scene, slot, row, column]` on the map grid; slot 0 is now."""
        scenes, slots, size, _ = echoes.shape
        age = age_h[:, 1:, None, None]
        velocity = echoes.new_zeros(scenes, 2, size, size)
        for image, window in zip(self.images, self.windows, strict=True):
            blurred = image(echoes)
            now, earlier = blurred[:, :1], torch.stack([blurred[:, 1:], seen[:, 1:]], dim=2).flatten(0, 1)
            moved = carried(earlier, (velocity[:, None] * age[..., None]).flatten(0, 1)).view(
                scenes, slots - 1, 2, size, size
            )
            mean = functional.pad((moved[:, :, 0] + now) / 2, (1, 1, 1, 1), mode="replicate")
            right = (mean[..., 1:-1, 2:] - mean[..., 1:-1, :-2]) * age * size / 4
            down = (mean[..., 2:, 1:-1] - mean[..., :-2, 1:-1]) * age * size / 4
            change = moved[:, :, 0] - now + right * velocity[:, :1] + down * velocity[:, 1:]
            weight = moved[:, :, 1] * seen[:, :1] / (age + 0.1) ** 2
            terms = (right * right, right * down, down * down, right * change, down * change)
            sums = torch.stack([(term * weight).sum(dim=1) for term in terms], dim=1)
            xx, xy, yy, xc, yc = (window(sums) + 0.1 * sums.mean(dim=(2, 3), keepdim=True)).unbind(dim=1)
            damping = 0.01 * (xx + yy) + 1e-6
            xx, yy = xx + damping, yy + damping
            velocity = (
                torch.stack([yy * xc - xy * yc, xx * yc - xy * xc], dim=1) / (xx * yy - xy * xy)[:, None]
            ).clamp(-1.2, 1.2)
        return velocity
