"""From `--to` to the label that a translator takes."""

from collections.abc import Sequence

import torch
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.names import chosen, matching, separated
from tenshot.translators.contract import Translator

To = str | Sequence[str] | None


def label_for(translator: Translator, to: To) -> Tensor | None:
    """(1, labels): 1 for "Smiling", -1 for "no-Smiling", and 0 for what is not named."""
    names = translator.labels
    if not names:
        if to:
            raise TenshotError("This model has no labels; drop --to.")
        return None
    if not to:
        raise TenshotError(f"This model needs --to; use {', '.join(names)}.")
    label = torch.zeros(1, len(names))
    for word in [to] if isinstance(to, str) and matching(to, names) else separated(to):
        off = word.startswith("no-") and not translator.exclusive and not matching(word, names)
        index = names.index(chosen(word.removeprefix("no-") if off else word, names, "label"))
        if label[0, index] == (1 if off else -1):
            raise TenshotError(f"--to turns {names[index]} both on and off; give one.")
        label[0, index] = -1 if off else 1
    if translator.exclusive:
        if label.sum() > 1:
            raise TenshotError(f"This model's labels are classes; give one of {', '.join(names)}.")
        return 2 * label - 1
    if translator.needs_every_label and not label.all():
        missing = ", ".join(name for name, value in zip(names, label[0], strict=True) if not value)
        raise TenshotError(
            f"This StarGAN needs every label; also turn {missing} on or off in --to, or give its "
            "--discriminator to read them from each picture, or --classes if they are classes."
        )
    return label
