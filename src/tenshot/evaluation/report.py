"""The HTML report: one file, with its pictures inside it."""

import base64

import jinja2
from torch import Tensor

from tenshot.evaluation.compare import Case
from tenshot.evaluation.scores import Evaluation
from tenshot.io.picture import UINT8, Picture, to_pixels
from tenshot.io.reading import resize_picture
from tenshot.io.writing import encode_jpeg
from tenshot.networks.colour_map import ColourMap

_SHOWN = 16
_CAPTIONS = {"unchanged": "Input", "outputs": "Output", "colour_map": "Colour map"}


def render_report(evaluation: Evaluation, cases: list[Case], colour_map: ColourMap | None) -> str:
    """Show the scores, and cases spread evenly over the set rather than the best of them."""
    shown = {}
    for case in cases[:: -(-len(cases) // _SHOWN)]:
        versions = {_CAPTIONS[name]: each for name, each in case.versions(colour_map).items()}
        if case.truth:
            versions["True pair"] = case.truth.read()
        shown[case.name] = {caption: _data_url(each) for caption, each in versions.items()}
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    return templates.get_template("report.html").render(
        table=evaluation.table(), notes=evaluation.notes(), shown=shown
    )


def _data_url(picture: Tensor) -> str:
    small = resize_picture(Picture(to_pixels(picture, UINT8)), 256)
    return "data:image/jpeg;base64," + base64.b64encode(encode_jpeg(small)).decode()
