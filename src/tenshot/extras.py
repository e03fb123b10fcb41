"""The libraries that are installed only on request."""

from importlib.util import find_spec

from tenshot.errors import TenshotError

_MODULES = {
    "export": ("onnx", "onnxruntime", "onnxscript"),
    "heic": ("pillow_heif",),
    "ui": ("gradio",),
    "video": ("av",),
}


def require_extra(extra: str, needer: object) -> None:
    """Call this before importing the extra's modules."""
    if not all(map(find_spec, _MODULES[extra])):
        python = "with Python 3.14 and " if extra == "export" else ""  # for ONNX Runtime
        raise TenshotError(
            f"{needer} needs the {extra} extra; {python}in the clone of tenshot, "
            f'run pip install ".[{extra}]".'
        )
