"""Times every feature through the command, the API and the page, beside release 0.4.0 from git.

Run it on an idle machine. What was timed is kept in `--out` and not timed again; the tables show
all that is there. A CPU with bfloat16 is timed a second time, limited to AVX2 and float32.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch

from benchmarks.common.keeping import remembered
from benchmarks.common.measure import environment_of, print_table, tenshot
from benchmarks.speed.cases import OLD, Case, cases, resolved
from tenshot.hardware import has_fast_bfloat16

AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}

Figures = dict[str, float]


def _call(case: Case, release: str | None, hardware: dict, folder: str) -> tuple[list, dict]:
    options = {**case.options, **({} if release else case.new_options)}
    options |= {} if case.function == "export" else hardware
    options |= {} if case.suffix is None else {"output": Path(folder, f"output{case.suffix}")}
    return [resolved(x) for x in case.arguments], {k: resolved(v) for k, v in options.items()}


def by_command(case: Case, release: str | None, hardware: dict) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        arguments, options = _call(case, release, hardware, folder)
        flags = [
            f"--un{name}" if value is False else f"--{name}={value}"
            for name, value in options.items()
        ]
        measured = tenshot(case.function, *arguments, *flags, release=release)
    return {"seconds": measured.seconds, "gigabytes": measured.peak_gigabytes}


def by_api(case: Case, release: str | None, hardware: dict) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        call = json.dumps([case.function, *_call(case, release, hardware, folder)], default=str)
        command = [sys.executable, "-P", Path(__file__).with_name("call.py"), call]
        result = subprocess.run(
            command, capture_output=True, env=environment_of(release), text=True
        )
    if result.returncode:
        sys.exit(result.stderr)
    return json.loads(result.stdout.splitlines()[-1])


def by_page(case: Case, release: str | None, hardware: dict) -> Figures:
    from benchmarks.speed.page import translating  # which needs the `dev` extra

    return translating(*map(resolved, case.arguments), release, hardware)


INTERFACES = {"command": by_command, "api": by_api, "page": by_page}
COLUMNS = {
    "command": {"seconds": "Seconds", "gigabytes": "Peak GB"},
    "api": {"seconds": "Seconds", "first": "To the first step", "rate": "Steps a second"},
    "page": {
        "shown": "From the drop to the slider",
        "strength": "A new strength",
        "seconds": "Translate all",
    },
}


def print_results(interface: str, results: dict[str, list[Figures]]) -> None:
    """Each case has today's figures, and then 0.4.0's if it has any."""

    def cell(key: str, figures: list[Figures]) -> str:
        return " / ".join(f"{each[key]:.3g}" for each in figures if key in each)

    rows = []
    for name, figures in results.items():
        ratio = f"{figures[1]['seconds'] / figures[0]['seconds']:.1f}" if figures[1:] else ""
        rows.append([name, *(cell(key, figures) for key in COLUMNS[interface]), ratio])
    title = f"{interface.upper() if interface == 'api' else interface.title()}: today / {OLD}"
    print_table([title, *COLUMNS[interface].values(), "Times as fast"], rows)
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/speed"))
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument(
        "--only", nargs="*", default=[""], help="cases that hold one of these words"
    )
    parser.add_argument("--skip", nargs="+", default=[])
    arguments = parser.parse_args()
    every = cases(arguments.out.resolve() / "inputs")
    precisions = ["bfloat16"] * has_fast_bfloat16(torch.device("cpu")) + ["float32"]
    for precision in precisions:
        print(f"In {precision}{', limited to AVX2' * (precision == 'float32')}:\n")
        hardware = {"device": "cpu", "precision": precision}
        for interface in arguments.through:
            results: dict[str, list[Figures]] = {}
            for name, case in every.items():
                wanted, skipped = (
                    any(x in name for x in y) for y in (arguments.only, arguments.skip)
                )
                wanted &= not skipped and (case.on_page or interface != "page")
                for release in [None, OLD][: 1 + case.in_old]:
                    path = (
                        arguments.out / precision / interface / f"{name}, {release or 'today'}.json"
                    )
                    if wanted or path.exists():
                        path.parent.mkdir(parents=True, exist_ok=True)
                        timing = partial(INTERFACES[interface], case, release, hardware)
                        with patch.dict(os.environ, AVX2 if precision == "float32" else {}):
                            results.setdefault(name, []).append(remembered(path, timing))
            print_results(interface, results)


if __name__ == "__main__":
    main()
