"""A colour model on 1080p video, beside FFmpeg's `lut3d` filter with the same encoder."""

import tempfile
from pathlib import Path
from time import monotonic

import av
from av.filter import Graph

import tenshot
from benchmarks.common.measure import print_table
from benchmarks.speed import inputs

FRAMES, SIZE = 300, (256, 256)


def filtered(video: Path, cube: Path, output: Path) -> None:
    """No pixel passes through Python."""
    with av.open(video) as source, av.open(output, "w") as result:
        stream, graph = source.streams.video[0], Graph()
        options = {"preset": "veryfast", "crf": "18"}
        encoder = result.add_stream("libx264", 30, options, width=1920, height=1080)
        stream.cctx.thread_type = encoder.cctx.thread_type = "AUTO"
        filters = graph.add("lut3d", file=str(cube)), graph.add("format", "yuv420p")
        graph.link_nodes(graph.add_buffer(stream), *filters, graph.add("buffersink")).configure()
        for frame in source.decode(stream):
            graph.vpush(frame)
            made = graph.vpull()
            made.pict_type = av.video.frame.PictureType.NONE
            result.mux(encoder.encode(made))
        result.mux(encoder.encode())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, rates = Path(folder), []
        sides = inputs.photos(root, 10, SIZE), inputs.photos(root, 10, SIZE, inputs.grade)
        model, video = tenshot.learn(*sides, mode="colour"), inputs.video(root, FRAMES, moving=True)
        cube = tenshot.export(model, root / "grade.cube")
        for index in range(3):
            began = monotonic()
            tenshot.translate(model, video, root / f"ours-{index}.mp4")
            between = monotonic()
            filtered(video, cube, root / f"theirs-{index}.mp4")
            rates.append([FRAMES / (between - began), FRAMES / (monotonic() - between)])
    rows = [[run + 1, *(f"{x:.1f}" for x in each)] for run, each in enumerate(rates)]
    print_table(["Frames a second, in run", "`tenshot.translate`", "`lut3d`"], rows)


if __name__ == "__main__":
    main()
