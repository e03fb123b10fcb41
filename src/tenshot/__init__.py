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
    from tenshot.progress import Progress, Watcher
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
    "Watcher",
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
# The other names are in the module of `api` that is called after them.
_HOMES = {
    "Evaluation": "evaluation.scores",
    "Model": "api.model",
    "Progress": "progress",
    "Scores": "evaluation.scores",
    "Start": "api.start",
    "TenshotError": "errors",
    "Translated": "api.translate",
    "Watcher": "progress",
    "info": "api.model",
    "load": "api.model",
    "ui": "web.server",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'tenshot' has no attribute {name!r}")
    return getattr(import_module(f"tenshot.{_HOMES.get(name, f'api.{name}')}"), name)


def __dir__() -> list[str]:
    return __all__
