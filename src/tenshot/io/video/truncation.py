"""Whether a video's file is shorter than it says. FFmpeg takes such an end for the true one.

Bytes are compared, and not times, since a healthy file's last frame can be held for any time.
"""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, BinaryIO

from av import Packet
from av.container import InputContainer

_SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675
_MATROSKA_IDS = {0x1A45DFA3, _SEGMENT, _CLUSTER, 0xA0, 0xA3}  # with the header and two blocks
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_TRANSPORT_PACKETS = (188, 192, 204)
_UNCOUNTED = 2**30  # frames, in an AVI that was written to a pipe
_TAIL = 1024  # bytes


def ends_early(path: Path, file: InputContainer, last_packets: Collection[Packet[Any]]) -> bool:
    """`file` has been read to its end, and `last_packets` holds one of each track."""
    size, name = path.stat().st_size, file.format.name.split(",")[0]
    with path.open("rb") as raw:
        if name in _LENGTHS and _LENGTHS[name](raw, size) > size:
            return True
        # A download that is given its whole size first ends in zeros.
        raw.seek(max(0, size - _TAIL))
        blank = not any(raw.read())
    if name == "mpegts":  # which states no length, and may be recorded until any of its packets
        return blank or all(size % packet for packet in _TRANSPORT_PACKETS)
    if name == "mov":
        entries = (entry for stream in file.streams for entry in stream.index_entries[-1:])
        return any(entry.pos + entry.size > size for entry in entries)
    if any(packet.is_corrupt for packet in last_packets):
        return True
    return blank and _lacks_time(file, last_packets)


def _lacks_time(file: InputContainer, last_packets: Collection[Packet[Any]]) -> bool:
    ends = (((each.pts or 0) + (each.duration or 0)) * each.time_base for each in last_packets)
    stated = (file.duration or 0) / 1e6
    if file.format.name == "avi":  # whose duration FFmpeg fits to what is there
        counted = [each for each in file.streams.video if each.frames < _UNCOUNTED]
        stated = max((float(each.frames * each.time_base) for each in counted), default=0)
    return max(ends, default=0) < 0.99 * stated - 0.2


def _matroska_length(raw: BinaryIO, size: int) -> int:
    """A live recording states no length for its segment, but does for each cluster or block."""
    end = 0
    while end < size:
        raw.seek(end)
        (element, _), (length, bits) = _variable_integer(raw), _variable_integer(raw)
        length -= 1 << bits
        end = raw.tell() + (0 if length == (1 << bits) - 1 else length)
        if element == _SEGMENT and end > raw.tell():
            break
        if length < 0 or (end > size and element not in _MATROSKA_IDS):  # something was appended
            return size
    return end


def _variable_integer(raw: BinaryIO) -> tuple[int, int]:
    """EBML's, with its marker bit, and how many bits follow that."""
    first = raw.read(1)
    count = 9 - int.from_bytes(first).bit_length()
    return int.from_bytes(first + raw.read(count - 1)), 7 * count


def _avi_length(raw: BinaryIO, size: int) -> int:
    """A file over a gigabyte is several RIFF chunks."""
    end = 0
    while end < size and (head := raw.read(8)).startswith(b"RIFF"):
        length = int.from_bytes(head[4:], "little")
        if length == 2**32 - 1:  # it was written to a pipe
            return size
        end = raw.seek(end + 8 + length + length % 2)
    return end - 9  # some cameras count the chunk's own head, or leave out its padding


def _asf_length(raw: BinaryIO, size: int) -> int:
    properties = raw.read(2**16).partition(_ASF_FILE_PROPERTIES)[2]
    return int.from_bytes(properties[24:32], "little")


_LENGTHS: dict[str, Callable[[BinaryIO, int], int]] = {
    "matroska": _matroska_length,
    "avi": _avi_length,
    "asf": _asf_length,
}
