"""Compares Ocelli's tracker with ByteTrack and OC-SORT, on one camera and the same detections.

Each rival is tuned for HOTA on the first half of each camera, and all are scored by TrackEval on
the second half. Ocelli keeps its defaults, and is scored on its rows above 0.25. It needs
`trackers` and `trackeval` from PyPI.

    python bench/tracker_rivals.py SCENES/pets/cam1 SCENES/terrace/cam1
"""

import configparser
import itertools
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import supervision
import trackers
import trackeval

import program

Rows = Any  # an array of frame, id, left, top, width, height, score


def read_rows(path: Path) -> Rows:
    return np.loadtxt(path, delimiter=",", usecols=range(7), ndmin=2)


def corners(rows: Rows) -> Rows:
    return np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]])


def split_returns(truth: Rows) -> Rows:
    """Gives a new identity to an object that comes back after frames without a label."""
    truth = truth[np.lexsort((truth[:, 0], truth[:, 1]))]
    starts = (np.diff(truth[:, 1], prepend=-1) != 0) | (np.diff(truth[:, 0], prepend=0) > 1)
    truth[:, 1] = np.cumsum(starts)
    return truth


def score(truth: Rows, tracks: Rows, frames: range) -> dict[str, float]:
    data: dict[str, Any] = {"num_timesteps": len(frames)}
    boxes = {}
    for name, all_rows in (("gt", truth), ("tracker", tracks)):
        rows = all_rows[(all_rows[:, 0] >= frames.start) & (all_rows[:, 0] < frames.stop)]
        ids, numbers = np.unique(rows[:, 1], return_inverse=True)
        data[f"num_{name}_ids"], data[f"num_{name}_dets"] = len(ids), len(rows)
        data[f"{name}_ids"] = [numbers[rows[:, 0] == frame] for frame in frames]
        boxes[name] = [corners(rows[rows[:, 0] == frame]) for frame in frames]
    data["similarity_scores"] = [
        supervision.box_iou_batch(a, b) for a, b in zip(boxes["gt"], boxes["tracker"], strict=True)
    ]
    quiet = {"PRINT_CONFIG": False}
    return {
        "hota": trackeval.metrics.HOTA().eval_sequence(data)["HOTA"].mean(),
        "switches": int(trackeval.metrics.CLEAR(dict(quiet)).eval_sequence(data)["IDSW"]),
    }


def run_rival(kind: Any, settings: dict[str, Any], detections: Rows, last: int) -> Rows:
    tracker, rows = kind(**settings), [np.zeros((0, 7))]
    for frame in range(1, last):
        found = detections[detections[:, 0] == frame]
        tracked = tracker.update(supervision.Detections(corners(found), confidence=found[:, 6]))
        for (x1, y1, x2, y2), track in zip(tracked.xyxy, tracked.tracker_id, strict=True):
            if track >= 0:
                rows.append(np.array([[frame, track, x1, y1, x2 - x1, y2 - y1, 1]]))
    return np.vstack(rows)


def settings_to_try(kind: Any, rate: float, scores: Rows) -> Iterator[dict[str, Any]]:
    lowest = float(scores.min())
    for seconds, overlap, sure in itertools.product((1, 4), (0.05, 0.2), (lowest, lowest + 0.1)):
        settings = {
            "frame_rate": rate,
            "lost_track_buffer": 30 * seconds,  # in thirtieths of a second
            "minimum_consecutive_frames": 2,
            "minimum_iou_threshold": overlap,
            "high_conf_det_threshold": sure,
        }
        if kind is trackers.ByteTrackTracker:
            settings["track_activation_threshold"] = sure
        yield settings


def score_rivals(camera: Path, truth: Rows, half: int, end: int) -> list[dict[str, float]]:
    detections = read_rows(camera / "det" / "det.txt")
    sequence = configparser.ConfigParser()
    sequence.read(camera / "seqinfo.ini")
    rate = sequence.getfloat("Sequence", "frameRate")
    results = []
    for kind in (trackers.ByteTrackTracker, trackers.OCSORTTracker):
        trials = [
            (score(truth, run_rival(kind, settings, detections, half), range(1, half)), settings)
            for settings in settings_to_try(kind, rate, detections[:, 6])
        ]
        best = max(trials, key=lambda trial: trial[0]["hota"])[1]
        results.append(score(truth, run_rival(kind, best, detections, end), range(half, end)))
    return results


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("cameras", nargs="+", type=Path, help="MOTChallenge folders")
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps the rivals' scores")
    arguments = parser.parse_args()
    cache: Path | None = arguments.cache
    rivals = json.loads(cache.read_text()) if cache and cache.exists() else {}
    program.print_heading("HOTA, switches", "ByteTrack", "OC-SORT", "Ocelli")
    for camera in arguments.cameras:
        truth = split_returns(read_rows(camera / "gt" / "gt.txt"))
        end = int(truth[:, 0].max()) + 1
        if str(camera) not in rivals:
            rivals[str(camera)] = score_rivals(camera, truth, end // 2, end)
        with tempfile.TemporaryDirectory() as folder:
            program.ocelli("fuse", camera, "-o", folder)
            rows = read_rows(Path(folder) / f"{camera.name}.txt")
        ours = score(truth, rows[(rows[:, 6] > 0.25) & (rows[:, 1] > 0)], range(end // 2, end))
        cells = [f"{s['hota']:.3f}, {s['switches']}" for s in [*rivals[str(camera)], ours]]
        program.print_row(f"{camera.parent.name}/{camera.name}", *cells)
        if cache:
            cache.write_text(json.dumps(rivals))


if __name__ == "__main__":
    main()
