"""Regenerates the ablation and the comparison of settings of Boyle, Baumann, Heo and Magno.

    python bench/tiling_tables.py hit-uav --runs runs/hit --classes person,car \\
        --weights fomo.tflite --ours aerial
    python bench/tiling_tables.py CARPK --runs runs/carpk --weights fomo.tflite

All is chosen on val, and the tables are on test. The setting with the best F1 trains on, and gets
the threshold with the least count error. The paper's best is then whichever row counts best.
Ours keeps the threshold that it stores.
As in the paper, tiled FOMO takes each image's object size from its labels. Ours gets no labels.
The soft F1 runs start from the tiled cross-entropy model.
Cycles are the network's, measured on the modelled Cortex-M4, times the mean inferences a frame.
Those include any search for the object size.
Other options go to `ocelli train`.
"""

from pathlib import Path
from typing import Any

from program import print_heading, print_row
from runs import Runs, study_parser

SIZES = (96, 128, 192)
NBAS = ("0.002", "0.004", "0.006", "0.008")
# The last is beyond the paper's range, to show whether more cycles would help it.
SETTINGS = [*((size, nba) for size in SIZES for nba in NBAS), (192, "0.016")]
ABLATION = {
    "fomo": "stock FOMO",
    "fomo-unclustered": "without clustering",
    "fomo-tiled": "with tiling",
    "192-0.008": "with soft F1",
}
THRESHOLDS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97, 0.99)
COLUMNS = {
    "F1": ".3f",
    "count error": ".2f",
    "val F1": ".3f",
    "val count error": ".2f",
    "inferences": ".1f",
    "M cycles": ".0f",
    "RAM, KiB": ".0f",
}
Row = dict[str, float]


class Study(Runs):
    def score(self, name: str, model: str | Path, split: str, threshold: float | None) -> Any:
        command = ["eval", str(model), str(self.dataset), "--no-report", "--match", "centre"]
        if name not in ("fomo", "fomo-unclustered", "ours"):
            command.append("--size-from-labels")
        if threshold is not None:
            command += ["--score", str(threshold)]
        return self.remembered(f"{name}.{split}.{threshold}", *command, "--split", split)

    def row(self, name: str, model: str | Path, threshold: float | None = None) -> Row:
        val, test = (self.score(name, model, split, threshold) for split in ("val", "test"))
        cost = self.remembered(f"{name}.m4", "bench", model, "--on", "cortex-m4", "--stream-input")
        inferences = test["inferences_per_image"]
        figures = (test["f1"], test["count_error"], val["f1"], val["count_error"], inferences)
        costs = (inferences * cost["cycles"] / 1e6, cost["ram_bytes"] / 1024)
        return dict(zip(COLUMNS, figures + costs, strict=True))

    def baseline(self, name: str, preset: list[str], weights: str | Path, epochs: int) -> Row:
        self.train(name, ["--preset", *preset, "--weights", str(weights), "--epochs", str(epochs)])
        model = self.model(name)
        # Stock FOMO's threshold also shapes its clusters, so training has searched for it.
        if name == "fomo":
            return self.row(name, model)
        return self.row(name, model, self.score(name, model, "val", None)["best_threshold"])


def print_table(title: str, rows: dict[str, Row]) -> None:
    print_heading(title, *COLUMNS)
    for label, row in rows.items():
        print_row(label, *(format(row[column], form) for column, form in COLUMNS.items()))
    print()


def main() -> None:
    parser = study_parser(__doc__)
    parser.add_argument("--weights", required=True, help="a .tflite with FOMO's backbone")
    parser.add_argument("--ours", help="a trained model, in place of the default training")
    parser.add_argument("--epochs", type=int, default=60, help="on tiles; whole frames get 4x")
    parser.add_argument("--grid-epochs", type=int, default=30, help="for each setting")
    parser.add_argument("--best-epochs", type=int, default=120, help="more, for the best setting")
    arguments, options = parser.parse_known_args()
    study = Study(arguments, options)

    rows = {
        name: study.baseline(name, [name], arguments.weights, arguments.epochs * times)
        for name, times in {"fomo": 4, "fomo-unclustered": 4, "fomo-tiled": 1}.items()
    }
    grid = {
        f"{size}-{nba}": ["fomo-paper", "--size", str(size), "--target-nba", nba]
        for size, nba in SETTINGS
    }
    for name, preset in grid.items():
        rows[name] = study.baseline(name, preset, study.model("fomo-tiled"), arguments.grid_epochs)

    surest = max(grid, key=lambda name: rows[name]["val F1"])
    longer = study.baseline("best", grid[surest], study.model(surest), arguments.best_epochs)
    model = study.model("best")
    threshold = min(THRESHOLDS, key=lambda t: study.score("best", model, "val", t)["count_error"])
    settings = {name.replace("-", ", "): rows[name] for name in grid}
    settings[f"{surest.replace('-', ', ')}, trained on"] = longer
    settings["the same, with the threshold that counts best"] = study.row("best", model, threshold)

    if not arguments.ours:
        study.train("ours", [])
    steps = {label: rows[name] for name, label in ABLATION.items()}
    steps["the paper's best"] = min(settings.values(), key=lambda row: row["val count error"])
    steps["ours"] = study.row("ours", arguments.ours or study.model("ours"))
    print_table("step", steps)
    print_table("input, target NBA", settings)


if __name__ == "__main__":
    main()
