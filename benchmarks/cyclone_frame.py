"""The time to answer one more cyclone frame, beside the paper's network in eager PyTorch on the same cores."""

import numpy as np
import timm
import torch
from timing import report, side_by_side

from stormkin import cyclone
from stormkin.core.parallel import core_count
from stormkin.cyclone.encoding import embed
from stormkin.cyclone.fields import load_field
from stormkin.cyclone.forecast import timeline
from stormkin.cyclone.readers import read_frames
from stormkin.cyclone.simulation import simulate
from stormkin.models.cyclone import run_head


def main() -> None:
    torch.set_num_threads(core_count())
    paper, rotations = timm.create_model("resnet18", in_chans=1, num_classes=512).eval(), torch.randn(4, 1, 224, 224)
    bundle, frames = cyclone.load_model(), read_frames(simulate(frames=16))
    fields = [load_field(frame, bundle.card.grid, bundle.card.channels) for frame in frames]
    earlier = [embed(bundle, field, frame.lat)[0] for field, frame in zip(fields[:-1], frames, strict=False)]
    times = timeline(frames)

    def ours() -> None:
        run_head(
            bundle.head, bundle.card.recipe, np.stack([*earlier, embed(bundle, fields[-1], frames[-1].lat)[0]]), times
        )

    with torch.inference_mode():
        report(
            side_by_side(
                {"stormkin: encoder and transformer": ours, "paper, eager PyTorch": lambda: paper(rotations)}, 40
            )
        )


if __name__ == "__main__":
    main()
