"""Radar reflectivity in one byte a cell: half-dBZ steps, with clear and unseen kept apart."""

import numpy as np

GAIN_DBZ, OFFSET_DBZ = 0.5, -32.0
NO_ECHO, STRONGEST, MISSING = 0, 250, 255


def to_codes(dbz: np.ndarray | float) -> np.ndarray:
    """NaN is missing; anything at or below -32 dBZ is no echo. Rounding up keeps "above 40" exact."""
    codes = np.ceil((np.asarray(dbz) - OFFSET_DBZ) / GAIN_DBZ - 0.01).clip(NO_ECHO, STRONGEST)
    return np.where(np.isnan(codes), MISSING, codes).astype("uint8")


def to_dbz(codes: np.ndarray) -> np.ndarray:
    return np.where(codes == MISSING, np.nan, codes * GAIN_DBZ + OFFSET_DBZ).astype("float32")


def above(codes: np.ndarray, dbz: float) -> np.ndarray:
    """Which cells were seen and are strictly above a level."""
    return (codes > int(np.floor((dbz - OFFSET_DBZ) / GAIN_DBZ))) & (codes != MISSING)


def rate_to_dbz(mm_per_h: np.ndarray, factor: float = 200, exponent: float = 1.6) -> np.ndarray:
    """Z = 200 R^1.6 (Marshall and Palmer) by default. Composites hold absurd peaks, so 70 dBZ is the top."""
    return (10 * np.log10(factor * np.maximum(mm_per_h, 1e-6) ** exponent)).clip(max=70)
