import pytest
from pictures import scene, write_folder

from tenshot import TenshotError
from tenshot.data.task_folders import find_tasks
from tenshot.methods.meta.episodes import Episodes


def draws(root, hold_out=()):
    episodes = Episodes(find_tasks(root, hold_out), 4, 2, read=lambda path: path)
    return [episodes.draw(0, step) for step in range(60)]


def domains(episode):
    (source,), (target,) = (
        {file.parent for file in support + query}
        for support, query in zip(episode.support, episode.query, strict=True)
    )
    return source, target


def test_support_and_query_are_disjoint_and_of_one_task(tasks):
    seen = set()
    for episode in draws(tasks, ["green"]):
        assert [len(side) for side in (*episode.support, *episode.query)] == [4, 4, 2, 2]
        assert len({file for side in (*episode.support, *episode.query) for file in side}) == 12
        source, target = domains(episode)
        assert source.parent == target.parent and source != target
        seen.add((source.parent.name, source.name))
    assert seen == {(task, side) for task in ("red", "dim") for side in ("trainA", "trainB")}


def test_any_two_domain_folders_make_a_task(tmp_path):
    for name in ("a", "b", "c", "d", ".cache", "__MACOSX"):
        write_folder(tmp_path / name, [scene(0, 4, 4)] * 6)
    pairs = {"".join(each.name for each in domains(episode)) for episode in draws(tmp_path, ["d"])}
    assert pairs == {"ab", "ac", "ba", "bc", "ca", "cb"}


def test_unusable_folders_are_named(tasks, tmp_path):
    (tmp_path / "half" / "trainA").mkdir(parents=True)
    for root, hold_out, message in [
        (tasks, ["blue"], "no task 'blue'; use dim, green, red"),
        (tasks, ["dim", "green", "red"], "leaves no task"),
        (tasks / "red", [], "is one task"),
        (tasks / "red" / "trainA", [], "leaves no task"),
        (tmp_path, [], "half has no trainB"),
        (tmp_path / "absent", [], "absent does not exist"),
        (tasks / "red/trainA/0.png", [], "is not a folder"),
    ]:
        with pytest.raises(TenshotError, match=message):
            find_tasks(root, hold_out)
    with pytest.raises(TenshotError, match="holds 6 pictures, and an episode takes 5 shots and 2"):
        Episodes(find_tasks(tasks, []), 5, 2, read=str)
