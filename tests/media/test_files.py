import csv

import numpy as np
import pytest
import pyvips
from pictures import scene
from PIL import Image

from tenshot import TenshotError
from tenshot.media import files
from tenshot.media.files import SUFFIXES, read_picture, write_picture
from tenshot.media.picture import Picture
from tenshot.media.values import as_picture

PICTURE = scene(0, 40, 60)


def error(a, b):
    return np.abs(a.astype(float) - b).mean()


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".JPG"])
def test_every_format_is_written_and_read_back(tmp_path, suffix):
    path = tmp_path / f"été [1]{suffix}"
    write_picture(Picture(PICTURE), path)
    assert Image.open(path).format == Image.registered_extensions()[suffix.lower()]
    assert error(read_picture(path).rgb, PICTURE) < 5


@pytest.mark.parametrize(
    ("suffix", "dtype"), [(".png", np.uint16), (".tif", np.uint16), (".tif", np.float32)]
)
def test_depth_and_alpha_are_exact(tmp_path, suffix, dtype):
    bands = np.random.default_rng(0).random((9, 7, 4)) * (65535 if dtype == np.uint16 else 1)
    picture = Picture.from_bands(bands.astype(dtype))
    write_picture(picture, tmp_path / f"a{suffix}")
    assert np.array_equal(read_picture(tmp_path / f"a{suffix}").bands(), picture.bands())


def test_a_shallower_format_scales_and_shows_transparency_as_white(tmp_path):
    bands = np.full((16, 32, 4), 257 * 100, np.uint16)
    bands[:, :16, 3], bands[:, 16:, 3] = 65535, 0
    write_picture(Picture.from_bands(bands), tmp_path / "a.bmp")
    assert read_picture(tmp_path / "a.bmp").rgb[0, [0, -1], 0].tolist() == [100, 255]


def test_a_phone_photo_comes_upright_and_loses_its_location(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N"}
    Image.fromarray(np.rot90(PICTURE)).save(tmp_path / "a.jpg", exif=exif, quality=98)
    for source in (tmp_path / "a.jpg", Image.open(tmp_path / "a.jpg")):
        assert error(as_picture(source).rgb, PICTURE) < 3
    write_picture(read_picture(tmp_path / "a.jpg"), tmp_path / "b.jpg")
    assert not Image.open(tmp_path / "b.jpg").getexif()


def test_a_colour_profile_is_honoured(tmp_path):
    image = pyvips.Image.new_from_array(PICTURE, interpretation="srgb")
    wide = image.icc_transform("p3", input_profile="srgb")
    wide.write_to_file(tmp_path / "a.png")
    assert error(wide.numpy(), PICTURE) > 3
    for source in (tmp_path / "a.png", Image.open(tmp_path / "a.png")):
        assert error(as_picture(source).rgb, PICTURE) < 1


def test_a_large_jpeg_is_read_at_the_working_scale(tmp_path):
    Image.fromarray(scene(0, 800, 1200)).save(tmp_path / "a.jpg", quality=95)
    assert error(read_picture(tmp_path / "a.jpg", 40).rgb, PICTURE) < 3


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif", ".webp"])
def test_a_truncated_file_is_named(tmp_path, suffix):
    path = tmp_path / f"cut{suffix}"
    Image.fromarray(scene(0, 200, 200)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(TenshotError, match=r"^Cannot read .*cut[^\n]*$"):
        read_picture(path)


def test_what_is_not_supported_is_refused_rather_than_mangled(tmp_path, monkeypatch):
    frames = [Image.fromarray(scene(seed)) for seed in range(2)]
    frames[0].save(tmp_path / "pages.tif", save_all=True, append_images=frames[1:])
    Image.fromarray(np.full((4, 4), 900, np.float32)).save(tmp_path / "counts.tif")
    Image.fromarray(scene(0, 100, 100)).save(tmp_path / "large.png")
    monkeypatch.setattr(files, "MAX_PIXELS", 9999)
    for name, message in [("pages.tif", "2 pages"), ("counts.tif", "900"), ("large.png", "limit")]:
        with pytest.raises(TenshotError, match=message):
            read_picture(tmp_path / name)


def test_real_still_pictures_keep_their_displayed_size_and_alpha(data, tmp_path):
    with (data / "formats/expected.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["frames"] == "1"]
    rows = [row for row in rows if "hei" not in row["file"] and "float" not in row["file"]]
    assert len(rows) > 20
    for row in rows:
        write_picture(read_picture(data / "formats" / row["file"]), tmp_path / row["file"])
        picture = read_picture(tmp_path / row["file"])
        size = int(row["displayed_height"]), int(row["displayed_width"])
        assert picture.rgb.shape[:2] == size, row["file"]
        assert picture.rgb.itemsize == (2 if int(row["bits"]) > 8 else 1), row["file"]
        assert (picture.alpha is not None) == (row["alpha"] == "1"), row["file"]
