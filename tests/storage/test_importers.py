import os

import numpy as np
import pytest
import torch
from pictures import scene
from PIL import Image
from torch import nn

import tenshot
from tenshot import TenshotError

EXACT = {"device": "cpu", "precision": "float32"}
TO = "no-Black_Hair,Blond_Hair,no-Brown_Hair,no-Male,Young"


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        first, second = (
            [nn.ReflectionPad2d(1), nn.Conv2d(width, width, 3, bias=False), nn.BatchNorm2d(width)]
            for _ in range(2)
        )
        self.conv_block = nn.Sequential(*first, nn.ReLU(), nn.Dropout(0), *second)

    def forward(self, features):
        return features + self.conv_block(features)


@pytest.fixture(scope="module")
def pix2pix():
    """In CycleGAN's layout, with batch norm and dropout. In training mode, as it is run there."""
    torch.manual_seed(0)

    def normed(layer):
        return [layer, nn.BatchNorm2d(layer.out_channels), nn.ReLU()]

    model = nn.Sequential(
        nn.ReflectionPad2d(3),
        *normed(nn.Conv2d(3, 3, 7)),
        *(layer for w in (3, 6) for layer in normed(nn.Conv2d(w, 2 * w, 3, 2, 1))),
        *(Block(12) for _ in range(2)),
        *(layer for w in (6, 3) for layer in normed(nn.ConvTranspose2d(2 * w, w, 3, 2, 1, 1))),
        nn.ReflectionPad2d(3),
        nn.Conv2d(3, 3, 7),
        nn.Tanh(),
    )
    for weight in model.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    return nn.ModuleDict({"model": model})


@pytest.fixture
def saved(tmp_path):
    def save(content, name="net.pth", **options):
        torch.save(content, tmp_path / name, **options)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "name", ["cyclegan_9blocks.pth", "cyclegan_legacy.pth", "cut.pth", "stargan-G.ckpt"]
)
def test_it_matches_the_authors_code(data, name, tmp_path):
    folder, stem = data / "checkpoints", name.replace("-G", "").split(".")[0]
    model, to = tenshot.load(folder / name, **EXACT), TO if stem == "stargan" else None
    model.save(tmp_path / "converted")
    for each in (model, tenshot.load(tmp_path / "converted", **EXACT)):
        ours = np.array(each.translate(folder / "input.png", to=to), int)
        assert np.abs(ours - np.array(Image.open(folder / f"{stem}.png"))).max() <= 2


def test_stargans_discriminator_reads_the_labels_that_are_not_named(data, tmp_path):
    generator, critic = (data / "checkpoints" / f"stargan-{half}.ckpt" for half in "GD")
    picture = scene(0, 128, 128)
    alone = tenshot.load(generator, labels="a,b,c,d,e", **EXACT)
    with pytest.raises(TenshotError, match="also turn b, c, d, e on or off"):
        alone.translate(picture, to="a")

    hidden = torch.from_numpy(picture).permute(2, 0, 1)[None] / 127.5 - 1
    weights = torch.load(critic)
    for index in range(0, 12, 2):
        kernel, bias = (weights[f"main.{index}.{key}"] for key in ("weight", "bias"))
        hidden = nn.functional.leaky_relu(nn.functional.conv2d(hidden, kernel, bias, 2, 1), 0.01)
    present = nn.functional.conv2d(hidden, weights["conv2.weight"]).flatten() > 0
    full = ["a", *("no-" * (not on) + name for name, on in zip("bcde", present[1:], strict=True))]
    both = tenshot.load(generator, labels="a,b,c,d,e", discriminator=critic, **EXACT)
    assert np.array_equal(both.translate(picture, to="a"), alone.translate(picture, to=full))

    for path, options, message in [
        (critic, {}, "StarGAN's discriminator"),
        (generator, {"labels": "a,b"}, "has 5 labels"),
        (generator, {"discriminator": generator}, "is not a StarGAN discriminator"),
    ]:
        with pytest.raises(TenshotError, match=message):
            tenshot.load(path, **options)


@pytest.mark.parametrize("prefix", ["", "module.", "_orig_mod.module."])
@pytest.mark.parametrize("zipped", [True, False])
def test_batch_norm_dropout_and_wrapped_networks(pix2pix, saved, prefix, zipped):
    weights = {prefix + name: each for name, each in sorted(pix2pix.state_dict().items())}
    translator = tenshot.load(
        saved(weights, _use_new_zipfile_serialization=zipped), **EXACT
    ).translator()
    picture = torch.rand(1, 3, 24, 36) * 2 - 1
    torch.testing.assert_close(
        translator.whole(picture), pix2pix["model"](picture), atol=1e-4, rtol=0
    )


def test_pictures_keep_their_size(pix2pix, saved):
    path = saved(pix2pix.state_dict())
    for shape in [(1, 1), (3, 50), (33, 31)]:
        assert tenshot.load(path).translate(np.zeros(shape, np.uint8)).shape == (*shape, 3)
    with pytest.raises(TenshotError, match="made for other networks"):
        tenshot.learn([scene(0)], [scene(1)], init=path)


def test_a_pickle_that_holds_more_than_tensors_is_refused(pix2pix, saved, tmp_path):
    class Runs:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for content in ({"model.1.weight": Runs()}, nn.Linear(1, 1), {"net": pix2pix.state_dict()}):
        with pytest.raises(TenshotError, match="holds more than tensors"):
            tenshot.load(saved(content))
    assert not (tmp_path / "ran").exists()


def test_other_files_are_named(pix2pix, saved, model_file):
    weights, kernel = pix2pix.state_dict(), torch.zeros(3, 1, 7, 7)
    for content, message in [
        ({"model.model.0.weight": kernel}, "a U-Net generator"),
        ({"model.0.weight": kernel}, "a discriminator"),
        ({"fc.weight": kernel}, "not a generator"),
        (weights | {"model.1.weight": kernel}, "maps 1 to 3 channels"),
        (weights | {"model.4.weight": kernel}, "other layers"),
        (weights | {"model.4.bias": kernel / 0}, "non-finite"),
    ]:
        with pytest.raises(TenshotError, match=message):
            tenshot.load(saved(content))
    path = saved(weights)
    for each in (path, model_file):
        with pytest.raises(TenshotError, match="drop --labels"):
            tenshot.load(each, labels="a")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(TenshotError, match="truncated"):
        tenshot.load(path)
