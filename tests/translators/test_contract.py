"""What a translator states about itself is what tiles, full size, the card and ONNX go by."""

import numpy as np
import onnxruntime
import pytest
import torch
from pictures import error, model_of, scene

import tenshot
from tenshot.inference import tiles
from tenshot.translators.contract import Translator

PICTURE = np.float32(scene(0, 70, 90) / 255)
GREY = PICTURE @ np.float32([0.299, 0.587, 0.114])


class Mixer(Translator):
    architecture, version, stride, halo, tileable = "mixer", 1, 1, 0, True

    def __init__(self, matrix):
        super().__init__()
        self.matrix = torch.tensor(matrix)[..., None, None]
        self.channels_out, self.channels_in = self.matrix.shape[:2]

    def forward(self, tile, context, origin=(0, 0), label=None):
        return torch.nn.functional.conv2d(tile, self.matrix)


@pytest.mark.parametrize(
    ("matrix", "given", "wanted"),
    [
        ([[-1.0]], GREY[..., None], 1 - GREY[..., None]),
        ([[0.0, -1, 0]], PICTURE, 1 - PICTURE[..., 1:2]),
        ([[1.0], [0], [-1]], GREY[..., None], np.dstack([GREY, 0.5 + 0 * GREY, 1 - GREY])),
    ],
    ids=["1-1", "3-1", "1-3"],
)
def test_its_channels_hold_in_tiles_on_the_card_and_in_onnx(
    matrix, given, wanted, tmp_path, monkeypatch
):
    model = model_of(Mixer(matrix))
    stated = model.card.preprocessing
    assert (stated.channels, stated.output_channels) == (given.shape[2], wanted.shape[2])
    session = onnxruntime.InferenceSession(tenshot.export(model, tmp_path / "a.onnx"))
    (result,) = session.run(None, {"picture": given.transpose(2, 0, 1)[None]})
    assert result.shape[1] == wanted.shape[2] and error(result[0].transpose(1, 2, 0), wanted) < 1e-6

    monkeypatch.setattr(tiles, "TILE", 32)
    model.translator().whole_pixels = 0
    assert error(model.translate(PICTURE), wanted) < 1e-6
    assert model.translate(given).shape[2] == max(given.shape[2], wanted.shape[2])


class Gain:
    """Carries a change of brightness up as a factor, with one plane."""

    margin = 0

    def coefficients(self, small, translated, enlarging):
        return (translated + 1).sum(1, True) / (small + 1).sum(1, True).clamp(min=1e-3)

    def apply(self, picture, rows, coefficients):
        return coefficients * (picture.rows(rows) + 1) - 1


class Dimmer(Mixer):
    size, upsampling = 32, Gain()

    def forward(self, tile, context, origin=(0, 0), label=None):
        return (tile + 1) / 2 - 1


def test_it_decides_how_its_result_reaches_full_size(tmp_path):
    model = model_of(Dimmer(np.eye(3, dtype=np.float32)))
    grainy = PICTURE + np.random.default_rng(0).uniform(0, 0.1, PICTURE.shape).astype(np.float32)
    assert (
        error(model.translate(grainy), grainy / 2) < 1e-6
    )  # guided upsampling keeps all the grain
    assert tenshot.export(model, tmp_path / "a.onnx").exists()  # only if the graph agrees
