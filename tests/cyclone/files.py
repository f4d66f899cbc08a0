"""Generated files in the true layouts."""

import pickle

import h5py
import numpy as np
import pandas as pd
import xarray as xr
from PIL import Image

KM_PER_DEGREE = 111.195


def on_degrees(image, lat, lon, step_deg=0.07, count=301):
    """A simulated frame set into a latitude-longitude grid whose row 0 is south."""
    offsets = (np.arange(count) - count // 2) * step_deg
    east_km = offsets * KM_PER_DEGREE * np.cos(np.radians(lat))
    values = image.sortby("y").interp(y=offsets * KM_PER_DEGREE, x=east_km).fillna(294.0).to_numpy()
    return xr.DataArray(values, {"lat": lat + offsets, "lon": lon + offsets}, name="ir", attrs={"units": "K"})


def write_hursat(path, image, time, lat=15.0, lon=140.0, wind_kt=50.0, view_angle=30.0, sid="2026244N15140"):
    field = on_degrees(image, lat, lon)
    days = (pd.Timestamp(time) - pd.Timestamp(0)) / pd.Timedelta(days=1) - 5e-10
    scalars = {"CentLat": lat, "CentLon": lon, "WindSpd": wind_kt, "CentPrs": 990.0, "VZA": view_angle}
    data = xr.Dataset(
        {name: ("htime", np.float32([value])) for name, value in scalars.items()}
        | {
            "IRWIN": (("htime", "lat", "lon"), field.to_numpy()[None], {"units": "Kelvin"}),
            "IRWVP": (("htime", "lat", "lon"), field.to_numpy()[None].clip(max=245), {"units": "Kelvin"}),
        },
        {"htime": ("htime", [days], {"units": "days since 1970-01-01 00:00"}), "lat": field.lat, "lon": field.lon},
        {"TC_serial_number": sid},
    )
    packing = {"dtype": "int16", "scale_factor": 0.01, "add_offset": 200.0, "_FillValue": -20100}
    data.to_netcdf(path, engine="h5netcdf", encoding={"IRWIN": dict(packing), "IRWVP": dict(packing)})
    return path


def to_grey(kelvin):
    return np.round((310 - np.asarray(kelvin)) * 1.8).clip(0, 244).astype("uint8")


def write_frame_list(folder, *storms, **columns):
    """PNG pictures, a calibration table whose top greys are blank, and the list."""
    folder.mkdir(exist_ok=True)
    greys = np.arange(256)
    calibration = pd.DataFrame({"grey": greys, "kelvin": np.where(greys < 245, 310 - greys / 1.8, np.nan)})
    calibration.to_csv(folder / "calibration.csv", index=False)
    tables = []
    for storm in storms:
        table = storm.drop_dims(["y", "x"]).to_dataframe().reset_index().assign(storm=storm.storm)
        table["path"] = [f"{storm.storm}-{index}.png" for index in range(len(table))]
        for name, image in zip(table.path, storm.ir, strict=True):
            Image.fromarray(to_grey(image)).save(folder / name, compress_level=1)
        tables.append(table)
    listed = pd.concat(tables).assign(km_per_px=5.0, calibration="calibration.csv", **columns)
    listed.to_csv(folder / "frames.csv", index=False)
    return folder / "frames.csv"


def write_tcir(path, matrix, info):
    """`info` as pandas stores a "fixed" table: numbers in one block, and text pickled in another."""
    numbers, text = info.select_dtypes("number"), info.select_dtypes(exclude="number")
    with h5py.File(path, "w") as file:
        file.create_dataset("matrix", (len(info), 201, 201, 4), "float32", matrix, chunks=(1, 201, 201, 4))
        group = file.create_group("info")
        group["block0_items"], group["block0_values"] = np.array(numbers.columns, "S"), numbers.to_numpy(float)
        group["block1_items"] = np.array(text.columns, "S")
        pickled = pickle.dumps(np.asfortranarray(text.to_numpy(object)), protocol=4)
        group.create_dataset("block1_values", (1,), h5py.vlen_dtype("uint8"))[0] = np.frombuffer(pickled, "uint8")
    return path
