"""The TIFF files of microscopists, mappers and printers."""

import imagecodecs
import numpy as np
import pytest
import pyvips
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import NEGATIVE, TINY, error, look, model_of, random_painter, scene, translated
from PIL import Image, ImageOps

import tenshot
from tenshot import TenshotError
from tenshot.data.value_range import ValueRange
from tenshot.io.reading import read_picture

PICTURE = scene(0, 40, 60)
GREY = PICTURE[..., 0]
STACK = np.array([scene(seed, 32, 48)[..., 0] for seed in range(6)]).reshape(2, 3, 32, 48)
GREY_NEGATIVE = look(lambda pictures: -pictures, target=ValueRange(grey=True))
GEOTIFF = [
    (33550, 12, 3, (0.6, 0.6, 0.0)),
    (33922, 12, 6, (0.0, 0.0, 0.0, 500000.0, 4000000.0, 0.0)),
    (34735, 3, 8, (1, 1, 0, 1, 3072, 0, 1, 32633)),
    (34737, 2, 0, "WGS 84 / UTM zone 33N|"),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


def failure(path, model=NEGATIVE):
    return tenshot.translate(model, path, path.parent / "out").failed[path]


@pytest.mark.parametrize("compression", ["zstd", "lzma", "lzw", "packbits", "jpeg2000", "lerc"])
def test_every_compression_is_read(path, compression):
    tifffile.imwrite(path, PICTURE, compression=compression, photometric="rgb")
    assert np.array_equal(tifffile.imread(translated(path)), 255 - PICTURE)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("mode", ["RGB", "YCbCr"])
def test_orientation_and_ycbcr_are_applied(path, mode, orientation):
    image = Image.fromarray(PICTURE)
    tags = {"photometric": mode, "subsampling": (1, 1), "extratags": [(274, 3, 1, orientation)]}
    tifffile.imwrite(path, np.array(image.convert(mode)), compression="lzw", **tags)
    image.getexif()[274] = orientation
    assert (
        error(tifffile.imread(translated(path)), 255 - np.array(ImageOps.exif_transpose(image))) < 1
    )


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_lab_is_translated_as_it_looks(path, depth):
    profiles = map(imagecodecs.cms_profile, ("srgb", "lab4"))
    lab = imagecodecs.cms_transform(PICTURE / 255, *profiles, colorspace="rgb", outcolorspace="lab")
    top = np.iinfo(depth).max
    stored = np.rint(lab * [top / 100, (top + 1) / 256, (top + 1) / 256]).astype(int).astype(depth)
    tifffile.imwrite(path, stored, photometric="cielab")
    result = tifffile.imread(translated(path))
    assert result.shape == PICTURE.shape and error(result * (255 / top), 255 - PICTURE) < 1


def test_other_ways_to_store_colours_are_read_as_they_look(path):
    image = Image.fromarray(PICTURE)
    for stored, options in [
        (image.quantize(), {}),
        (image.convert("1"), {"compression": "group4"}),
    ]:
        stored.save(path, **options)
        assert np.array_equal(read_picture(path).rgb, stored.convert("RGB"))
    image.convert("CMYK").save(path)
    assert error(read_picture(path).rgb, PICTURE) < 25
    tifffile.imwrite(path, 255 - GREY, photometric="miniswhite")
    assert np.array_equal(read_picture(path).bands[..., 0], GREY)
    tifffile.imwrite(path, GREY.astype(np.uint16) << 4, bitspersample=12)
    assert error(read_picture(path).bands[..., 0] / 257, GREY) < 1
    halved = np.dstack([PICTURE // 2, np.full_like(GREY, 128)])
    tifffile.imwrite(path, halved, photometric="rgb", extrasamples=["assocalpha"])
    assert error(read_picture(path).rgb, PICTURE) < 1.5


@pytest.mark.parametrize(
    ("photometric", "bands", "planar"),
    [("rgb", 4, "contig"), ("minisblack", 4, "contig"), ("minisblack", 5, "separate")],
)
def test_data_bands_are_never_alpha_and_georeferencing_is_kept(path, photometric, bands, planar):
    samples = np.dstack([PICTURE, scene(1, 40, 60) // 4])[..., :bands]
    order = (2, 0, 1) if planar == "separate" else (0, 1, 2)
    gdal = (
        '<GDALMetadata><Item name="EXIF_GPSLatitude">SECRET</Item>'
        '<Item name="DESCRIPTION" sample="3" role="description">NIR</Item></GDALMetadata>'
    )
    tifffile.imwrite(
        path,
        samples.transpose(order),
        photometric=photometric,
        planarconfig=planar,
        extrasamples=["unspecified"] * (bands - (3 if photometric == "rgb" else 1)),
        extratags=[*GEOTIFF, (42112, 2, 0, gdal)],
    )
    assert np.array_equal(read_picture(path).bands, PICTURE)
    made = translated(path, format="png")
    with tifffile.TiffFile(made) as result:
        page, wanted = result.pages[0], np.dstack([255 - PICTURE, samples[..., 3:]])
        assert np.array_equal(page.asarray(), wanted.transpose(order)) and not any(
            page.extrasamples
        )
        assert [page.tags[tag[0]].value for tag in GEOTIFF] == [tag[3] for tag in GEOTIFF]
        assert "NIR" in page.tags[42112].value and b"SECRET" not in made.read_bytes()
    with tifffile.TiffFile(translated(path, strip=True)) as result:
        assert not result.is_geotiff
    with pytest.raises(TenshotError, match="PNG holds neither data bands"):
        tenshot.translate(NEGATIVE, path, path.with_suffix(".png"))


def test_one_band_beside_data_stays_one_band(path):
    tifffile.imwrite(path, PICTURE[..., :2], planarconfig="contig", extrasamples=["unspecified"])
    assert "would displace the data bands" in failure(path)
    wanted = np.dstack([255 - GREY, PICTURE[..., 1]])
    assert np.array_equal(tifffile.imread(translated(path, GREY_NEGATIVE)), wanted)


@pytest.mark.parametrize(
    ("dtype", "mark"), [("f4", -9999), ("f4", -3.4028234663852886e38), ("i2", -32768)]
)
def test_no_data_is_left_out_of_ranges_and_training_and_passed_through(tmp_path, dtype, mark):
    def find_range(seed, gain):
        heights = (gain * scene(seed)[..., 0].astype(float)).astype(dtype)
        heights[:20], heights[40, 40] = mark, mark
        path = tmp_path / f"{gain}-{seed}.tif"
        tifffile.imwrite(path, heights, extratags=[(42113, 2, 0, str(mark))])
        return path

    sides = ([find_range(seed, gain) for seed in range(3)] for gain in (10, 5))
    model = tenshot.learn(*sides, steps=1, size=64, config=TINY)
    assert model.card.preprocessing.source.float_levels[0] >= 0
    with tifffile.TiffFile(translated(find_range(1, 10), model)) as result:
        made, wanted = result.asarray(), tifffile.imread(find_range(1, 5))
        assert made.dtype == dtype and float(result.pages[0].tags[42113].value) == mark
    assert np.array_equal(made == mark, wanted == mark) and error(made, wanted) < 10


def test_a_measured_value_never_becomes_the_mark_for_no_data(path):
    picture = PICTURE.copy()
    picture[:5], picture[5:10] = 0, 255
    tifffile.imwrite(path, picture, extratags=[(42113, 2, 0, "0")])
    assert tifffile.imread(translated(path))[[0, 5], 0].tolist() == [[0, 0, 0], [1, 1, 1]]


def test_a_mask_of_gdals_becomes_alpha_and_is_no_page(path):
    with tifffile.TiffWriter(path, kind="generic") as writer:
        writer.write(PICTURE, extratags=GEOTIFF)
        writer.write(GREY > 120, subfiletype=4, photometric="mask")
    made, shown = tifffile.imread(translated(path)), GREY > 120
    assert np.array_equal(made[..., 3], 255 * shown)
    assert np.array_equal(made[shown, :3], 255 - PICTURE[shown])


@pytest.mark.parametrize("truncate", [False, True])
def test_an_imagej_stack_keeps_every_slice_its_axes_and_its_pixel_size(path, truncate):
    described = {"axes": "ZCYX", "unit": "um", "spacing": 2.5, "mode": "color", "Info": "SECRET"}
    tifffile.imwrite(
        path, STACK, imagej=True, resolution=(4, 4), metadata=described, truncate=truncate
    )
    for model, wanted in [(GREY_NEGATIVE, STACK), (NEGATIVE, np.stack([STACK] * 3, axis=4))]:
        with tifffile.TiffFile(made := translated(path, model)) as result:
            (series,) = result.series
            assert (series.kind, series.axes[:4]) == ("imagej", "ZCYX")
            assert series.coord_scales == {"Z": 2.5, "Y": 0.25, "X": 0.25} and series.mpp
            assert (
                np.array_equal(series.asarray(), 255 - wanted)
                and "Info" not in result.imagej_metadata
            )
    path.write_bytes(path.read_bytes()[:-5000])
    made.unlink()
    assert "Cannot read" in failure(path)


def test_deep_colour_which_imagej_cannot_hold_becomes_ome(path):
    described = {"axes": "TZYX", "unit": "um", "spacing": 2.5, "finterval": 3}
    tifffile.imwrite(
        path, STACK * np.uint16(257), imagej=True, resolution=(4, 4), metadata=described
    )
    with tifffile.TiffFile(translated(path)) as result:
        (series,) = result.series
        assert (series.kind, series.axes, series.dtype) == ("ome", "TZYXS", np.uint16)
        assert series.coord_scales == {"T": 3, "Z": 2.5, "Y": 0.25, "X": 0.25}


def test_ome_keeps_its_series_axes_sizes_and_channels(path):
    described = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2, "Name": "SECRET"}
    described |= {"axes": "ZCYX", "Channel": {"Name": ["DAPI", "GFP", "Cy5"]}}
    with tifffile.TiffWriter(path, kind="ome") as writer:
        writer.write(STACK, photometric="minisblack", metadata=described)
        writer.write(STACK[:, 0, :20], metadata={"axes": "TYX"})
    with tifffile.TiffFile(translated(path, GREY_NEGATIVE)) as result:
        assert [each.axes for each in result.series] == ["ZCYX", "TYX"]
        assert result.series[0].coord_scales == {"Z": 2, "Y": 0.25, "X": 0.25}
        assert 'Name="Cy5"' in result.ome_metadata and "SECRET" not in result.ome_metadata
        assert np.array_equal(result.asarray(), 255 - STACK)


def test_a_stack_that_is_cut_between_its_pages_is_refused(path):
    for page in STACK[0]:
        tifffile.imwrite(path, page, append=True, metadata=None)
    with tifffile.TiffFile(path) as file:
        end = file.pages[2].offset
    path.write_bytes(path.read_bytes()[:end])
    assert "ends early" in failure(path)


@pytest.mark.parametrize("kind", ["pages", "subifds", "ome"])
def test_a_pyramid_stays_a_tiled_pyramid_with_its_pixel_size(path, kind):
    picture = scene(0, 601, 703)
    if kind == "ome":
        sizes = {"axes": "YXS", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}
        with tifffile.TiffWriter(path, kind="ome") as writer:
            writer.write(picture, tile=(128, 128), subifds=1, metadata=sizes)
            writer.write(picture[::4, ::4], tile=(128, 128), subfiletype=1)
    else:
        image = pyvips.Image.new_from_array(picture, interpretation="srgb")
        options = {
            "tile": True,
            "pyramid": True,
            "subifd": kind == "subifds",
            "compression": "jpeg",
        }
        image.tiffsave(path, xres=4000, yres=4000, Q=95, **options)
    with tifffile.TiffFile(path) as file, tifffile.TiffFile(translated(path)) as result:
        (before,), (after,) = file.series, result.series
        assert [each.shape for each in after.levels] == [each.shape for each in before.levels]
        assert after.keyframe.get_resolution("micrometer") == pytest.approx((4, 4))
        assert len(after.levels) > 1 and all(each.keyframe.is_tiled for each in after.levels)
        for level in after.levels:
            assert error(level.asarray(), 255 - scene(0, *level.shape[:2])) < 2.5


def test_a_slides_label_and_a_scans_thumbnail_never_pass(path):
    head = "Aperio Image Library v12\n"
    with tifffile.TiffWriter(path, kind="generic") as writer:
        writer.write(scene(0, 256, 256), tile=(64, 64), description=f"{head}256x256|MPP = 0.5")
        writer.write(scene(0, 32, 32), description=f"{head}256x256 -> 32x32")
        writer.write(scene(0, 64, 64), tile=(64, 64), description=f"{head}256x256 -> 64x64")
        writer.write(scene(1, 50, 50), subfiletype=1, description=f"{head}label 50x50")
    with tifffile.TiffFile(translated(path)) as result:
        assert [page.shape[0] for page in result.pages] == [256, 64]
        assert result.pages[0].get_resolution("micrometer") == pytest.approx((2, 2))
    with tifffile.TiffWriter(path, kind="generic") as writer:
        writer.write(PICTURE)
        writer.write(PICTURE[::4, ::4], subfiletype=1)
    assert len(tifffile.TiffFile(translated(path)).pages) == 1


@pytest.mark.parametrize("dtype", ["i2", ">i2", "i4", "u4"])
def test_wide_integers_are_translated_in_their_own_range_and_type(path, dtype):
    scan = (GREY.astype(int) * 8 - (1000 if "i" in dtype else 0)).astype(dtype)
    tifffile.imwrite(path, scan, byteorder=">" if ">" in dtype else "<")
    made = tifffile.imread(translated(path, GREY_NEGATIVE))
    assert made.dtype.name == scan.dtype.name
    assert error(made, int(scan.min()) + int(scan.max()) - scan.astype(int)) < 5
    assert np.array_equal(tifffile.imread(translated(path, GREY_NEGATIVE, strength=0)), scan)
    assert (
        error(
            NEGATIVE.preview(path)[1].convert("L"),
            255 - np.array(ImageOps.autocontrast(Image.fromarray(GREY))),
        )
        < 2
    )
    to_picture = look(
        lambda x: x, source=ValueRange(float_levels=(-1000, 2040)), target=ValueRange(grey=True)
    )
    assert error(tifffile.imread(translated(path, to_picture)), (scan + 1000.0) / 3040) < 1e-6


def test_float64_keeps_its_digits(path):
    tifffile.imwrite(path, values := GREY / 255 + 1e-12)
    made = tifffile.imread(translated(path, GREY_NEGATIVE))
    assert made.dtype == np.float64 and error(made, 1 - values) < 1e-6


def test_camera_raw_is_refused_under_any_name(path):
    with tifffile.TiffWriter(path, kind="generic") as writer:
        writer.write(PICTURE, subfiletype=1, subifds=1)
        writer.write(GREY.astype(np.uint16), photometric="cfa")
    assert "is camera RAW" in failure(path)
    raw = path.rename(path.with_suffix(".NEF"))
    assert "is camera RAW" in failure(raw)
    with pytest.raises(TenshotError, match="is camera RAW"):
        tenshot.learn(raw.parent, [PICTURE])


@pytest.mark.parametrize("kind", ["imagej", "ome", "generic"])
@settings(max_examples=150)
@given(place=st.integers(4, 260), value=st.integers(0, 255))
def test_a_damaged_tag_fails_that_file_alone(tmp_path_factory, kind, place, value):
    path = tmp_path_factory.getbasetemp() / "damaged.tif"
    tifffile.imwrite(path, STACK[0, :2, :8, :8], kind=kind)
    content = bytearray(path.read_bytes())
    content[place] = value
    path.write_bytes(content)
    result = tenshot.translate(NEGATIVE, path, path.parent / "from-damaged", overwrite=True)
    assert len(result.written) + len(result.failed) == 1


@pytest.mark.parametrize("size", [None, 32])
def test_what_a_gap_holds_does_not_change_the_rest(path, size):
    model, results = model_of(random_painter(size=size)), []
    for mark in (-9999, np.nan):
        values = np.float32(scene(0, 70, 90) / 255)
        values[:, :30] = mark
        tifffile.imwrite(path, values, photometric="rgb", extratags=[(42113, 2, 0, str(mark))])
        results.append(tifffile.imread(translated(path, model))[:, 30:])
    assert np.array_equal(*results) and 0.004 < error(results[0], values[:, 30:]) < 0.2
