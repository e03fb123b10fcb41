import numpy as np
import pytest
import torch
from pictures import scene

from tenshot.data import procedural as looks
from tenshot.data.task_folders import find_tasks
from tenshot.io.picture import to_tensor
from tenshot.io.reading import read_picture
from tenshot.methods.meta.episodes import Episodes

RANDOM = np.random.default_rng


def boxed(seed, height=48, width=64):
    picture = scene(seed, height, width)
    picture[10:30, 20:40] = 235
    return picture


@pytest.mark.parametrize("look", dict.fromkeys(looks.REDRAWING + looks.OVERLAYS))
def test_a_look_changes_the_picture_and_depends_on_the_task(look):
    picture = (to_tensor(boxed(0)) + 1) / 2
    first, again, other = (look(picture, RANDOM(task), RANDOM(0)) for task in (1, 1, 2))
    assert first.shape == picture.shape and torch.equal(first, again)
    assert (first - picture).abs().max() > 0.05 and (first - other).abs().max() > 0.02


def test_pictures_keep_their_shape_and_depth():
    pictures = [boxed(0).astype(np.uint16) * 257, np.zeros((32, 200, 3), np.float32)]
    for seed in range(16):
        result = looks.with_look(picture := pictures[seed % 2], seed, RANDOM(seed))
        assert (result.shape, result.dtype) == (picture.shape, picture.dtype)
        assert np.isfinite(result).all()


def test_a_procedural_task_is_one_domain_with_a_look_on_either_side(tasks):
    def read(path):
        assert "green" not in path.parts
        domains.add(path.parent)
        originals.append(read_picture(path).rgb)
        return originals[-1]

    episodes, seen = Episodes(find_tasks(tasks, ["green"]), 2, 1, read, looks=1), set()
    for step in range(10):
        domains, originals = set(), []
        episode = episodes.draw(0, step)
        seen.add(
            tuple(
                sum(any(np.array_equal(one, each) for each in originals) for one in support + query)
                for support, query in zip(episode.support, episode.query, strict=True)
            )
        )
        assert len(domains) == 1
    assert seen == {(3, 0), (0, 3)}
