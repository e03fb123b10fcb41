"""Times one call of the API in a process of its own. It is run by its path, with any release."""

import json
import sys
from time import monotonic

import tenshot

_TRAINERS = "learn", "train", "adapt"


def main() -> None:
    name, arguments, options = json.loads(sys.argv[1])
    function, steps = getattr(tenshot, name), []  # importing is not timed
    if name in _TRAINERS:
        options["on_progress"] = lambda _: steps.append(monotonic())
    began = monotonic()
    function(*arguments, **options)
    figures = {"seconds": monotonic() - began}
    if len(later := steps[len(steps) // 2 :]) > 1:
        figures |= {"first": steps[0] - began, "rate": (len(later) - 1) / (later[-1] - later[0])}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
