"""Checks the HOTA, IDF1, MOTA and switches of `ocelli eval` against TrackEval, camera by camera.

    pip install trackeval
    python bench/check_tracks.py TRACKS LABELS

TRACKS is a folder of CAMERA.txt, and LABELS has CAMERA.txt or CAMERA/gt/gt.txt.
"""

import contextlib
import importlib
import io
import shutil
import sys
import tempfile
from pathlib import Path

from program import parser, print_heading, print_row, report

# Ocelli keeps boxes in single precision, so an overlap right on a threshold can fall either way.
TOLERANCE = 2e-4

trackeval = importlib.import_module("trackeval")


def their_scores(tracks: Path, labels: Path, work: Path) -> dict[str, float]:
    (work / "run").mkdir()
    shutil.copy(tracks, work / "run" / "camera.txt")
    rows = (tracks.read_text() + labels.read_text()).split()
    config = {
        "GT_FOLDER": str(work),
        "GT_LOC_FORMAT": str(labels.resolve()),
        "TRACKERS_FOLDER": str(work),
        "TRACKER_SUB_FOLDER": "",
        "SKIP_SPLIT_FOL": True,
        "SEQ_INFO": {"camera": max(int(row.split(",")[0]) for row in rows)},
    }
    with contextlib.redirect_stdout(io.StringIO()):
        dataset = trackeval.datasets.MotChallenge2DBox(config)
        raw = dataset.get_raw_seq_data("run", "camera")
        data = dataset.get_preprocessed_seq_data(raw, "pedestrian")
        hota = trackeval.metrics.HOTA().eval_sequence(data)
        clear = trackeval.metrics.CLEAR().eval_sequence(data)
        identity = trackeval.metrics.Identity().eval_sequence(data)
    means = {key.lower(): float(hota[key].mean()) for key in ("HOTA", "DetA", "AssA")}
    return means | {"idf1": identity["IDF1"], "mota": clear["MOTA"], "switches": clear["IDSW"]}


def main() -> int:
    options = parser(__doc__)
    options.add_argument("tracks", type=Path)
    options.add_argument("labels", type=Path)
    arguments = options.parse_args()
    # TrackEval scores every row of every frame.
    ours = report("eval", arguments.tracks, arguments.labels, "--score", "0", "--every", "1")
    print_heading("camera", "measure", "Ocelli", "TrackEval")
    worst = 0.0
    for camera, scores in ours["cameras"].items():
        labels = arguments.labels / f"{camera}.txt"
        if not labels.exists():
            labels = arguments.labels / camera / "gt" / "gt.txt"
        with tempfile.TemporaryDirectory() as work:
            theirs = their_scores(arguments.tracks / f"{camera}.txt", labels, Path(work))
        for key, value in theirs.items():
            print_row(camera, key, f"{scores[key]:.6g}", f"{value:.6g}")
            worst = max(worst, abs(scores[key] - value))
    print(f"The largest difference is {worst:.2g}.")
    return int(worst > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
