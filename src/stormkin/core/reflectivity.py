"""Radar reflectivity in one byte a cell: half-dBZ steps, with clear and unseen kept apart."""

import numpy as np

GAIN_DBZ, OFFSET_DBZ = 0.5, -32.0
NO_ECHO, STRONGEST, MISSING = 0, 250, 255


def to_codes(dbz: np.ndarray | float) -> np.ndarray:
    """NaN is missing; anything at or below -32 dBZ is no echo."""
    codes = np.round((np.asarray(dbz) - OFFSET_DBZ) / GAIN_DBZ).clip(NO_ECHO, STRONGEST)
    return np.where(np.isnan(codes), MISSING, codes).astype("uint8")


def to_dbz(codes: np.ndarray) -> np.ndarray:
    return np.where(codes == MISSING, np.nan, codes * GAIN_DBZ + OFFSET_DBZ).astype("float32")


def above(codes: np.ndarray, dbz: float) -> np.ndarray:
    """Which cells were seen and are strictly above a level."""
    return (codes > int(np.floor((dbz - OFFSET_DBZ) / GAIN_DBZ))) & (codes != MISSING)
