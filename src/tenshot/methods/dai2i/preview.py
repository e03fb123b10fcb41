"""The contact sheet that shows each stage of an adapted model."""

import numpy as np
import torch

from tenshot.hardware import Hardware
from tenshot.io.picture import Picture, Pixels, to_pixels, to_tensor
from tenshot.io.sheet import contact_sheet
from tenshot.methods.dai2i.batches import Batches
from tenshot.methods.dai2i.edits import edit_labels, edit_names
from tenshot.translators.adapted import Adapted

_COLUMNS = 8


@torch.no_grad()
def stages_sheet(adapted: Adapted, batches: Batches, hardware: Hardware) -> Picture:
    """A column for each picture. The new domains take turns, and so do the most practised edits."""
    domains, shares = batches.domains, batches.shares
    labels, kinds = edit_labels(adapted), len(domains.counts) - 1
    edits = np.sort(np.argsort(-shares, kind="stable")[: len(adapted.labels) or 1][:_COLUMNS])
    columns: list[list[Pixels]] = []
    for column in range(min(max(_COLUMNS, kinds), 2 * _COLUMNS)):
        turn, domain = divmod(column, kinds)
        pixels = domains.read(1 + domain, turn % domains.counts[1 + domain], adapted.base_size)
        picture = hardware.send(to_tensor(pixels))
        label = hardware.send(labels[edits[column % len(edits)]][None])
        with hardware.autocast():
            stages = adapted.stages(adapted.padded(picture), label)
        height, width = pixels.shape[:2]
        columns.append([pixels, *(to_pixels(s, pixels.dtype)[:height, :width] for s in stages)])
    names = [name for index, name in enumerate(edit_names(adapted)) if index in edits]
    edit = "Base's edit" + f": {', '.join(names)} in turn" * bool(names)
    rows = dict(
        zip(("Input", "Adapter's output", edit, "Result"), zip(*columns, strict=True), strict=True)
    )
    return contact_sheet(rows, cell=min(256, 2 * adapted.base_size))
