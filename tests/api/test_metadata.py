"""What describes a picture comes back with it, and what tells on its owner does not."""

import numpy as np
import pillow_heif
import pytest
import pyvips
import tifffile
from pictures import NEGATIVE, error, scene, translated
from PIL import Image, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base

import tenshot
from tenshot import TenshotError

PICTURE = scene(0, 40, 60)
AUTHOR, RIGHTS, TAKEN = "Zoë & 日本", "© 2019 <studio>", "2019:05:01 10:00:00"
XMP = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:e="http://ns.adobe.com/exif/1.0/"
 e:DateTimeOriginal="2019-05-01T10:00:00+02:00" e:GPSLatitude="SECRET">
<dc:creator><rdf:Seq><rdf:li>Zoë &amp; 日本</rdf:li></rdf:Seq></dc:creator>
<dc:rights><rdf:Alt><rdf:li>{RIGHTS.replace("<", "&lt;")}</rdf:li></rdf:Alt></dc:rights>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def cameras_exif():
    exif = Image.Exif()
    exif[Base.Artist], exif[Base.Copyright] = AUTHOR.encode(), RIGHTS.encode()
    exif[Base.XResolution], exif[Base.YResolution], exif[Base.ResolutionUnit] = 300, 150, 2
    exif[Base.ImageDescription] = "SECRET"
    exif[IFD.Exif] = {Base.DateTimeOriginal: TAKEN, Base.BodySerialNumber: "SECRET"}
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSMapDatum: "SECRET"}
    return exif


def photo(path):
    if path.suffix == ".heic":
        pillow_heif.from_pillow(Image.fromarray(PICTURE)).save(path, exif=cameras_exif().tobytes())
    elif path.suffix == ".tif":
        Image.fromarray(PICTURE).save(path, tiffinfo=dict(cameras_exif()))
    else:
        Image.fromarray(PICTURE).save(path, exif=cameras_exif().tobytes(), dpi=(300, 150))
    assert b"SECRET" in path.read_bytes()
    return path


def utf8(text):
    return text.encode("latin-1").decode()


@pytest.mark.parametrize("format", ["jpg", "png", "webp", "avif", "tif"])
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tif", "heic"])
def test_resolution_date_author_and_copyright_come_back_and_nothing_else(tmp_path, suffix, format):
    path = translated(photo(tmp_path / f"a.{suffix}"), format=format)
    image = Image.open(path)
    exif, xmp = image.getexif(), image.info["xmp"].decode()
    assert (exif[Base.XResolution], exif[Base.YResolution]) == pytest.approx((300, 150), abs=0.01)
    assert image.info.get("dpi", (300, 150)) == pytest.approx((300, 150), abs=0.02)
    assert "Zoë &amp; 日本" in xmp and "© 2019 &lt;studio&gt;" in xmp and "2019-05-01T10:00" in xmp
    if format != "avif":  # whose EXIF libvips makes ASCII
        assert (utf8(exif[Base.Artist]), utf8(exif[Base.Copyright])) == (AUTHOR, RIGHTS)
    if format != "tif":
        assert exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] == TAKEN
    assert b"SECRET" not in path.read_bytes() and not exif.get_ifd(IFD.GPSInfo)
    assert error(image.convert("RGB"), 255 - PICTURE) < 5


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tif"])
def test_nothing_is_left_after_strip_and_nothing_is_made_up(tmp_path, suffix):
    Image.fromarray(PICTURE).save(bare := tmp_path / f"bare.{suffix}")
    for path in (translated(photo(tmp_path / f"a.{suffix}"), strip=True), translated(bare)):
        image = Image.open(path)
        assert not {"dpi", "exif", "xmp"} & set(image.info) and b"2019" not in path.read_bytes()
        assert Base.Artist not in image.getexif()


def test_the_fields_are_also_found_in_xmp_iptc_and_png_text(tmp_path):
    image, text = Image.fromarray(PICTURE), PngImagePlugin.PngInfo()
    image.save(tmp_path / "xmp.jpg", xmp=XMP)
    text.add_itxt("Author", AUTHOR)
    text.add_text("Copyright", RIGHTS)
    image.save(tmp_path / "text.png", pnginfo=text)
    records = b"".join(
        bytes([0x1C, 2, number, 0, len(value.encode())]) + value.encode()
        for number, value in [(90, "SECRET"), (80, AUTHOR), (116, RIGHTS)]
    )
    tifffile.imwrite(tmp_path / "iptc.tif", PICTURE, extratags=[(33723, 7, len(records), records)])
    for name in ("text.png", "iptc.tif", "xmp.jpg"):
        path = translated(tmp_path / name, format="jpg")
        exif = Image.open(path).getexif()
        assert (utf8(exif[Base.Artist]), utf8(exif[Base.Copyright])) == (AUTHOR, RIGHTS)
        assert b"SECRET" not in path.read_bytes()
    own = exif.get_ifd(IFD.Exif)
    assert (own[Base.DateTimeOriginal], own[Base.OffsetTimeOriginal]) == (TAKEN, "+02:00")


def test_a_thumbnail_of_the_input_never_passes(tmp_path):
    Image.fromarray(scene(1, 16, 16)).save(tmp_path / "small.jpg")
    thumbnail = (tmp_path / "small.jpg").read_bytes()
    image = pyvips.Image.new_from_file(photo(tmp_path / "a.jpg")).copy()
    image.set_type(pyvips.GValue.blob_type, "jpeg-thumbnail-data", thumbnail)
    image.write_to_file(tmp_path / "b.jpg")
    assert thumbnail in (tmp_path / "b.jpg").read_bytes()
    assert translated(tmp_path / "b.jpg").read_bytes().count(b"\xff\xd8\xff") == 1


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_the_resolution_turns_with_the_picture(tmp_path, suffix):
    exif = Image.Exif()
    exif[Base.Orientation] = 6
    Image.fromarray(np.rot90(PICTURE)).save(tmp_path / f"a.{suffix}", exif=exif, dpi=(300, 150))
    result = Image.open(translated(tmp_path / f"a.{suffix}"))
    assert result.info["dpi"] == (150, 300) and error(result, 255 - PICTURE) < 3


@pytest.mark.parametrize("junk", [b"Exif\0\0junk", b"Exif\0\0II*\0\x08\0\0\0\xff\xff" + bytes(20)])
def test_damaged_metadata_does_not_stop_a_picture(tmp_path, junk):
    Image.fromarray(PICTURE).save(tmp_path / "a.jpg", exif=junk, xmp=b"<cut", icc_profile=b"junk")
    assert error(Image.open(translated(tmp_path / "a.jpg")), 255 - PICTURE) < 3


GRAINY = np.random.default_rng(0).integers(0, 256, PICTURE.shape, np.uint8)


@pytest.mark.parametrize(
    ("suffix", "options"), [("webp", {"lossless": True}), ("avif", {"lossless": True}), ("tif", {})]
)
@pytest.mark.parametrize("quality", [None, 10])
def test_lossless_stays_lossless(tmp_path, suffix, options, quality):
    image = pyvips.Image.new_from_array(GRAINY, interpretation="srgb")
    image.write_to_file(path := tmp_path / f"a.{suffix}", **options)
    result = pyvips.Image.new_from_file(translated(path, quality=quality))
    assert np.array_equal(result.numpy(), 255 - GRAINY)


def test_a_lossless_animation_stays_lossless(tmp_path):
    frames = [Image.fromarray(each) for each in (GRAINY, GRAINY[::-1])]
    frames[0].save(tmp_path / "a.webp", lossless=True, append_images=frames[1:], duration=50)
    assert np.array_equal(Image.open(translated(tmp_path / "a.webp")).convert("RGB"), 255 - GRAINY)


@pytest.mark.parametrize(
    ("suffix", "options", "format"),
    [
        *[(suffix, {}, None) for suffix in ("jpg", "webp", "avif")],
        ("tif", {"compression": "jpeg"}, None),
        ("png", {}, "webp"),
    ],
)
def test_quality_sets_lossy_compression(tmp_path, suffix, options, format):
    Image.fromarray(GRAINY).save(path := tmp_path / f"a.{suffix}", **options)
    low, high = (translated(path, quality=q, format=format).stat().st_size for q in (10, 90))
    assert low < 0.7 * high
    with pytest.raises(TenshotError, match="--quality is 0"):
        translated(path, quality=0)


def test_a_world_file_comes_along_under_the_results_name(tmp_path):
    Image.fromarray(PICTURE).save(path := tmp_path / "a.tif")
    beside = {"tfw": "0.6\n0\n0\n-0.6\n500000\n4000000\n", "prj": 'PROJCS["UTM 33N"]'}
    for suffix, text in beside.items():
        path.with_suffix(f".{suffix}").write_text(text)
    assert not translated(path, strip=True).with_suffix(".tfw").exists()
    result = translated(path, format="png")
    assert [result.with_suffix(each).read_text() for each in (".pgw", ".prj")] == [*beside.values()]
    result.with_suffix(".jgw").write_text("mine")
    failed = tenshot.translate(NEGATIVE, path, result.parent, format="jpg").failed
    assert "a.jgw exists" in failed[path] and result.with_suffix(".jgw").read_text() == "mine"
