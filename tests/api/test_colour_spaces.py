"""Wide gamuts and HDR: a model sees sRGB, and its result goes back to the input's space."""

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import pyvips
import tifffile
from pictures import error, look, scene, translated
from PIL import Image

from tenshot.data.value_range import ValueRange
from tenshot.io.reading import read_picture

PICTURE = scene(0, 40, 60)
SRGB, P3 = map(imagecodecs.cms_profile, ("srgb", "displayp3"))
REDS = np.zeros((8, 71, 3), np.uint8) + np.uint8([[[red, 0, 0] for red in range(185, 256)]])
DARKER = look(lambda pictures: 0.8 * (pictures + 1) - 1)
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])


def in_space(picture, profile):
    return imagecodecs.cms_transform(picture, SRGB, profile, colorspace="rgb")


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_colours_beyond_srgb_come_back(tmp_path, suffix):
    Image.fromarray(REDS).save(path := tmp_path / f"a.{suffix}", icc_profile=P3, lossless=True)
    result = Image.open(translated(path, strength=0, strip=True))
    assert result.info["icc_profile"] == P3 and np.array_equal(result, REDS)
    darker = np.array(Image.open(translated(path, DARKER)))
    assert len(np.unique(darker[..., 0])) > 50 and darker[..., 1:].max() < 12  # sRGB's red has 50
    grey = look(lambda pictures: pictures, target=ValueRange(grey=True))
    assert np.ptp(np.array(Image.open(translated(path, grey))), axis=2).max() <= 1


@pytest.mark.parametrize("format", ["jpg", "png", "tif", "webp", "avif", "gif", "bmp"])
@pytest.mark.parametrize("name", ["displayp3", "adobergb"])
def test_a_profiled_picture_gets_the_look_of_its_srgb_twin(tmp_path, name, format):
    profile = imagecodecs.cms_profile(name)
    Image.fromarray(in_space(PICTURE, profile)).save(tmp_path / "a.png", icc_profile=profile)
    path = translated(tmp_path / "a.png", format=format)
    assert error(read_picture(path).rgb, 255 - PICTURE) < (4 if format == "gif" else 2)
    assert Image.open(path).info.get("icc_profile") == (None if format in "gif bmp" else profile)


@pytest.mark.parametrize("name", ["displayp3", "linearrgb"])
def test_the_profile_of_floats_is_honoured_and_kept(tmp_path, name):
    profile, path = imagecodecs.cms_profile(name), tmp_path / "a.tif"
    stored = in_space(np.float32(PICTURE / 255), profile)
    stored[0, :2] = (1, 0, 0), (4, 4, 4)
    tifffile.imwrite(path, stored, photometric="rgb", iccprofile=profile)
    assert error(tifffile.imread(translated(path, strength=0)), stored) < 1e-6
    with tifffile.TiffFile(translated(path)) as result:
        assert result.pages[0].iccprofile == profile
        assert (
            error(result.asarray()[1:], in_space(np.float32(1 - PICTURE / 255), profile)[1:]) < 1e-3
        )
    assert error(read_picture(translated(path, format="jpg")).rgb[8:], 255 - PICTURE[8:]) < 2


def test_a_grey_profile_is_not_given_to_a_colour_result(tmp_path):
    profile = imagecodecs.cms_profile("gray", gamma=1.5)
    Image.fromarray(PICTURE[..., 0]).save(path := tmp_path / "a.png", icc_profile=profile)
    wanted = 255 - read_picture(path).rgb
    for grey in (True, False):
        result = translated(path, look(lambda pictures: -pictures, target=ValueRange(grey=grey)))
        assert Image.open(result).info.get("icc_profile") == (profile if grey else None)
        assert error(read_picture(result).rgb, wanted) < 1 < error(wanted, 255 - PICTURE[..., :1])


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    light = nits / 1000 * (nits / 1000 @ [0.2627, 0.678, 0.0593])[..., None] ** (-1 / 6)
    bright = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
    return np.where(light > 1 / 12, bright, np.sqrt(3 * light))


def hdr(picture, curve):
    """10-bit BT.2020 with white at 203 nits, and a corner four times as bright."""
    nits = 203 * (picture / 255) ** 2.4 @ TO_BT2020.T
    nits[:8, :8] = 4 * 203 * (picture[0, 0, 0] / 255) ** 2.4
    return np.rint(1023 * curve(nits)).astype(np.uint16)


@pytest.mark.parametrize(("curve", "transfer"), [(pq, 16), (hlg, 18)])
@pytest.mark.parametrize("suffix", ["avif", "heic"])
def test_hdr_gets_the_same_look_and_keeps_its_highlights_and_tags(
    tmp_path, suffix, curve, transfer
):
    picture, path = PICTURE.copy(), tmp_path / f"a.{suffix}"
    picture[0, 0] = 255
    if suffix == "avif":
        tags = {"primaries": 9, "transfer": transfer, "matrix": 9}
        path.write_bytes(imagecodecs.avif_encode(hdr(picture, curve), 95, bitspersample=10, **tags))
    else:
        file = pillow_heif.from_bytes("RGB;16", (60, 40), (hdr(picture, curve) << 6).tobytes())
        tags = {
            "color_primaries": 9,
            "transfer_characteristics": transfer,
            "matrix_coefficients": 9,
        }
        file.save(path, quality=100, chroma=444, **tags)
    assert error(read_picture(path).rgb[12:] / 257, picture[12:]) < 2

    result = translated(path, DARKER, quality=98)
    tag = b"colrnclx\0\x09\0" if suffix == "avif" else b"cICP\x09"
    assert tag + bytes([transfer]) in result.read_bytes()
    made, wanted = pyvips.Image.new_from_file(result).numpy() / 64, hdr(0.8 * picture, curve)
    assert error(made[12:], wanted[12:]) < 3
    # Clipped to white, it would be over 140 off. AV1's palette mode costs a flat corner up to 14.
    assert error(made[:6, :6], wanted[:6, :6]) < 16
    assert error(read_picture(result).rgb[12:] / 257, 0.8 * picture[12:]) < 2
    assert error(np.array(Image.open(translated(path, format="jpg")))[16:], 255 - picture[16:]) < 3


def test_wide_primaries_that_are_named_by_number_are_kept_as_a_profile(tmp_path):
    stored = imagecodecs.avif_encode(in_space(PICTURE, P3), 95, primaries=12, transfer=13, matrix=6)
    (tmp_path / "a.avif").write_bytes(stored)
    result = Image.open(translated(tmp_path / "a.avif", format="png"))
    assert result.info["icc_profile"] and error(result, in_space(255 - PICTURE, P3)) < 1.5
