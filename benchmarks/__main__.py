"""Each benchmark is a module here whose `measure()` yields figures, the headline first."""

import sys
from importlib import import_module

from core.tables.writing import csv_line

BENCHMARKS = (
    "accuracy",
    "chemistry",
    "ensemble",
    "registry",
    "experiments",
    "selection",
    "descriptors",
    "exchem",
    "discovery",
    "waiting",
    "reactions",
    "many_reactions",
    "workers",
    "interfaces",
)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark '{unknown.pop()}'; there are {', '.join(BENCHMARKS)}.")
    print(csv_line(["benchmark", "case", "metric", "ours", "peer", "peer_value", "ratio"]), end="", flush=True)
    for name in names or BENCHMARKS:
        for figure in import_module(f"benchmarks.{name}").measure():
            ours, peer, ratio = (
                None if value is None else float(f"{value:.4g}")
                for value in (figure.ours, figure.peer_value, figure.ratio)
            )
            print(csv_line([name, figure.case, figure.metric, ours, figure.peer, peer, ratio]), end="", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
