import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stormkin.core.grid import Grid, centred_axis, resample

GRID = Grid(size_px=20, km_per_px=5)


@given(st.floats(0.7, 14), st.floats(-9, 9), st.sampled_from([1, -1]))
def test_a_sloping_plane_survives_any_pixel_size_offset_and_direction(step_km, offset_km, direction):
    axis = direction * centred_axis(int(200 / step_km) + 2, step_km) + offset_km
    result = resample((2 * axis[:, None] + axis).astype("float32"), axis, axis, GRID)
    np.testing.assert_allclose(result, 2 * GRID.north_km[:, None] + GRID.east_km, atol=1.4)


def test_the_same_grid_is_untouched_and_missing_does_not_spread():
    values = np.random.default_rng(0).random((20, 20), "float32")
    values[3, 4] = np.nan
    np.testing.assert_array_equal(resample(values, GRID.north_km, GRID.east_km, GRID), values)


def test_fine_detail_is_averaged_not_sampled():
    axis = centred_axis(200, 1)
    stripes = np.tile(np.float32([0, 1]), (200, 100))
    assert resample(stripes, axis, axis, GRID) == pytest.approx(0.5, abs=0.03)


def test_outside_the_input_is_missing():
    axis = centred_axis(10, 5)
    result = resample(np.ones((10, 10), "float32"), axis, axis, GRID)
    assert np.isfinite(result[5:15, 5:15]).all()
    assert np.isfinite(result).sum() == 100
