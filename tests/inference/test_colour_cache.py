import numpy as np
import pytest
from pictures import model_of, random_retoucher

from tenshot.inference import translation
from tenshot.inference.colour_cache import ColourCache
from tenshot.translators.retoucher import Retoucher

PICTURE = np.random.default_rng(0).integers(0, 256, (60, 70, 3), np.uint8)


def test_each_colour_is_translated_once_and_black_is_a_result_too():
    seen = []

    def negative(pixels):
        seen.extend(map(tuple, pixels[0]))
        return 255 - pixels

    cache, picture = ColourCache(negative), PICTURE // 85 * 85
    for part in (picture[:1, :9], picture, picture[::-1, ::2]):
        assert np.array_equal(cache(part), 255 - part)
    assert len(seen) == len(set(seen)) == len(np.unique(picture.reshape(-1, 3), axis=0))


@pytest.mark.parametrize(
    ("parts", "options", "cached"),
    [
        (["table"], {}, True),
        (["table"], {"strength": 0.4}, True),
        (["table"], {"mask": PICTURE[..., 0]}, False),
        (["exposure", "table"], {}, False),
        (["table", "shading"], {}, False),
        (["table", "gate"], {}, False),
    ],
)
def test_it_changes_no_result(parts, options, cached, monkeypatch):
    retoucher, made = Retoucher(3, 3, parts), []
    retoucher.colour.load_state_dict(random_retoucher().colour.state_dict(), strict=False)
    model = model_of(retoucher)
    expected = model.translate(PICTURE, **options)
    monkeypatch.setattr(translation, "_CACHED_PIXELS", 500)
    monkeypatch.setattr(translation, "ColourCache", lambda x: made.append(x) or ColourCache(x))
    assert np.array_equal(model.translate(PICTURE, **options), expected)
    assert bool(made) == cached and not np.array_equal(expected, PICTURE)
