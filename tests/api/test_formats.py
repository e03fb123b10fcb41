"""Files as people save them, through `learn` and `translate`."""

import csv

import numpy as np
import pillow_heif
import pytest
import tifffile
from pictures import (
    TINY,
    error,
    look,
    model_of,
    random_painter,
    scene,
    tinted,
    translated,
)
from PIL import Image, ImageSequence

import tenshot
from tenshot import TenshotError
from tenshot.data.find_range import find_range
from tenshot.data.value_range import ValueRange
from tenshot.data.values import as_picture
from tenshot.io.picture import Picture
from tenshot.io.reading import read_header, read_picture
from tenshot.io.writing import write_picture

PICTURE = scene(0, 40, 60)
GREY, ALPHA = PICTURE[..., :1], scene(1, 40, 60)[..., :1]
FRAMES = [Image.fromarray(scene(seed, 40, 60)) for seed in range(3)]


@pytest.mark.parametrize(
    ("suffix", "white"),
    [(".png", 255), (".png", 65535), (".tif", 255), (".tif", 65535), (".tif", 1), (".webp", 255)],
)
@pytest.mark.parametrize("colours", [PICTURE, GREY], ids=["rgb", "grey"])
def test_depth_and_alpha_come_back(tmp_path, suffix, white, colours):
    dtype = {255: np.uint8, 65535: np.uint16, 1: np.float32}[white]
    bands = (np.dstack([colours, ALPHA]) * (white / 255)).astype(dtype)
    write_picture(Picture(bands), tmp_path / f"a{suffix}")
    result = read_picture(translated(tmp_path / f"a{suffix}"))
    assert result.bands.dtype == dtype and np.array_equal(result.alpha, bands[..., -1:])
    assert error(result.colours, white - bands[..., :-1]) < white * (
        0.02 if "w" in suffix else 1e-6
    )


def test_a_shallower_format_scales_and_shows_transparency_as_white(tmp_path):
    bands = np.full((16, 32, 4), 257 * 100, np.uint16)
    bands[:, :16, 3], bands[:, 16:, 3] = 65535, 0
    write_picture(Picture(bands), tmp_path / "a.png")
    result = read_picture(translated(tmp_path / "a.png", format="bmp"))
    assert result.rgb[0, [0, -1], 0].tolist() == [155, 255]


def test_cmyk_and_palette_files_are_translated_as_they_look(tmp_path):
    FRAMES[0].convert("CMYK").save(tmp_path / "cmyk.jpg")
    FRAMES[0].quantize().save(tmp_path / "palette.png")
    for name in ("cmyk.jpg", "palette.png"):
        shown = read_picture(tmp_path / name).bands
        assert error(shown, PICTURE) < 25
        assert error(Image.open(translated(tmp_path / name)), 255 - shown) < 2


def test_heic_comes_upright_as_png_and_says_so(tmp_path, caplog):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N"}
    heic = pillow_heif.from_pillow(Image.fromarray(np.rot90(PICTURE)))
    heic.save(tmp_path / "a.HEIC", exif=exif.tobytes(), quality=95)
    caplog.set_level("INFO", "tenshot")
    result = Image.open(translated(tmp_path / "a.HEIC"))
    assert result.format == "PNG" and "written as PNG" in caplog.text and not result.getexif()
    assert error(result, 255 - PICTURE) < 4


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png", ".avif"])
def test_every_frame_of_an_animation_is_translated_and_keeps_its_time(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    FRAMES[0].save(path, save_all=True, append_images=FRAMES[1:], duration=[50, 200, 80], loop=0)
    frames = [each.convert("RGB") for each in ImageSequence.Iterator(Image.open(translated(path)))]
    assert [round(frame.info["duration"]) for frame in frames] == [50, 200, 80]
    assert all(error(a, 255 - np.array(b)) < 6 for a, b in zip(frames, FRAMES, strict=True))


def test_every_page_of_a_stack_is_translated_at_its_own_size(tmp_path):
    pages = [257 * scene(seed, 20 + seed, 30)[..., 0].astype(np.uint16) for seed in range(3)]
    for page in pages:
        tifffile.imwrite(tmp_path / "a.tif", page, append=True)
    model = look(lambda pictures: -pictures, target=ValueRange(grey=True))
    with tifffile.TiffFile(translated(tmp_path / "a.tif", model, format="jpg")) as result:
        for page, made in zip(pages, result.pages, strict=True):
            assert made.shape == page.shape and error(made.asarray(), 65535 - page) < 1


def test_grey_stays_grey_only_if_the_target_is_grey():
    def warm(pictures):
        return pictures * pictures.new_tensor([1, 0.8, 0.2])[:, None, None]

    assert np.ptp(look(warm).translate(GREY), axis=2).mean() > 10
    to_grey = look(warm, target=ValueRange(grey=True))
    assert to_grey.translate(GREY).shape == GREY.shape
    assert np.ptp(to_grey.translate(PICTURE), axis=2).max() == 0


def test_a_survey_finds_the_range_of_a_set_and_not_of_a_picture():
    dim, bright = (GREY.astype(np.uint16) * gain for gain in (2, 20))
    assert find_range([dim, bright]) == ValueRange(grey=True, uint16_white=4095)
    assert find_range([PICTURE, GREY]) == ValueRange()
    assert find_range([PICTURE / 255]).float_levels == (0, 1)
    assert find_range(
        [np.float32([[-3, 0]]), np.float32([[0, 900]])]
    ).float_levels == pytest.approx((-3, 900), abs=0.2)


@pytest.mark.parametrize(("dtype", "gain", "zero"), [(np.uint16, 16, 0), (np.float32, 9, -1000)])
def test_a_model_keeps_the_range_of_its_domains(tmp_path, dtype, gain, zero):
    def measured(picture):
        return (zero + picture[..., 0] * float(gain)).astype(dtype)

    source = [measured(scene(seed)) for seed in range(3)]
    target = [measured(scene(seed) + 30) for seed in range(3)]
    options = {"steps": 1, "size": 64, "config": TINY}
    tenshot.learn(source, target, tmp_path / "model", **options)
    model = tenshot.load(tmp_path / "model")
    for picture in (scene(5), scene(5) // 4 + 40):  # a dim picture is not stretched
        result = model.translate(measured(picture))
        assert result.dtype == dtype and error(result, measured(picture + 30)) < 2 * gain
    with pytest.raises(TenshotError, match="this model takes"):
        model.translate(10 * source[0])


def test_what_lies_beyond_the_range_goes_around_the_model():
    picture = np.full((20, 20), 0.25, np.float32)
    picture[0, :2] = np.nan, 7
    result = look(lambda pictures: pictures / 2, target=ValueRange(grey=True)).translate(picture)
    assert np.isnan(result[0, 0]) and result[0, 1:3].tolist() == pytest.approx([6.75, 0.375])


def test_every_real_file_is_learned_from_and_translated(data, model, tmp_path):
    with (data / "formats/expected.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if int(row["frames"]) < 100]
    files = [data / "formats" / row["file"] for row in rows]
    learned = tenshot.learn(files, files, steps=1, size=64, config=TINY)
    assert learned.card.training.pictures["source"] == len(files)
    result = tenshot.translate(learned, files, tmp_path)
    assert not result.failed
    for row, file, path in zip(rows, files, result.written, strict=True):
        before, after = read_picture(file), read_picture(path)
        size = int(row["displayed_height"]), int(row["displayed_width"])
        assert (after.bands.shape[:2], after.bands.dtype) == (size, before.bands.dtype), path
        assert read_header(path).pages == int(row["frames"]), path
        if row["alpha"] == "1":
            for index in range(int(row["frames"])):
                a, b = read_picture(file, page=index), read_picture(path, page=index)
                assert np.array_equal(a.alpha, b.alpha) or (
                    b.alpha is None and a.alpha.min() == 255
                )


@pytest.mark.parametrize("size", [None, 32])
def test_what_transparency_hides_does_not_change_what_it_shows(size):
    model, alpha = model_of(random_painter(size=size)), (ALPHA > 120) * ALPHA
    black, white = (np.dstack([np.where(alpha > 0, PICTURE, under), alpha]) for under in (0, 255))
    shown = alpha[..., 0] > 0
    assert np.array_equal(model.translate(black)[shown], model.translate(white)[shown])
    learned = [ValueRange().example(as_picture(each, 20)) for each in (black, white)]
    assert np.array_equal(*learned)


def test_12_bit_grey_gets_the_brightness_of_8_bit_targets():
    source = [16 * scene(seed)[..., 0].astype(np.uint16) for seed in range(3)]
    target = [tinted(scene(seed)[..., :1], (30, 0, -30)) for seed in range(3)]
    result = tenshot.learn(source, target, steps=1, size=64, config=TINY).translate(source[0])
    assert result.dtype == np.uint16 and error(result / 257, target[0]) < 3


def test_a_file_that_states_its_bits_is_not_taken_for_12_bit_data(tmp_path):
    write_picture(Picture(PICTURE * np.uint16(257)), path := tmp_path / "a.avif")
    sensor = ValueRange(uint16_white=4095)
    model = look(lambda pictures: -pictures, source=sensor, target=sensor)
    assert error(read_picture(translated(path, model)).rgb / 257, 255 - PICTURE) < 3
    write_picture(Picture(PICTURE * np.uint16(16)), dark := tmp_path / "dark.avif")
    assert find_range([dark]).uint16_white == 65535
