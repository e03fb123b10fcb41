"""Translating each 8-bit colour once, for a model that only maps colours."""

from collections.abc import Callable

import cv2
import numpy as np

from tenshot.io.picture import Pixels

_OPAQUE = 0xFF000000  # in a little-endian RGBA word


class ColourCache:
    """The results are the model's own, so this is exact where a LUT would interpolate."""

    def __init__(self, translate: Callable[[Pixels], Pixels]) -> None:
        """`translate` takes and gives (H, W, 3) of 8 bits."""
        self.translate = translate
        # RGBA words. One that is not opaque is unknown, and its page of memory may not exist yet.
        self.results = np.zeros(2**24, "<u4")

    def __call__(self, pixels: Pixels) -> Pixels:
        colours = _words(pixels)
        colours -= _OPAQUE
        results = self.results.take(colours, mode="wrap")  # which checks bounds quickest
        if not results.all():
            unknown = results == 0
            new = np.unique(missing := colours[unknown])
            given = new.view(np.uint8).reshape(1, -1, 4)[..., :3]
            self.results[new] = _words(self.translate(given))[0]
            results[unknown] = self.results[missing]
        return cv2.cvtColor(results[..., None].view(np.uint8), cv2.COLOR_RGBA2RGB)


def _words(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA).view("<u4")[..., 0]
