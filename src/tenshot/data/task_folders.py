"""Finding the tasks in a folder."""

from collections.abc import Sequence
from pathlib import Path

from tenshot.data.examples import listed
from tenshot.data.folders import subfolders
from tenshot.data.values import Example
from tenshot.errors import TenshotError
from tenshot.names import chosen

Family = dict[Path, list[Example]]  # domains of which any two make a task, each with its pictures

_SIDES = ("trainA", "trainB")


def find_tasks(root: Path, hold_out: Sequence[str]) -> list[Family]:
    """A family for each task folder in CycleGAN's layout, or one family of domain folders."""
    folders = subfolders(root)
    if any(side in folders for side in _SIDES):
        raise TenshotError(f"{root} is one task; give the folder that holds the task folders.")
    left_out = {folders[chosen(name, folders, "task")] for name in hold_out}
    kept = [folder for folder in folders.values() if folder not in left_out]
    if any((folder / side).is_dir() for folder in folders.values() for side in _SIDES):
        for folder in kept:
            if missing := [side for side in _SIDES if not (folder / side).is_dir()]:
                raise TenshotError(f"{folder} has no {missing[0]}; add it, or hold that task out.")
        families = [[folder / side for side in _SIDES] for folder in kept]
    else:
        families = [kept] if len(kept) > 1 else []
    if not families:
        raise TenshotError(
            f"{root} leaves no task to train on; it needs folders that each hold trainA and "
            "trainB, or two or more folders of pictures."
        )
    return [{domain: listed(domain, domain.name) for domain in family} for family in families]
