"""Learning to repaint, from paintings alone or where they give evidence for it."""

import signal

import numpy as np
import onnxruntime
import pytest
import torch
from pictures import error, model_of, scene, speckled, striped, textured, weights_of
from PIL import Image
from typer.testing import CliRunner

import tenshot
from benchmarks.quality.modes import choice
from tenshot import TenshotError
from tenshot.cli.main import app
from tenshot.data.demo_pictures import PAINTINGS, photo
from tenshot.data.resize import resize
from tenshot.io.picture import to_tensor
from tenshot.io.reading import read_picture
from tenshot.losses.style import style_loss
from tenshot.methods.repaint.analysis import is_cartoon
from tenshot.methods.repaint.cutting import cut_swatches
from tenshot.networks.abstraction import Abstraction, flattened, importance
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.flow import contours
from tenshot.networks.swatches import SIDE, Swatches
from tenshot.translators import repainter, tiled
from tenshot.translators.contract import Context
from tenshot.translators.dab_repainter import DabRepainter

SMALL = {"widths": [8, 8, 16, 16], "critic_width": 8, "crop": 32}
OPTIONS = {"config": SMALL, "size": 64, "device": "cpu", "precision": "float32"}
VAN_GOGH = sorted(PAINTINGS.glob("*.jpg"))
PICTURE = textured(0, 70, 90)


def fine_contrast(picture):
    return np.diff(picture.astype(float), axis=1).std()


@pytest.fixture(scope="module", params=["version 2", "version 1"])
def two_scales(request):
    """Untrained, but with a generator that does something."""
    torch.manual_seed(0)
    if request.param == "version 1":
        made = DabRepainter(384, SMALL["widths"])
        made.brushwork.dabs.copy_(resize(torch.randn(1, 5, 32, 32), 256)[0])
        made.brushwork.grain.copy_(resize(torch.randn(2, 3, 64, 64), 256))
        made.brushwork.roughness.fill_(0.1)
        torch.nn.init.normal_(made.generator.output.weight, std=0.03)
        return model_of(made.eval().requires_grad_(False))
    made = repainter.Repainter(384, SMALL["widths"], 6, ink=1, light=1)
    made.swatches.marks.copy_(0.2 * resize(torch.randn(6, 3, 21, 21), 84))
    made.swatches.colours.uniform_(-0.5, 0.5)
    made.swatches.contrasts.fill_(0.1)
    torch.nn.init.normal_(made.generator.unet.output.weight, std=0.03)
    return model_of(made.eval().requires_grad_(False))


def test_one_picture_teaches_marks_that_abstraction_takes_away():
    painting, smooth = speckled(scene(1, 128, 128), 0), scene(2, 128, 128)
    model = tenshot.learn(target=painting, steps=150, **OPTIONS | {"size": 128})
    assert fine_contrast(smooth) < 5
    assert fine_contrast(model.translate(smooth)) == pytest.approx(
        fine_contrast(painting), rel=0.35
    )


@pytest.mark.parametrize("tint", [(50, -25, -25), (-25, -25, 50)])
def test_the_generator_learns_the_colours_that_the_palette_leaves(tint, monkeypatch):
    monkeypatch.setattr("tenshot.api.learn_repaint.palette_of", lambda _: ColourMap())
    grey = speckled(scene(1), 0).mean(2, keepdims=True).repeat(3, 2)

    def tinted(steps):
        options = OPTIONS | {"config": SMALL | {"change": 0.3, "tone": 0}}
        model = tenshot.learn(target=np.uint8(grey + tint), steps=steps, **options)
        return (model.translate(np.uint8(grey)) @ tint).mean() / np.dot(tint, tint)

    assert abs(tinted(1)) < 0.03 and tinted(60) > 0.3


def test_swatches_come_from_even_strokes_and_not_from_things():
    painting = np.full((128, 256, 3), 128.0)
    painting[:, :128] += 25 * np.sin(np.arange(128) * 1.5)[None, :, None]
    painting[40:90, 170:220] = 250, 20, 20
    swatches = Swatches(3, 1)
    cut_swatches(swatches, [np.uint8(painting)], np.random.default_rng(0))
    assert swatches.colours.abs().max() < 0.05
    # They ran down the painting, and now run across.
    along = contours(swatches.marks[:1]).mean((0, 2, 3))
    assert along[0] > 0.95 * along.norm() > 0


def test_each_colour_gets_the_strokes_that_the_painter_gave_it():
    swatches = Swatches(6, 1)
    swatches.marks[:3], swatches.marks[3:] = 1, -1
    swatches.colours[:3, 0], swatches.colours[3:, 2] = 0.8, 0.8
    picture = torch.zeros(1, 3, 64, 128)
    picture[:, 0, :, :64], picture[:, 2, :, 64:] = 0.8, 0.8
    strokes = swatches(picture, Abstraction.of(picture), (0, 0), 1)
    assert strokes[..., :56].median() > 0.9 and strokes[..., 72:].median() < -0.9


def test_outlines_are_drawn_only_if_the_paintings_have_them():
    def dip(painting):
        model = tenshot.learn(target=painting, steps=1, **OPTIONS | {"size": 128})
        columns = model.translate(halves).mean((0, 2))
        return columns[:40].mean() - columns[58:70].min()

    halves = np.full((128, 128, 3), 130, np.uint8)
    halves[:, 64:] = 220
    lined = scene(0, 128, 128)
    lined[np.arange(128) % 24 < 2] = 0
    assert dip(lined) > 20 and dip(scene(0, 128, 128)) < 3


def test_a_flat_style_gets_no_strokes_and_a_rough_one_does():
    def result(paintings):
        model = tenshot.learn(target=paintings, steps=1, **OPTIONS)
        return fine_contrast(model.translate(np.full((64, 64, 3), 120, np.uint8)))

    blocks = [scene(seed, 2, 2).repeat(32, 0).repeat(32, 1) for seed in range(2)]
    assert tenshot.learn(target=blocks, steps=1, **OPTIONS).translator().flat == 1
    assert result(blocks) < 1 < 4 < result([striped(each) for each in blocks])


def test_grey_paintings_give_their_palette():
    grey = np.repeat(speckled(scene(1), 0)[..., :1], 3, axis=2)
    model = tenshot.learn(target=grey, steps=1, **OPTIONS)
    assert np.ptp(model.translate(PICTURE), axis=2).mean() < 3
    assert np.ptp(model.translate(PICTURE, keep_colours=True), axis=2).mean() > 20


def test_a_stopped_run_resumes_exactly_and_can_be_trained_further(tmp_path):
    def interrupt(progress):
        if progress.done == 2:
            signal.raise_signal(signal.SIGINT)

    run = {"target": [speckled(scene(0), 0)], "steps": 4} | OPTIONS
    whole = tenshot.learn(**run)
    tenshot.learn(output=tmp_path / "m", on_progress=interrupt, **run)
    tenshot.learn(output=tmp_path / "m", resume=True, **run)
    assert np.array_equal(tenshot.load(tmp_path / "m").translate(PICTURE), whole.translate(PICTURE))
    assert (whole.card.training.familiar, whole.card.training.pictures["source"]) == (None, 0)

    further = tenshot.learn(scene(5), **run | {"steps": 1, "init": tmp_path / "m", "size": None})
    before, after = (weights_of(each.translator()) for each in (whole, further))
    assert 0 < (before - after).abs().max() < 0.01
    with pytest.raises(TenshotError, match="does not repaint at 128 px"):
        tenshot.learn(**run | {"init": tmp_path / "m", "size": 128})


def test_the_command_takes_one_picture_and_finds_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    Image.fromarray(read_picture(VAN_GOGH[0], 600).rgb).save(tmp_path / "one.png")
    command = ["learn", str(tmp_path / "one.png"), "-o", str(tmp_path / "m"), "--steps", "1"]
    assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    facts = tenshot.info(tmp_path / "m")
    assert (facts["architecture"]["name"], facts["size"]) == ("repainter", 512)


@pytest.mark.parametrize(
    "option", [{"paired": True}, {"mode": "colour"}, {"both": True}, {"size": "native"}]
)
def test_what_needs_a_source_is_refused(option):
    with pytest.raises(TenshotError, match="give source pictures too"):
        tenshot.learn(target=PICTURE, **option)
    with pytest.raises(TenshotError, match="target="):
        tenshot.learn(PICTURE)


def test_only_large_paintings_turn_it_on():
    photos = [photo(name) for name in ("astronaut", "rocket", "cat", "coffee", "mountains")]
    assert choice(photos, VAN_GOGH) == "repaint"
    assert choice(VAN_GOGH, photos) == "free"
    assert choice(photos, [read_picture(each, 256).rgb for each in VAN_GOGH]) == "free"


def test_a_cartoon_is_flat_and_has_many_colours():
    labels = [scene(seed, 2, 2).repeat(128, 0).repeat(128, 1) for seed in range(3)]
    assert is_cartoon([scene(seed, 256, 256) for seed in range(3)])
    assert not is_cartoon(labels)
    assert not is_cartoon([read_picture(each, 256).rgb for each in VAN_GOGH[:3]])


@pytest.mark.parametrize("degrees", [0, 40, 90, 160])
def test_strokes_follow_forms(degrees):
    swatches, angle = Swatches(6, 1), np.radians(degrees)
    swatches.marks[:] = torch.sin(torch.arange(SIDE) * 2 * np.pi / 7)[:, None]
    rows, columns = np.mgrid[:128, :128]
    forms = torch.tensor(np.sin((rows * np.cos(angle) - columns * np.sin(angle)) / 5)).float()
    forms = forms.expand(1, 3, -1, -1)
    along = contours(swatches(forms, Abstraction.of(forms), (0, 0), 1)).mean((0, 2, 3))
    wanted = torch.tensor([np.cos(2 * angle), np.sin(2 * angle)]).float()
    assert along @ wanted > 0.95 * along.norm()


def test_a_lone_mark_is_kept_and_dense_ones_dissolve():
    picture = np.full((64, 128, 3), 150, np.uint8)
    picture[30:34, 20:24] = 30
    picture[:, 64:] = (150 + 20 * np.random.default_rng(0).normal(size=(64, 64, 1))).clip(0, 255)
    kept = importance(planes := to_tensor(picture), flattened(planes))[0, 0]
    assert kept[30:34, 20:24].min() > 0.7 and kept[:, 80:].mean() < 0.2


def test_tiles_leave_no_seam(two_scales, monkeypatch):
    picture = np.float32(textured(0, 100, 300) / 255)
    monkeypatch.setattr(tiled, "TILE", 2048)
    whole = two_scales.translate(picture)
    monkeypatch.setattr(tiled, "TILE", 192)
    assert np.abs(two_scales.translate(picture) - whole).max() < 1 / 255 < error(whole, picture)


def test_strokes_move_with_the_scene(two_scales):
    scenery, paint = to_tensor(textured(0, 256, 384)), two_scales.translator()
    first, moved = paint(scenery, Context()), paint(scenery[..., 32:], Context(drift=(0, 32)))
    fixed = paint(scenery[..., 32:], Context())
    near, far = (error(first[..., 200:300], x[..., 168:268].numpy()) for x in (moved, fixed))
    assert near < 0.002 and far > 0.03


def test_a_lower_strength_is_no_blend(two_scales):
    none, half, full, double = (two_scales.translate(PICTURE, strength=x) for x in (0, 0.5, 1, 2))
    assert np.array_equal(none, PICTURE)
    assert 0 < error(half, PICTURE) < error(full, PICTURE) < error(double, PICTURE)
    assert error(half, (1.0 * full + PICTURE) / 2) > 0.6  # rounding alone gives 0.35


def test_onnx_holds_every_scale(two_scales, tmp_path):
    session = onnxruntime.InferenceSession(tenshot.export(two_scales, tmp_path / "a.onnx"))
    picture = np.float32(textured(3, 210, 130) / 255)
    (result,) = session.run(None, {"picture": picture.transpose(2, 0, 1)[None]})
    assert np.abs(result[0].transpose(1, 2, 0) - two_scales.translate(picture)).max() < 1 / 255


def test_the_style_term_compares_means_and_deviations():
    features = torch.tensor([1.0, -1, 1, -1]).view(1, 1, 2, 2)
    assert style_loss([features], [features.mT]) == 0
    assert float(style_loss([features] * 2, [3 * features + 0.5] * 2)) == pytest.approx(5, abs=1e-3)


def test_the_ready_look_needs_no_learning_and_yields_to_a_users_file(
    model_file, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    sky = np.full((512, 512, 3), (90, 140, 220), np.uint8)
    assert fine_contrast(tenshot.load("van-gogh").translate(sky, stroke=2)) > 2
    assert tenshot.info("van-gogh")["bytes"] < 4e6
    (tmp_path / "van-gogh").write_bytes(model_file.read_bytes())
    assert tenshot.info("van-gogh")["architecture"]["name"] == "painter"


def test_the_ready_look_can_be_trained_further_by_its_name():
    further = tenshot.learn(target=VAN_GOGH[0], init="van-gogh", steps=1).translator()
    ready = tenshot.load("van-gogh").translator()
    assert 0 < (weights_of(further) - weights_of(ready)).abs().max() < 0.01
