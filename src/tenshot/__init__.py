"""Image-to-image translation from ten pictures a side."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tenshot.api.adapt import adapt
    from tenshot.api.demo import demo
    from tenshot.api.evaluate import evaluate
    from tenshot.api.export import export
    from tenshot.api.learn import learn
    from tenshot.api.meta_train import meta_train
    from tenshot.api.model import Model, info, load
    from tenshot.api.start import Start
    from tenshot.api.train import train
    from tenshot.api.translate import Translated, translate
    from tenshot.errors import TenshotError
    from tenshot.evaluation.scores import Evaluation, Scores
    from tenshot.progress import Progress
    from tenshot.web.server import ui

__version__ = "0.5.0"
__all__ = [
    "Evaluation",
    "Model",
    "Progress",
    "Scores",
    "Start",
    "TenshotError",
    "Translated",
    "adapt",
    "demo",
    "evaluate",
    "export",
    "info",
    "learn",
    "load",
    "meta_train",
    "train",
    "translate",
    "ui",
]

# Imported on first use, so that `tenshot --help` does not wait for PyTorch.
_HOMES = {
    "Evaluation": "evaluation.scores",
    "Model": "api.model",
    "Progress": "progress",
    "Scores": "evaluation.scores",
    "Start": "api.start",
    "TenshotError": "errors",
    "Translated": "api.translate",
    "adapt": "api.adapt",
    "demo": "api.demo",
    "evaluate": "api.evaluate",
    "export": "api.export",
    "info": "api.model",
    "learn": "api.learn",
    "load": "api.model",
    "meta_train": "api.meta_train",
    "train": "api.train",
    "translate": "api.translate",
    "ui": "web.server",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tenshot' has no attribute {name!r}")
    return getattr(import_module(f"tenshot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
