"""The tables of docs/results/federation.md: peers that learn together, alone and from pooled data.

    federation_tables.py street STREET --runs runs/street --seeds 3
    federation_tables.py voc VOC --runs runs/voc --start mcunet-in4.tflite
    federation_tables.py cars CARVANA --runs runs/cars

Every model is scored in int8 on the held-out images of all sites together. A row gives the mean
over its peers and seeds. Finished runs are kept, so a table can be made a piece at a time.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import federation_sites as sites
from program import parser, print_heading, print_row
from runs import Runs

METHODS = {
    "alone": "--topology none",
    "pooled": "--topology none",
    "default": "",
    "float32": "--no-compress",
    "unsteered": "--no-steer",
    "fedavg": "--preset paper --topology mesh --protocol broadcast",
    "paper": "--preset paper",
    "head-only": "--head-only",
    "ring": "--topology ring",
    "line": "--topology line",
    "star": "--topology star",
    "gossip": "--protocol gossip",
    "continual": "--paradigm continual",
}


@dataclass(frozen=True)
class Study:
    split: Callable[[Path, Path], sites.Sites]
    classes: list[str]
    options: str
    start_knows_a_class: bool = True


STUDIES = {
    "street": Study(sites.street, ["person", "car"], "--epochs 16"),
    "voc": Study(sites.voc, sites.VOC_CLASSES, "--size 96 --rounds 30", False),
    "cars": Study(sites.cars, ["car"], "--rounds 5", False),
}


class Table:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.study = STUDIES[arguments.study]
        self.start: str = arguments.start
        self.split: str = arguments.split
        self.runs = Runs(
            arguments, ["--classes", ",".join(self.study.classes), *self.study.options.split()]
        )
        data = self.runs.folder / "data"
        self.pooled = data / "pooled"
        if not self.pooled.exists():
            split = self.study.split(arguments.dataset, data / "pictures")
            for number, samples in enumerate(split, 1):
                sites.write_site(data / f"site{number}", [s for s in samples if s.split != "test"])
            sites.write_site(self.pooled, [sample for samples in split for sample in samples])
        self.sites = sorted(data.glob("site*"))

    def score(self, name: str, model: str | Path) -> float:
        """A class that the model lacks scores 0."""
        command: list[str | Path] = [
            "eval",
            model,
            self.pooled,
            "--split",
            self.split,
            "--no-report",
        ]
        scores = self.runs.remembered(f"{name}-{self.split}", *command)
        return float(scores["map"]) * len(scores["classes"]) / len(self.study.classes)

    def run(self, method: str, seed: int) -> tuple[float, int]:
        """The mean score of the models that the peers keep, and all the bytes."""
        name = f"{method}-{seed}"
        datasets = [self.pooled] if method == "pooled" else self.sites
        command: list[str | Path] = [
            "federate",
            self.start,
            *datasets,
            "-o",
            self.runs.folder / name,
        ]
        options = [*self.runs.options, "--seed", str(seed), *METHODS[method].split()]
        run = self.runs.remembered(name, *command, *options)
        scores = [self.score(f"{name}-{peer['id']}", peer["model"]) for peer in run["peers"]]
        return mean(scores), run["bytes"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("study", choices=STUDIES)
    arguments.add_argument("dataset", type=Path)
    arguments.add_argument("--runs", type=Path, required=True, help="keeps the data and models")
    arguments.add_argument("--start", default="person", help="the starting model")
    arguments.add_argument("--seeds", type=int, default=1)
    arguments.add_argument("--split", choices=["val", "test"], default="test")
    arguments.add_argument("--methods", nargs="*", choices=METHODS, default=["default", "paper"])
    chosen = arguments.parse_args()
    table = Table(chosen)
    results = {
        method: [table.run(method, seed) for seed in range(chosen.seeds)]
        for method in ["alone", "pooled", *chosen.methods]
    }
    means = {method: mean(score for score, _ in runs) for method, runs in results.items()}
    print_heading("", "mAP@0.5", "by seed", "gap closed", "MB")
    if table.study.start_knows_a_class:
        print_row("start", f"{table.score('start', table.start):.3f}", "", "", "")
    for method, runs in results.items():
        print_row(
            method,
            f"{means[method]:.3f}",
            ", ".join(f"{score:.3f}" for score, _ in runs),
            f"{(means[method] - means['alone']) / (means['pooled'] - means['alone']):.0%}",
            f"{mean(size for _, size in runs) / 1e6:.1f}",
        )


if __name__ == "__main__":
    main()
