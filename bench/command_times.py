"""CPU time and peak memory of the commands that do not train, at a usual size and at ten times it.

The inputs are made from the demo's footage, and labelled by the built-in model.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from program import BUILD, ocelli, parser, print_heading, print_row

FOOTAGE = "/usr/share/doc/opencv-doc/examples/data/vtest.avi"
FRAMES = 795


def cost(command: str) -> str:
    """The least of a few runs."""
    runs: list[tuple[float, int]] = []
    while len(runs) < 5 and sum(seconds for seconds, _ in runs) < 2:
        quiet = subprocess.DEVNULL
        child = subprocess.Popen([BUILD / "ocelli", *command.split()], stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"ocelli {command} failed")
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024))
    return "{:.2f} s, {} MiB".format(*min(runs))


def make_set(images: int) -> None:
    pictures = sorted(Path("frames/images").iterdir())
    for folder in ("images", "labels"):
        Path(f"set{images}/{folder}").mkdir(parents=True)
    Path(f"set{images}/classes.txt").write_text("person\n")
    for i in range(images):
        picture = pictures[i % len(pictures)]
        os.link(picture, f"set{images}/images/{i}{picture.suffix}")
        os.link(f"frames/labels/{picture.stem}.txt", f"set{images}/labels/{i}.txt")


def make_cameras(lines: list[str], repeats: int) -> None:
    """Two cameras whose views differ by a shift."""
    for name, shift in (("a", 0), ("b", 60)):
        folder = Path(f"{name}{repeats}")
        (folder / "det").mkdir(parents=True)
        (folder / "seqinfo.ini").write_text("imWidth=828\nimHeight=576\nframeRate=10\n")
        rows = []
        for frame, line in enumerate(lines * repeats, 1):
            for found in json.loads(line)["detections"]:
                x1, y1, x2, y2 = found["box"]
                rows.append(f"{frame},-1,{x1 + shift},{y1},{x2 - x1},{y2 - y1},{found['score']}\n")
        (folder / "det/det.txt").write_text("".join(rows))


def make_inputs() -> None:
    tiled = ["detect", "person", FOOTAGE, "--object-size", "50"]
    ocelli(*tiled, "--every", "8", "--save-labels", "frames")
    for images in (1, 10, 100, 1000, 10000, 100000):
        make_set(images)
    lines = ocelli(*tiled, "--json").splitlines()
    for scale in (1, 10):
        make_cameras(lines, scale)
        Path(f"scene{scale}.toml").write_text(f"seconds = 60\n[generate]\nsites = {scale}\n")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("only", nargs="*", help="commands to time (default: all)")
    only = arguments.parse_args().only
    # The command, what grows in it, and its two values.
    cases: list[tuple[str, str, object, object]] = [
        ("detect person set{}/images", "100 images", 100, 1000),
        ("detect person set{}/images --object-size 50 --draw drawn", "10 images, tiled", 10, 100),
        ("detect person set{}/images --on cortex-m4", "1 image in QEMU", 1, 10),
        ("data set{}", "10,000 images", 10000, 100000),
        ("eval person set{}", "100 images", 100, 1000),
        ("fuse a{0} b{0} -o fused", f"2 cameras, {FRAMES} frames", 1, 10),
        ("simulate scene{}.toml", "3 cameras, 60 s", 1, 10),
        ("demo --no-page --frames {}", "79 frames", 79, 790),
        ("inspect {}", "`person`, then `voc`", "person", "voc"),
        ("compile {} --on cortex-m4 -o plan", "the same", "person", "voc"),
        ("bench {} --on cortex-m4", "the same", "person", "voc"),
        ("export {0} --board stm32h743 -o {0}-export", "the same", "person", "voc"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_inputs()
        print_heading("command", "size", "at that size", "at ten times")
        for command, size, *values in cases:
            name = command.split()[0]
            if not only or name in only:
                print_row(f"`{name}`", size, *(cost(command.format(value)) for value in values))


if __name__ == "__main__":
    main()
