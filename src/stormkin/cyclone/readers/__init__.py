"""From whatever a user has to frames. Nothing after this package knows a file format."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import cast

import h5py
import xarray as xr

from stormkin.core.cf import NETCDF_SUFFIXES
from stormkin.core.errors import StormkinError, UnusableFrameError, unusable_if_unreadable
from stormkin.core.pictures import PICTURE_SUFFIXES
from stormkin.core.storage import PathLike, visible_files
from stormkin.cyclone.readers import frame_list, gridded, hursat, tcir
from stormkin.cyclone.readers.contract import Frame, unusable
from stormkin.cyclone.readers.prepared import MANIFEST, PreparedSet

Input = PathLike | xr.Dataset | xr.DataArray | Frame
Inputs = Input | Iterable[Input]

_LIST_SUFFIXES = {".csv", ".tsv", ".txt"}
_DATA_SUFFIXES = NETCDF_SUFFIXES | {".h5", ".hdf5", ".hdf"}


def read_frames(inputs: Inputs, labelled: bool = False) -> list[Frame]:
    """List the frames in files, folders, frame lists and xarray objects. No image is decoded yet."""
    if isinstance(inputs, Frame):
        return [inputs]
    if isinstance(inputs, xr.Dataset | xr.DataArray):
        return gridded.read_object(inputs)
    if not isinstance(inputs, str | os.PathLike):
        return [frame for item in cast(Iterable[Input], inputs) for frame in read_frames(item, labelled)]
    path = Path(inputs)
    if not path.exists():
        raise StormkinError(f"{path} does not exist")
    if path.is_dir():
        return _read_folder(path, labelled)
    return frame_list.read(path, read_file, labelled) if path.suffix.lower() in _LIST_SUFFIXES else read_file(path)


def read_file(path: Path) -> list[Frame]:
    """The frames in one file; a bad file gives one frame that says what is wrong with it."""
    try:
        if path.suffix.lower() in PICTURE_SUFFIXES:
            raise UnusableFrameError("a picture needs a frame list that gives its time, pixel size and calibration")
        with unusable_if_unreadable():
            if h5py.is_hdf5(path):
                with h5py.File(path) as file:
                    if hursat.recognises(file):
                        return hursat.read(file, path)
                    if tcir.recognises(file):
                        return tcir.read(file, path)
            return gridded.read_file(path)
    except StormkinError as error:
        return [unusable(str(path), str(error))]


def _read_folder(folder: Path, labelled: bool) -> list[Frame]:
    if (folder / MANIFEST).is_file():
        return PreparedSet.open(folder).frames()
    if (folder / "frames.csv").is_file():
        return frame_list.read(folder / "frames.csv", read_file, labelled)
    files = [path for path in visible_files(folder) if path.suffix.lower() in _DATA_SUFFIXES]
    if not files:
        raise StormkinError(f"{folder} has no netCDF files and no frames.csv; pictures need a frame list")
    return [frame for path in files for frame in read_file(path)]
