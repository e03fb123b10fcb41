"""What describes a video. Only what is listed here is copied, so no place or device passes."""

import logging
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer, OutputContainer
from av.stream import Stream

log = logging.getLogger(__name__)

# The tag that is written: those that it is read from, the best first
_APPLE = "com.apple.quicktime."
_FILE_TAGS = {
    "creation_time": ("creation_time",),
    "date": ("date", "date_recorded", _APPLE + "creationdate"),
    "artist": ("artist", "author", _APPLE + "artist", _APPLE + "author"),
    "copyright": ("copyright", _APPLE + "copyright"),
}
_TRACK_TAGS = {"language": ("language",), "title": ("title", "name")}
_CHAPTER_TAGS = {"title": ("title",)}

# For MOV, FFmpeg knows each language by only one code: some by the other one of ISO 639-2...
_MOV_SYNONYMS = {
    "cym": "wel", "cze": "ces", "deu": "ger", "ell": "gre", "eus": "baq", "fas": "per",
    "fre": "fra", "hye": "arm", "isl": "ice", "kat": "geo", "mkd": "mac", "msa": "may",
    "mya": "bur", "nld": "dut", "rum": "ron", "slo": "slk", "sqi": "alb", "zho": "chi",
}  # fmt: skip
# ...and some by a code of its own.
_MOV_CODES = {"swe": "sve", "hrv": "hr ", "srp": "sr ", "gle": "iri", "fao": "fo ", "pan": "pa "}
_ISO_CODES = {own: iso for iso, own in _MOV_CODES.items()}


def describe_file(file: InputContainer, output: OutputContainer, start: Fraction) -> None:
    tags = _allowed(file.metadata, _FILE_TAGS)
    if output.format.name == "avi" and "creation_time" in tags:  # which has only a date
        tags.setdefault("date", tags["creation_time"][:10])
    output.metadata.update(tags)
    chapters = file.chapters()
    for number, chapter in enumerate(chapters, 1):
        shift = round(start / chapter["time_base"])
        chapter["id"], chapter["start"] = number, max(0, chapter["start"] - shift)
        chapter["end"] = max(chapter["start"], chapter["end"] - shift)
        chapter["metadata"] = _allowed(chapter.get("metadata", {}), _CHAPTER_TAGS)
    output.set_chapters(chapters)


def describe_track(stream: Stream, track: Stream, strip: bool) -> None:
    """Which track plays by default, or is forced, is needed to show the video right."""
    track.disposition = stream.disposition
    track.metadata.clear()
    if strip:
        return
    tags = _allowed(stream.metadata, _TRACK_TAGS)
    if stream.type == "video":  # cameras put their own name there
        tags.pop("title", None)
    if code := tags.get("language"):
        code = _ISO_CODES.get(code, code)
        in_mov = track.container.format.name == "mov"
        tags["language"] = (_MOV_SYNONYMS | _MOV_CODES).get(code, code) if in_mov else code
    track.metadata.update(tags)


def report_losses(file: InputContainer, languages: list[str], written: Path, path: Path) -> None:
    """Muxers pass over what they cannot hold without a word, so the result is asked."""
    with av.open(written.absolute()) as result:
        lost = sorted(set(languages) - {"und", *(each.language for each in result.streams)})
        if lost:
            log.warning(
                "%s cannot name its languages (%s); use --format mkv.", path, ", ".join(lost)
            )
        if file.chapters() and not result.chapters():
            log.warning("%s cannot hold its input's chapters; use --format mkv.", path)


def _allowed(tags: Mapping[str, str], allowed: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    found = {name.lower(): value for name, value in tags.items()}
    return {
        name: found[source]
        for name, sources in allowed.items()
        for source in reversed(sources)
        if found.get(source)
    }
