"""Intensity scales."""

import numpy as np

CATEGORY_FLOORS_KT = {"TD": 0, "TS": 34, "C1": 64, "C2": 83, "C3": 96, "C4": 113, "C5": 137}


def saffir_simpson(wind_kt: np.ndarray) -> np.ndarray:
    """Depression, storm or category 1 to 5 for a 1-minute wind, by the NHC's 2012 limits; None for NaN."""
    names = np.array(list(CATEGORY_FLOORS_KT), object)
    passed = np.searchsorted(list(CATEGORY_FLOORS_KT.values()), np.nan_to_num(wind_kt), side="right")
    return np.where(np.isnan(wind_kt), np.array(None), names[passed - 1])
