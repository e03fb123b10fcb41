import signal

import numpy as np
import pytest
import torch
from pictures import TINY_PAPER, scene, tinted, weights_of, write_folder

import tenshot
from tenshot import TenshotError

FAST = {"size": 32, "config": {"widths": [8, 8, 16, 16], "critic_width": 8, "batch": 4}}
PAPER = {"size": 32, "recipe": "paper", "config": TINY_PAPER | {"batch": 4, "critic_steps": 2}}


def made(seed, red, blue):
    """A grey scene, whose red and blue are each raised or lowered."""
    grey = scene(seed, 32, 32).mean(2, keepdims=True)
    return tinted(grey, (40 if red else -40, 0, 40 if blue else -40))


def casts(picture):
    """How far red and blue are from green: 40 or -40 in what `made` gives."""
    return (picture[..., ::2].astype(float) - picture[..., 1:2]).mean((0, 1))


@pytest.fixture(scope="module")
def attributes(tmp_path_factory):
    root, labels = tmp_path_factory.mktemp("attributes"), [(i % 2, i // 2 % 2) for i in range(32)]
    write_folder(root / "images", [made(seed, *each) for seed, each in enumerate(labels)])
    rows = [f"{i}.png {2 * red - 1} {2 * blue - 1}" for i, (red, blue) in enumerate(labels)]
    (root / "list_attr_celeba.txt").write_text("\n".join(["32", "Red Blue", *rows]))
    return root


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    root = tmp_path_factory.mktemp("classes")
    for name, label in {"cold": (0, 1), "no-tint, warm": (1, 0), "cafe\u0301": (0, 0)}.items():
        write_folder(root / name, [made(seed, *label) for seed in range(8)])
    return root


@pytest.mark.parametrize(
    "options",
    [
        FAST | {"steps": 500, "config": FAST["config"] | {"change": 0.2}},
        PAPER
        | {
            "steps": 400,
            "config": TINY_PAPER
            | {"width": 8, "critic_width": 8, "batch": 4, "critic_steps": 1}
            | {"learning_rate": 2e-3, "critic_learning_rate": 2e-3},
        },
    ],
    ids=["fast", "paper"],
)
def test_it_changes_the_named_attribute_and_keeps_the_other(attributes, tmp_path, options):
    tenshot.train(attributes, tmp_path / "model", device="cpu", precision="float32", **options)
    translate = tenshot.load(tmp_path / "model").translate
    for (red, blue), to, wanted in [
        ((0, 0), "Red", (1, -1)),
        ((0, 1), "Red", (1, 1)),
        ((1, 1), "no-Blue", (1, -1)),
        ((1, 0), "no-Red, Blue", (-1, 1)),
    ]:
        assert (casts(translate(made(99, red, blue), to=to)) * wanted).min() > 15, to


def test_a_class_is_named_as_its_folder_is(classes, tmp_path):
    options = FAST | {"config": FAST["config"] | {"change": 0.2}}
    model = tenshot.train(classes, steps=150, device="cpu", precision="float32", **options)
    cold = made(99, 0, 1)
    assert (casts(model.translate(cold, to="no-tint, warm")) * (1, -1)).min() > 15
    assert casts(model.translate(cold, to="caf\u00e9")).max() < -15
    for to, message in [
        (None, "needs --to; use caf"),
        ("hot", "no label 'hot'; use cafe\u0301, cold, no-tint, warm"),
        ("no-cold", "no label 'no-cold'"),
        (["cold", "caf\u00e9"], "labels are classes; give one of"),
    ]:
        with pytest.raises(TenshotError, match=message):
            tenshot.translate(model, classes / "cold", tmp_path / "out", to=to)
    assert not list(tmp_path.iterdir())


def test_to_is_refused_where_it_means_nothing(attributes, model):
    with pytest.raises(TenshotError, match="has no labels"):
        model.translate(scene(0), to="Red")
    trained = tenshot.train(attributes, steps=1, **PAPER)
    with pytest.raises(TenshotError, match="both on and off"):
        trained.translate(scene(0), to="Red,no-Red")
    with pytest.raises(TenshotError, match="made for other networks, by train"):
        tenshot.learn(
            [scene(0)], [scene(1)], init=tenshot.Start(trained.card, trained.translator())
        )


@pytest.mark.parametrize("options", [FAST, PAPER], ids=["fast", "paper"])
def test_a_stopped_run_resumes_to_the_same_weights(attributes, tmp_path, options):
    def interrupt(progress):
        if progress.done == 3:
            signal.raise_signal(signal.SIGINT)

    path, options = tmp_path / "model", options | {"steps": 6, "device": "cpu"}
    tenshot.train(attributes, path, on_progress=interrupt, **options)
    with pytest.raises(TenshotError, match="differs in labels"):
        tenshot.train(attributes, path, labels="Red", resume=True, **options)
    tenshot.train(attributes, path, resume=True, **options)
    resumed, unbroken = tenshot.load(path), tenshot.train(attributes, **options)
    assert torch.equal(weights_of(resumed.translator()), weights_of(unbroken.translator()))
    for shape in [(1, 1), (45, 130)]:
        assert resumed.translate(np.zeros(shape, np.uint8), to="Red").shape == (*shape, 3)


def test_the_attribute_file_is_never_replaced(attributes):
    with pytest.raises(TenshotError, match="is also an input"):
        tenshot.train(attributes, attributes / "list_attr_celeba.txt", overwrite=True, steps=1)
