from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from av.stream import Disposition
from videos import FRAMES, decoded, rewritten, sound, subtitles, write_clip

from tenshot import TenshotError
from tenshot.io.formats import Saving
from tenshot.io.video.rewriting import rewrite_video

SUFFIXES = ["mp4", "mov", "mkv", "webm", "avi"]


def description(file):
    file.metadata.update(artist="Zoé", copyright="CC0", creation_time="2020-05-06T07:08:09Z")
    file.metadata.update(location="+48.8577+002.2950/", model="SN12345", comment="SN12345")
    file.streams[0].metadata.update(title="SN12345", handler_name="SN12345")
    chapter = {"id": 1, "start": 0, "end": 320, "time_base": Fraction(1, 1000)}
    file.set_chapters([chapter | {"metadata": {"title": "Opening"}}])
    file.add_attachment("cover.png", "image/x-cover", b"SN12345")
    return list


@pytest.fixture
def film(tmp_path):
    extras = [
        sound("flac", language="eng"),
        sound("libopus", language="deu", title="Dubbed", disposition=Disposition.default),
        subtitles((40, 200, "Héllo"), (240, 300, "Bye"), language="fre", disposition=64),
        description,
    ]
    return write_clip(tmp_path / "a.mkv", extras=extras)


def cues_of(path):
    with av.open(path) as file:
        return [
            (*(round(1000 * t * p.time_base) for t in (p.pts, p.pts + p.duration)), cue.dialogue)
            for p in file.demux(subtitles=0)
            for cue in (p.decode() if p.size else [])
        ]


@pytest.mark.parametrize("suffix", SUFFIXES[:4])
def test_languages_flags_subtitles_and_description_are_kept(film, suffix, caplog):
    path = rewritten(film, suffix)
    with av.open(path) as file:
        tracks = [*file.streams.audio, *file.streams.subtitles]
        languages = ["eng", "ger", "fra"] if suffix == "mov" else ["eng", "deu", "fre"]
        assert [track.language for track in tracks] == languages
        assert [Disposition.default in track.disposition for track in tracks[:2]] == [False, True]
        assert suffix == "mov" or Disposition.forced in tracks[2].disposition
        assert "Dubbed" in tracks[1].metadata.values()
        assert {"Zoé", "CC0", "2020-05-06T07:08:09.000000Z"} <= {*file.metadata.values()}
        assert [chapter["metadata"]["title"] for chapter in file.chapters()] == ["Opening"]
        assert not any("location" in name.lower() for name in file.metadata)
    assert cues_of(path) == [(40, 200, "Héllo".encode()), (240, 300, b"Bye")]
    assert b"SN12345" in film.read_bytes() and b"SN12345" not in path.read_bytes()
    assert "track 4 (attachment" in caplog.text


def test_strip_leaves_the_tracks_and_no_description(film):
    path = rewritten(film, "mkv", strip=True)
    with av.open(path) as file:
        assert [track.language for track in file.streams] == [None] * 4
        assert Disposition.forced in file.streams.subtitles[0].disposition
        assert "creation_time" not in file.metadata
    assert not any(word in path.read_bytes() for word in (b"CC0", b"Dubbed", b"Opening"))
    assert decoded(path, video=0)[0].color_primaries == 1


def test_what_an_avi_cannot_hold_is_named(film, caplog):
    rewritten(film, "avi")
    assert all(each in caplog.text for each in ("subrip subtitles", "deu, eng", "chapters"))


def test_overlapping_subtitles_are_joined_in_mp4(tmp_path):
    source = write_clip(tmp_path / "a.mkv", extras=[subtitles((0, 300, "A"), (100, 200, "B, b"))])
    wanted = [(0, 100, b"A"), (100, 200, b"A\nB, b"), (200, 300, b"A")]
    assert cues_of(rewritten(source, "mp4")) == wanted


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_sound_reaches_every_container(tmp_path, suffix):
    sounds = [
        sound("pcm_s16le", "stereo"),
        sound("pcm_s24le", "5.1(side)", rate=96000),
        sound("libopus", "5.1"),
        sound("flac", "7.1"),
        sound("ac3", "5.1(side)"),
        sound("aac"),
        sound("libmp3lame", rate=8000),
    ]
    source = write_clip(tmp_path / "a.mkv", extras=sounds)
    path = rewritten(source, suffix)
    for index in range(len(sounds)):
        frames, given = (decoded(each, audio=index) for each in (path, source))
        assert frames[0].layout.nb_channels == given[0].layout.nb_channels
        resampler = av.AudioResampler("fltp")
        wave = np.hstack([each.to_ndarray() for x in frames for each in resampler.resample(x)])
        energy = (wave**2).sum(1) / frames[0].sample_rate  # 0.04, in each channel
        assert np.delete(energy, [3] if len(wave) > 5 else []) == pytest.approx(0.04, rel=0.25)


def test_an_avi_has_the_true_rate_and_its_sound_in_step(tmp_path):
    late = sound("pcm_s16le", start=100.2)
    source = write_clip(tmp_path / "a.mov", times=range(2500, 2508), extras=[late])
    path = rewritten(source, "avi")
    with av.open(path) as file:
        assert (file.streams.video[0].average_rate, file.streams.video[0].frames) == (25, 8)
    wave = np.hstack([frame.to_ndarray()[0] for frame in decoded(path, audio=0)])
    assert np.flatnonzero(wave)[0] / 48000 == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_ten_bits_reach_every_container_at_a_small_size(tmp_path, suffix):
    source = write_clip(tmp_path / "a.mkv", [FRAMES[0][:34, :34].copy()], pixels="yuv420p10le")
    assert decoded(rewritten(source, suffix), video=0)[0].format.name == "yuv420p10le"


def test_a_size_that_would_crash_the_encoder_is_refused(tmp_path):
    source = write_clip(tmp_path / "a.mkv", [FRAMES[0][:8, :8].copy()], pixels="yuv420p10le")
    with pytest.raises(TenshotError, match="too small"):
        rewritten(source, "webm")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_the_disk_is_blamed_only_when_it_is_full(tmp_path):
    source = write_clip(tmp_path / "a.mkv", extras=[sound("pcm_s16le", "hexadecagonal")])
    with pytest.raises(TenshotError, match="16 channels"):
        rewritten(source, "mp4")
    with pytest.raises(TenshotError, match=r"No space left.*has room"):
        rewrite_video(source, np.invert, Path("/dev/full"), tmp_path / "b.mkv", Saving())
