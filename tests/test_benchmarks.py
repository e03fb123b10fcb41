"""Every benchmark imports, and MT-GAN's experiments run and resume at a tiny size."""

from importlib import import_module
from pathlib import Path

import pytest
from pictures import TINY_PAPER, scene, striped, write_folder

import tenshot
from benchmarks.common.episodes import Episode
from benchmarks.papers import mt_gan_figure1, mt_gan_figure2, mt_gan_table1
from benchmarks.papers.mt_gan import Contest, Size

SIZE = Size(32, 2, 1, (0,), folded=True, networks=TINY_PAPER, meta={"inner_steps": 0})


ROOT = Path(__file__).parents[1]
SCRIPTS = sorted(path.relative_to(ROOT) for path in ROOT.glob("benchmarks/**/[!_]*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=str)
def test_it_imports(script):
    assert import_module(".".join(script.with_suffix("").parts)).__doc__


@pytest.fixture
def contest(tmp_path, monkeypatch):
    for task in ("cityscapes", "facades", "maps", "horse2zebra"):
        for split, count in (("train", 20), ("test", 2)):
            pictures = [scene(seed, 32, 32) for seed in range(count)]
            write_folder(tmp_path / "tasks" / task / f"{split}A", pictures)
            write_folder(tmp_path / "tasks" / task / f"{split}B", map(striped, pictures))
    monkeypatch.setenv("TENSHOT_DATA", str(tmp_path))
    return Contest(SIZE, tmp_path / "out", "cpu")


def test_table_1_and_the_figures_share_their_runs(contest, capsys):
    mt_gan_table1.tables(contest, ["cityscapes"])
    table = capsys.readouterr().out
    assert "| cityscapes:BA |" in table and "287 / 393 / 261" in table
    (start,) = (contest.out / "starts").glob("*.safetensors")
    assert tenshot.info(start)["training"]["pictures"]["all"] == 40  # the one task outside its fold

    mt_gan_table1.tables(contest, ["cityscapes"])
    assert capsys.readouterr() == (table, "")
    assert mt_gan_figure1.sheet(contest, Episode("cityscapes:AB", 0), back=True).stat().st_size
    assert mt_gan_figure2.plot(contest, ["cityscapes"]).stat().st_size
    assert "Training" not in capsys.readouterr().err
