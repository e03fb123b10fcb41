import struct
import zlib

import numpy as np
import pytest
import pyvips
from pictures import error, scene
from PIL import Image

from tenshot import TenshotError
from tenshot.data.values import as_picture
from tenshot.io.formats import FORMATS
from tenshot.io.picture import Picture
from tenshot.io.reading import read_picture
from tenshot.io.writing import write_picture

PICTURE = scene(0, 40, 60)


@pytest.mark.parametrize("suffix", [*FORMATS, ".JPG"])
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
    picture = Picture(bands.astype(dtype))
    write_picture(picture, tmp_path / f"a{suffix}")
    assert np.array_equal(read_picture(tmp_path / f"a{suffix}").bands, picture.bands)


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


def test_a_header_that_claims_too_many_pixels_is_refused(tmp_path):
    Image.fromarray(PICTURE).save(tmp_path / "a.png")
    content = bytearray((tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", 50_000, 50_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(TenshotError, match="50000x50000, over the limit of 250 megapixels"):
        read_picture(tmp_path / "a.png")


@pytest.mark.parametrize("format", ["PNG", "BMP", "WEBP", "AVIF"])
def test_a_file_is_read_by_its_content_whatever_its_suffix(tmp_path, format):
    Image.fromarray(PICTURE).save(tmp_path / "a.jpg", format)
    assert error(read_picture(tmp_path / "a.jpg").rgb, PICTURE) < 5
