import math

import numpy as np

from tenshot.media import examples
from tenshot.media.domain import Domain
from tenshot.media.examples import load_examples

MANY = [np.full((8, 12, 3), level % 256, np.uint8) for level in range(3000)]


def test_thousands_are_sampled_within_each_limit(monkeypatch):
    loaded = load_examples(MANY, Domain(), "source", 32, 50, math.inf, 0)
    assert [each.shape for each in loaded] == [(32, 48, 3)] * 50
    assert max(each[0, 0, 0] for each in loaded) > 50  # not just the first files
    assert len(load_examples(MANY, Domain(), "source", 32, 50, 0, 0)) == 10
    monkeypatch.setattr(examples, "_MAX_BYTES", 3.5 * loaded[0].nbytes)
    assert len(load_examples(MANY, Domain(), "source", 32, 50, math.inf, 0)) == 4
