import numpy as np

from stormkin.core.reflectivity import to_codes
from stormkin.models.terminal import block_counts


def test_block_counts_against_plain_sums():
    dbz = np.random.default_rng(0).choice([np.nan, -32, 14, 21, 40, 40.5, 70], (256, 256))
    dbz[:4, :4] = 70
    counts = block_counts(to_codes(dbz))
    for channel, cells in ((0, np.isfinite(dbz)), (2, dbz > 20), (5, dbz > 40), (7, dbz > 50)):
        np.testing.assert_array_equal(counts[channel], cells.reshape(64, 4, 64, 4).sum(axis=(1, 3)))
    assert counts[1, 0, 0] == 16 * 15
