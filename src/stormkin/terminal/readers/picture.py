"""Radar pictures, read as their source file describes."""

from collections import Counter
from functools import cache, partial
from pathlib import Path

import numpy as np

from stormkin.core.errors import UnusableFrameError
from stormkin.core.pictures import open_picture
from stormkin.terminal.readers.colours import Legend
from stormkin.terminal.readers.contract import Geometry, Raster, Scan
from stormkin.terminal.source import Source


class PictureReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._legend = cache(partial(Legend, source))

    def scans(self, path: Path) -> list[Scan]:
        return [Scan(str(path), self._source.time_of(path), partial(self.load, path))]

    def load(self, path: Path) -> Raster:
        picture, crop = open_picture(path), self._source.crop
        unknown_colours: Counter[str] = Counter()

        def window(rows: slice, columns: slice) -> np.ndarray:
            left, top = crop.left + columns.start * crop.step, crop.top + rows.start * crop.step
            part = picture.crop((left, top, crop.left + columns.stop * crop.step, crop.top + rows.stop * crop.step))
            rgba = np.asarray(part.convert("RGBA")).view("<u4")[:: crop.step, :: crop.step, 0]
            return self._legend(picture.format == "JPEG").decode(rgba, unknown_colours)

        return Raster(picture_geometry(self._source, picture.size), window, unknown_colours)


def picture_geometry(source: Source, size_px: tuple[int, int]) -> Geometry:
    width, height = size_px
    crop = source.crop
    right, bottom = crop.right or width, crop.bottom or height
    if size_px != (source.size_px or size_px) or not (crop.left < right <= width and crop.top < bottom <= height):
        expected = "{} x {}".format(*source.size_px) if source.size_px else "room for its crop"
        raise UnusableFrameError(f"it is {width} x {height} pixels, and source {source.name} expects {expected}")
    rows, columns = len(range(crop.top, bottom, crop.step)), len(range(crop.left, right, crop.step))
    if source.bounds is None:
        step_km = 2 * (source.half_width_km or 0) / columns
        return Geometry(None, -step_km * columns / 2, step_km * rows / 2, step_km, -step_km, rows, columns)
    box = source.bounds
    step_x, step_y = (box.east - box.west) / columns, (box.south - box.north) / rows
    return Geometry(source.projection, box.west, box.north, step_x, step_y, rows, columns)
