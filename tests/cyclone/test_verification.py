import numpy as np
import pytest

from stormkin import cyclone


def test_scores_match_a_hand_calculation(storm, estimates):
    scores = cyclone.evaluate(storm).query("kind == 'all'").set_index("lead_h")
    true = storm.wind_kt.to_numpy()
    said = estimates.wind_kt.to_numpy().reshape(-1, 5)
    assert list(scores.index) == [0, 6, 12, 24]  # No label lies 3 h after a 6-hourly frame.
    assert scores.cases[24] == 16
    assert scores.rmse_kt[24] == pytest.approx(np.sqrt(np.mean((said[:-4, 4] - true[4:]) ** 2)), abs=1e-3)
    assert scores.bias_kt[0] == pytest.approx(np.mean(said[:, 0] - true), abs=1e-3)
    held = np.sqrt(np.mean((said[:-2, 0] - true[2:]) ** 2)), np.sqrt(np.mean((true[:-2] - true[2:]) ** 2))
    assert (scores.estimate_persistence_rmse_kt[12], scores.true_persistence_rmse_kt[12]) == pytest.approx(
        held, abs=1e-3
    )
