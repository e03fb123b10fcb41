"""Keeping the frames of a video from flickering.

The camera's movement is found, and the model's noise texture moves with it, so strokes stay on the
scene. The last frame's change moves too, and is mixed into this one's wherever the scene is as it
was. What moves by itself gets the new change alone, and so leaves no trail.
While nothing does, only every fourth frame is translated.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.channels import RGB, luma
from tenshot.data.resize import keys_kernel
from tenshot.translators.contract import Origin

_RENEWED = 0.12  # the share of the change that is new in each frame of an unchanged scene
_NOISE, _MOVED = 0.03, 0.12  # mean differences, of a range of 2, between which the share rises to 1
_STILL = 0.075  # no part of a frame that is not translated differs by more
_MOST_SKIPPED = 3
_UNSEEN = 1.5  # pixels that may come into view before a frame is translated again
_ITERATIONS = 3
_TRACKED_PIXELS = 2**17
_COARSEST = 24  # the short side at which the search for the movement begins


class TemporalSmoothing:
    """One video's memory. Everything is at the working scale."""

    def __init__(self) -> None:
        # (1, 9, H, W): the frame, its change, and the translator's own, which that moves towards
        self.last: Tensor | None = None
        self.position = np.zeros(2)  # of the frame's corner in the scene
        self.skipped, self.translated_at = 0, self.position

    def __call__(self, frame: Tensor, translate: Callable[[Origin], Tensor]) -> Tensor:
        """`translate` is given the position, for its noise."""

        def translated() -> Tensor:
            self.skipped, self.translated_at = 0, self.position
            return translate((round(self.position[0]), round(self.position[1]))) - frame

        if self.last is None or self.last.shape[2:] != frame.shape[2:]:
            change = wanted = translated()
        else:
            shift = movement(luma(self.last[:, :RGB]), luma(frame))
            self.position = self.position + shift
            moved, inside = _shifted(self.last, shift)
            before, change, wanted = moved.split(RGB, dim=1)
            difference = (before - frame).abs().mean(1, keepdim=True)
            difference = F.avg_pool2d(difference, 4, ceil_mode=True)
            self.skipped += 1
            far = np.abs(self.position - self.translated_at).max() > _UNSEEN
            if far or self.skipped > _MOST_SKIPPED or difference.max() > _STILL:
                wanted = translated()
            difference = F.interpolate(
                F.max_pool2d(difference, 3, 1, 1), frame.shape[2:], mode="bilinear"
            )
            same = 1 - ((difference - _NOISE) / (_MOVED - _NOISE)).clamp(0, 1)
            change = wanted.lerp(change, (1 - _RENEWED) * same * inside)
        self.last = torch.cat([frame, change, wanted], dim=1)
        return (frame + change).clamp(-1, 1)


def movement(before: Tensor, after: Tensor) -> np.ndarray:
    """The rows and columns d for which after[p] = before[p + d] holds for most of the picture.

    Lucas and Kanade's (1981) steps, from coarse to fine, with little weight on what does not fit.
    """
    shift = np.zeros(2)
    if min(after.shape[2:]) >= 2 * _COARSEST:
        shift = 2 * movement(F.avg_pool2d(before, 2), F.avg_pool2d(after, 2))
    if after.numel() > _TRACKED_PIXELS or min(after.shape[2:]) < 2:
        return shift
    slopes = torch.cat(torch.gradient(after, dim=(2, 3)), dim=1).view(2, -1)
    for _ in range(_ITERATIONS):
        moved, inside = _shifted(before, shift)
        errors = (after - moved).flatten()
        weighted = slopes * (inside.flatten() / (1 + (errors / _NOISE).square()))
        # The ridge leaves a flat picture, or the direction along its stripes, where it is.
        step = torch.linalg.solve(weighted @ slopes.T + 1e-2 * torch.eye(2), weighted @ errors)
        shift = shift + step.clamp(-2, 2).numpy()
    return shift


def _shifted(planes: Tensor, shift: np.ndarray) -> tuple[Tensor, Tensor]:
    """planes[p + shift], and (H, W) that is 1 where that lies inside them."""
    inside = []
    for axis, distance in zip((2, 3), shift.tolist(), strict=True):
        side, whole = planes.shape[axis], int(np.floor(distance))
        weights = keys_kernel(torch.arange(-1.0, 3) + whole - distance).tolist()
        reach = abs(whole) + 2
        padded = F.pad(
            planes, (reach, reach, 0, 0) if axis == 3 else (0, 0, reach, reach), "replicate"
        )
        taps = [padded.narrow(axis, reach + whole + tap, side) for tap in range(-1, 3)]
        planes = taps[0] * weights[0]
        for tap, weight in zip(taps[1:], weights[1:], strict=True):
            planes.add_(tap, alpha=weight)
        places = torch.arange(side) + distance
        inside.append(((places > -0.5) & (places < side - 0.5)).float())
    return planes, inside[0][:, None] * inside[1]
