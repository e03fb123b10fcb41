"""DAI2I's Figure 6: new views. A StarGAN on Pointing'04 stands in for CR-GAN on Multi-PIE."""

import argparse

from benchmarks.common.episodes import data_folder
from benchmarks.papers.dai2i import Study
from benchmarks.papers.dai2i_transfer import Transfer, training_folders
from tenshot.data.folders import find_pictures

VIEWS = ("front", "left30", "left15", "right15", "right30")
DOMAINS = ("sketches", "paintings")
HELD_OUT = ("P14", "P15")  # subjects

AS_PUBLISHED = {"alpha": 0.3, "reconstruction": 5.0}  # for this experiment, in the authors' code


def main() -> None:
    study, _ = Study.from_command_line(argparse.ArgumentParser(description=__doc__))
    files = {view: find_pictures(data_folder() / "faces" / "poses" / view) for view in VIEWS}
    training, tests = (
        {
            view: [f for f in each if f.name.startswith(HELD_OUT) == held]
            for view, each in files.items()
        }
        for held in (False, True)
    )
    size = study.size
    base = study.base("views-base", training, size.view_steps, config=size.class_config)
    model = study.adapted(
        "views",
        base,
        known=training["front"],
        new=training_folders(DOMAINS),
        config=AS_PUBLISHED if size.recipe == "paper" else {},
        **size.short,
    )
    transfer = Transfer(study, "views", training, training["front"], mirror=False)
    transfer.compare("views", base, model, DOMAINS, VIEWS[1:])
    print(f"\nThe judge is right on {transfer.judge_accuracy(tests):.0f}% of held-out subjects.")


if __name__ == "__main__":
    main()
