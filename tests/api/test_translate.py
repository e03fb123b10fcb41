import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from pictures import model_of, random_painter, scene, write_folder
from PIL import Image

import tenshot
from tenshot import TenshotError

PICTURE = scene(0, 50, 70)


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*"))


def test_each_kind_of_value_comes_back_as_its_kind(model, tmp_path):
    expected = model.translate(PICTURE)
    assert expected.dtype == np.uint8 and np.abs(expected.astype(int) - PICTURE).mean() > 1
    Image.fromarray(PICTURE).save(tmp_path / "a.png")
    for value in (Image.fromarray(PICTURE), tmp_path / "a.png", str(tmp_path / "a.png")):
        result = model.translate(value)
        assert isinstance(result, Image.Image) and np.array_equal(result, expected)
    floats = model.translate(PICTURE / 255)
    assert floats.dtype == np.float64 and np.abs(255 * floats - expected).max() < 0.51
    tensor = model.translate(torch.from_numpy(PICTURE).permute(2, 0, 1))
    assert torch.equal(tensor, torch.from_numpy(expected).permute(2, 0, 1))


@pytest.mark.parametrize(
    "value",
    [PICTURE.astype(float), PICTURE.astype(int), PICTURE.transpose(2, 0, 1), [1], PICTURE[:0]],
)
def test_other_values_are_refused(model, value):
    with pytest.raises(TenshotError):
        model.translate(value)


def test_alpha_is_untouched(model):
    rgba = np.dstack([PICTURE, scene(1, 50, 70)[..., 0]])
    assert np.array_equal(model.translate(rgba)[..., 3], rgba[..., 3])


def test_folders_keep_their_names_sizes_and_formats(model, tmp_path):
    files = {"a.JPG": (90, 200), "a.png": (1, 1), "deep/ü.v2.webp": (355, 32), "b.bmp": (64, 64)}
    (tmp_path / "deep").mkdir()
    for name, (width, height) in files.items():
        Image.fromarray(scene(0, height, width)).save(tmp_path / name)
    for junk in (".DS_Store", "._a.png", "notes.txt"):
        (tmp_path / junk).write_text("junk")
    for _ in range(2):  # the second run must not take the first one's outputs as inputs
        assert not tenshot.translate(model, tmp_path, tmp_path / "out", overwrite=True).failed
    assert names(tmp_path / "out") == sorted(files)
    for name in files:
        before, after = Image.open(tmp_path / name), Image.open(tmp_path / "out" / name)
        assert (after.size, after.format) == (before.size, before.format)


def test_a_result_does_not_depend_on_the_rest_of_the_batch(model_file, sides, tmp_path):
    tenshot.translate(model_file, sides, tmp_path)
    tenshot.translate(model_file, sides[0] / "1.png", tmp_path / "alone.png")
    assert (tmp_path / "alone.png").read_bytes() == (tmp_path / "plain/1.png").read_bytes()


def test_an_unreadable_picture_is_named_and_the_rest_are_done(model, tmp_path):
    folder = write_folder(tmp_path / "in", [PICTURE] * 3)
    (folder / "1.png").write_text("not a picture")
    result = tenshot.translate(model, folder, tmp_path / "out", format="TIF")
    assert list(result.failed) == [folder / "1.png"]
    assert names(tmp_path / "out") == ["0.tif", "2.tif"]


def test_nothing_is_lost(model, tmp_path):
    folder = write_folder(tmp_path / "in", [PICTURE] * 2)
    before = (folder / "0.png").read_bytes()
    with pytest.raises(TenshotError, match="also an input"):
        tenshot.translate(model, folder, folder / ".." / "in", overwrite=True)
    tenshot.translate(model, folder / "1.png", tmp_path / "out", strength=0.5)
    with pytest.raises(TenshotError, match="--overwrite"):
        tenshot.translate(model, folder, tmp_path / "out")
    assert (folder / "0.png").read_bytes() == before
    assert names(tmp_path / "out") == ["1.png"]


def test_inputs_with_one_stem_each_get_an_output(model, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for seed, name in enumerate(["a.jpg", "a.png", "A.bmp"]):
        Image.fromarray(scene(seed)).save(folder / name)
    tenshot.translate(model, folder, tmp_path / "out", format="png", strength=0)
    assert names(tmp_path / "out") == ["A.bmp.png", "a.jpg.png", "a.png"]
    assert np.array_equal(Image.open(tmp_path / "out/a.png"), scene(1))


def test_a_rerun_skips_only_what_the_same_model_options_and_input_made(model, tmp_path):
    folder, out = write_folder(tmp_path / "in", [PICTURE, scene(1), scene(2)]), tmp_path / "out"
    tenshot.translate(model, folder, out)
    (out / "2.png").unlink()
    again = tenshot.translate(model, folder, out)
    assert (again.written, again.skipped) == ([out / "2.png"], [out / "0.png", out / "1.png"])

    def refused(model, **options):
        with pytest.raises(TenshotError, match="--overwrite"):
            tenshot.translate(model, folder, out, **options)

    refused(model, strength=0.9)
    refused(model, reverse=True)
    refused(model_of(random_painter(5)))
    for changed in (folder / "0.png", out / "0.png"):
        before = changed.read_bytes()
        shutil.copyfile(changed.with_stem("1"), changed)
        refused(model)
        changed.write_bytes(before)
    assert len(tenshot.translate(model, folder, out).skipped) == 3


def test_a_killed_run_leaves_whole_files_and_its_rerun_finishes(model_file, tmp_path):
    folder, out = write_folder(tmp_path / "in", map(scene, range(40))), tmp_path / "out"
    command = [sys.executable, "-m", "tenshot", "translate", model_file, folder, "-o", out]
    with subprocess.Popen(command) as process:
        while process.poll() is None and len(list(out.glob("*.png"))) < 5:
            time.sleep(0.005)
        process.kill()
    kept = {path: np.array(Image.open(path)) for path in out.glob("*.png")}
    result = tenshot.translate(model_file, folder, out)
    assert 5 <= len(kept) < 40 and set(result.skipped) == set(kept)
    assert {path.name for path in out.iterdir()} == {".tenshot-made", *names(folder)}


def test_results_beside_their_inputs_are_not_translated_again(model, tmp_path):
    folder = write_folder(tmp_path / "in", [PICTURE] * 2)
    for _ in range(2):
        tenshot.translate(model, folder, folder, format="tif")
    assert names(folder) == ["0.png", "0.tif", "1.png", "1.tif"]


def test_inside_an_input_folder_only_results_are_replaced(model, tmp_path):
    photos = write_folder(tmp_path / "photos", [PICTURE])
    own = write_folder(photos / "sub", [scene(1)]) / "0.png"
    (tmp_path / "link").symlink_to(own.parent)
    before = own.read_bytes()
    for output in (own.parent, tmp_path / "link"):
        with pytest.raises(TenshotError, match="no result of tenshot's"):
            tenshot.translate(model, photos, output, overwrite=True)
    assert own.read_bytes() == before

    for strength in (0.5, 1):
        made = tenshot.translate(model, photos, photos / "out", strength=strength, overwrite=True)
    own.replace(made.written[0])  # as if the user had retouched the result
    with pytest.raises(TenshotError, match="no result of tenshot's"):
        tenshot.translate(model, photos, photos / "out", overwrite=True)


def test_earlier_results_and_a_servers_thumbnails_are_not_inputs(model, tmp_path):
    photos = write_folder(tmp_path / "photos", [PICTURE])
    write_folder(photos / "@eaDir/0.png", [PICTURE[:9]])
    tenshot.translate(model, photos, photos / "look1")
    Image.fromarray(PICTURE).save(photos / "look1/mine.png")
    tenshot.translate(model, photos, photos / "look2", strength=0.5)
    assert names(photos / "look2") == ["0.png", "look1/mine.png"]
    tenshot.translate(model, photos / "look1", tmp_path / "twice")
    assert names(tmp_path / "twice") == ["0.png", "mine.png"]


def test_an_unknown_suffix_is_refused_and_makes_no_folder(model, tmp_path):
    picture = write_folder(tmp_path / "in", [PICTURE]) / "0.png"
    for suffix in ("cube", "jxl", "HEIC", "pdf", "jp2", "3gp"):
        with pytest.raises(TenshotError, match="cannot be written"):
            tenshot.translate(model, picture, tmp_path / f"out.{suffix}")
    assert list(tmp_path.iterdir()) == [picture.parent]
    for folder in ("look-0.5", "results.v2", "2027.01.05", "out.new/"):
        (made,) = tenshot.translate(model, picture, f"{tmp_path}/{folder}").written
        assert made == tmp_path / folder / "0.png"


def test_an_input_that_cannot_be_reached_is_not_called_missing(model, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(TenshotError, match=r"Cannot reach .*loop: Too many levels"):
        tenshot.translate(model, tmp_path / "loop", tmp_path / "out")
