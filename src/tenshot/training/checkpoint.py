"""The state that lets a killed run continue."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from tenshot.errors import TenshotError
from tenshot.outputs import write_atomically
from tenshot.training.process_group import ALONE, ProcessGroup

State = Mapping[str, nn.Module]

_LAYOUT = b"2"  # of the trainers' states; a checkpoint with another is refused
_DIGEST = hashlib.sha256().digest_size


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(_LAYOUT + content).digest()


@dataclass(frozen=True)
class Position:
    """How far a run has come."""

    step: int = 0
    fraction: float = 0.0
    seconds: float = 0.0


class Checkpoint:
    """A file beside the model. `identity` holds whatever a resumed run must not change.

    It holds what `torch.save` writes and then a SHA-256, since `torch.load` checks no tensor.
    """

    def __init__(
        self, path: Path, identity: Mapping[str, Any], *, resume: bool, group: ProcessGroup = ALONE
    ) -> None:
        self.path, self.identity, self.group = path, dict(identity), group
        self.start = Position()
        self._saved: dict[str, Any] = {}
        if resume and group.leads:
            self._read()
        # Only the leader's machine need have the file.
        self.start, self._saved = group.gathered((self.start, self._saved))[0]

    def restore(self, state: State) -> None:
        for name, saved in self._saved.items():
            state[name].load_state_dict(saved)
        self._saved = {}

    def save(self, state: State, position: Position) -> None:
        if not self.group.leads:
            return
        content = {
            "identity": self.identity,
            "position": vars(position),
            "state": {name: part.state_dict() for name, part in state.items()},
        }
        buffer = io.BytesIO()
        torch.save(content, buffer)
        buffer.write(_digest(buffer.getvalue()))
        write_atomically(self.path, buffer.getvalue())

    def _read(self) -> None:
        try:
            stored = self.path.read_bytes()
        except FileNotFoundError:
            return
        except OSError as error:
            raise TenshotError(
                f"Cannot read {self.path}: {error.strerror}; make it readable to resume."
            ) from error
        saved, digest = stored[:-_DIGEST], stored[-_DIGEST:]
        if _digest(saved) != digest:
            raise TenshotError(
                f"{self.path} is damaged, or from another release; "
                "pass --overwrite without --resume to start again."
            )
        content = torch.load(io.BytesIO(saved), map_location="cpu", weights_only=True)
        identity, self._saved = content["identity"], content["state"]
        self.start = Position(**content["position"])
        if changed := [key for key, value in self.identity.items() if identity.get(key) != value]:
            raise TenshotError(
                f"{self.path} is from a run that differs in {' and '.join(changed)}; "
                "repeat that run's command, or pass --overwrite without --resume."
            )
