import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stormkin.models.history import pick_history

AGES_H = (0, 3, 6, 12, 24)


def test_history_is_picked_by_age_not_by_count():
    assert list(pick_history(np.arange(0, 48.1, 1 / 6), AGES_H)[-1]) == [288, 270, 252, 216, 144]
    assert list(pick_history(np.array([0.0, 24, 48]), AGES_H)[-1]) == [2, -1, -1, -1, 1]


@given(st.lists(st.integers(1, 1800), min_size=1, max_size=40), st.integers(1, 40))
def test_picks_are_earlier_distinct_and_unmoved_by_later_frames(steps_min, keep):
    hours = np.cumsum(steps_min) / 60
    history = pick_history(hours, AGES_H)
    np.testing.assert_array_equal(pick_history(hours[:keep], AGES_H), history[:keep])
    for index, row in enumerate(history):
        picked = row[row >= 0]
        assert picked[0] == index
        assert (np.diff(picked) < 0).all()
