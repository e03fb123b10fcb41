"""The page's layout."""

from typing import Any

import gradio as gr

_SIZES = [
    ("256 px, for photos and paintings", 256),
    ("512 px, for finer strokes", 512),
    ("The pictures' own, for microscopy and textures", "native"),
]


class Controls:
    """Make it inside a `gr.Blocks`."""

    def __init__(self) -> None:
        with gr.Row(equal_height=True):
            gr.HTML("<h1>tenshot</h1><p>Your pictures stay on this computer.</p>", scale=3)
            self.stop = gr.Button("Stop and keep this", variant="stop", visible=False)
            self.download = gr.DownloadButton(visible=False)
        self.status = gr.HTML(elem_id="status")
        with gr.Tab("Learn"):
            self._learning()
        with gr.Tab("Try"):
            self._trying()
        with gr.Tab("Adapt"):
            self._adapting()
        self.sheet = gr.Image(
            show_label=False, format="jpeg", buttons=[], visible=False, elem_id="sheet"
        )
        self.starters = self.learn, self.adapt

    def outputs(self) -> list[Any]:
        shown = [self.status, self.sheet, self.slider, self.shown]
        choices = [self.classes, self.attributes, self.reverse]
        return [*shown, *choices, *self.starters, self.stop, self.download, self.results]

    def _learning(self) -> None:
        with gr.Row():
            self.source = _drop("Your pictures: about ten, like those to translate", "source")
            self.target = _drop("The look: about ten, like the results you want", "target")
        with gr.Row(equal_height=True):
            self.seconds = gr.Slider(15, 600, 120, step=15, label="Seconds")
            self.size = gr.Dropdown(_SIZES, value=256, label="Scale")
            self.both = gr.Checkbox(label="Also learn the way back", info="Needs more time")
            self.learn = gr.Button("Learn", variant="primary")

    def _trying(self) -> None:
        with gr.Row():
            with gr.Column(scale=1):
                self.pictures = _drop("Pictures or videos to try", "pictures")
                self.shown = gr.Dropdown([], label="Shown", visible=False)
                self.classes = gr.Dropdown([], label="Label", visible=False)
                self.attributes = gr.Dropdown([], multiselect=True, label="Labels", visible=False)
                self.reverse = gr.Checkbox(label="The way back", visible=False)
                self.strength = gr.Slider(0, 1, 1, step=0.05, label="Strength")
                self.translate = gr.Button("Translate all at full size", variant="primary")
                self.results = gr.DownloadButton(visible=False)
                self.file = gr.File(label="Or open a model file", height=120, elem_id="file")
                with gr.Accordion("For a checkpoint of StarGAN", open=False):
                    self.names = gr.Textbox(label="Its labels", info="In order, with commas")
                    self.discriminator = gr.File(label="Its discriminator", height=120)
            self.slider = gr.ImageSlider(
                label="Before and after",
                format="jpeg",
                interactive=False,
                buttons=["fullscreen"],
                max_height=680,
                scale=3,
                elem_id="slider",
            )

    def _adapting(self) -> None:
        gr.HTML(
            "<p>Make the model that you learned or opened work on a new kind of picture, such as "
            "a smile for sketches. No example of the result is needed.</p>"
        )
        with gr.Row():
            self.known = _drop("Known: a folder of the model's own kind, unedited", "known", True)
            self.new = _drop("New: a folder of the new kind", "new", True)
        with gr.Row(equal_height=True):
            self.minutes = gr.Slider(1, 60, 20, step=1, label="Minutes", scale=3)
            self.adapt = gr.Button("Adapt", variant="primary")


def _drop(label: str, name: str, folder: bool = False) -> gr.File:
    """Not a gallery, which shows no TIFF or HEIC."""
    count = "directory" if folder else "multiple"
    return gr.File(label=label, file_count=count, height=170, elem_id=name)
