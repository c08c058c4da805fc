"""CPU time and peak memory of `ocelli data` in each label format, at a size and at ten times it.

The pictures are tiny and hard-linked. They lie in folders of ten with the same ten names, and the
labels give another machine's paths, which is the hardest case for finding them.
"""

import functools
import json
import os
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from program import BUILD, parser, print_heading, print_row

WIDTH, HEIGHT, PER_FOLDER, DISTINCT = 40, 20, 10, 997

# A format gives the files of a set from its pictures' names, which are as "s12/3".
Files = Iterator[tuple[str, str]]
Format = Callable[[list[str]], Files]
FORMATS: dict[str, tuple[str, Format]] = {}


def label_format(name: str, picture: str = "images/{0}/{1}.png") -> Callable[[Format], Format]:
    def register(write: Format) -> Format:
        FORMATS[name] = (picture, write)
        return write

    return register


def sidecars(name: str, path: str, text: str, picture: str = "images/{0}/{1}.png") -> None:
    FORMATS[name] = (picture, lambda names: ((path.format(*n.split("/")), text) for n in names))


def png(seed: int) -> bytes:
    """Black but for a white stripe, whose place and size tell the pictures apart."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    left, rows = seed * 7 % (WIDTH - 4), 4 + seed % (HEIGHT - 4)
    row = bytes(1 + left) + bytes([255 - seed % 61] * 4) + bytes(WIDTH - 4 - left)
    pixels = row * rows + bytes((WIDTH + 1) * (HEIGHT - rows))
    header = b"IHDR" + struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 0, 0, 0, 0)
    parts = [header, b"IDAT" + zlib.compress(pixels), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


def far(name: str) -> str:
    return f"/home/old/set/{name}.png"


BOX = {"x": 4, "y": 2, "width": 8, "height": 8}
sidecars(
    "VOC",
    "xml/{0}/{1}.xml",
    "<annotation>\n<object><name>cat</name><bndbox><xmin>5</xmin><ymin>3</ymin>"
    "<xmax>12</xmax><ymax>10</ymax></bndbox></object>\n</annotation>\n",
)
sidecars(
    "LabelMe",
    "images/{0}/{1}.json",
    json.dumps({"shapes": [{"label": "cat", "points": [[4, 2], [12, 10]]}]}),
)
sidecars("KITTI", "label_2/{0}/{1}.txt", "cat 0.00 0 0.00 4 2 12 10 0 0 0 0 0 0 0\n")
sidecars("DOTA", "labelTxt/{0}/{1}.txt", "4 2 12 2 12 10 4 10 cat 0\n")
sidecars("CARPK", "Annotations/{0}-{1}.txt", "4 2 12 10 1\n", "Images/{0}-{1}.png")


@label_format("YOLO")
def yolo(names: list[str]) -> Files:
    yield from ((f"labels/{name}.txt", "1 0.2 0.3 0.2 0.4\n") for name in names)
    yield "train.txt", "".join(f"{far(name)}\n" for name in names)
    yield "data.yaml", "train: train.txt\nnames:\n  0: dog\n  1: cat\n"


@label_format("COCO")
def coco(names: list[str]) -> Files:
    images = [{"id": i, "file_name": far(name)} for i, name in enumerate(names)]
    boxes = [{"image_id": i, "category_id": 1, "bbox": [4, 2, 8, 8]} for i in range(len(names))]
    classes = [{"id": 1, "name": "cat"}]
    yield "set.json", json.dumps({"images": images, "annotations": boxes, "categories": classes})


@label_format("CVAT")
def cvat(names: list[str]) -> Files:
    box = '<box label="cat" xtl="4" ytl="2" xbr="12" ybr="10"/>'
    images = "".join(f'<image name="{far(name)}">{box}</image>\n' for name in names)
    yield "annotations.xml", f"<annotations>\n{images}</annotations>\n"


@label_format("CVAT video", "images/{0}/frame_00000{1}.png")
def cvat_video(names: list[str]) -> Files:
    track = '<track label="cat" subset="{}"><box frame="{}" xtl="4" ytl="2" xbr="12" ybr="10"/>'
    tracks = "".join(track.format(*name.split("/")) + "</track>\n" for name in names)
    yield "annotations.xml", f"<annotations>\n{tracks}</annotations>\n"


@label_format("Edge Impulse")
def edge_impulse(names: list[str]) -> Files:
    files = [{"path": far(name), "boundingBoxes": [{"label": "cat", **BOX}]} for name in names]
    yield "info.labels", json.dumps({"files": files})


@label_format("Create ML")
def create_ml(names: list[str]) -> Files:
    boxes = [{"label": "cat", "coordinates": {**BOX, "x": 8, "y": 6}}]
    yield "set.json", json.dumps([{"image": far(name), "annotations": boxes} for name in names])


@label_format("VIA")
def via(names: list[str]) -> Files:
    regions = [{"shape_attributes": {"name": "rect", **BOX}, "region_attributes": {"class": "cat"}}]
    yield "via.json", json.dumps({n: {"filename": far(n), "regions": regions} for n in names})


@label_format("Label Studio")
def label_studio(names: list[str]) -> Files:
    value = {"x": 10, "y": 10, "width": 20, "height": 40, "rectanglelabels": ["cat"]}
    done = [{"result": [{"from_name": "label", "value": value}]}]
    address = "/data/local-files/?d=old/{}.png"
    tasks = [{"data": {"image": address.format(name)}, "annotations": done} for name in names]
    yield "project.json", json.dumps(tasks)


@label_format("TensorFlow CSV")
def csv(names: list[str]) -> Files:
    rows = "".join(f"{far(name)},cat,4,2,12,10\n" for name in names)
    yield "labels.csv", "filename,class,xmin,ymin,xmax,ymax\n" + rows


@label_format("Open Images", "data/{0}-{1}.png")
def open_images(names: list[str]) -> Files:
    rows = "".join(f"{name.replace('/', '-')},/m/01yrx,0.1,0.3,0.1,0.5\n" for name in names)
    yield "labels/detections.csv", "ImageID,LabelName,XMin,XMax,YMin,YMax\n" + rows
    yield "metadata/classes.csv", "/m/01yrx,cat\n"


@label_format("MOTChallenge", "{0}/img1/{1}.png")
def mot(names: list[str]) -> Files:
    rows = "".join(f"{frame},1,4,2,8,8,1,1,1\n" for frame in range(PER_FOLDER))
    yield from ((f"{name.split('/')[0]}/gt/gt.txt", rows) for name in names[::PER_FOLDER])


@label_format("Carvana", "{0}_{1}.jpg")
def carvana(names: list[str]) -> Files:
    yield "boxes.txt", "".join(f"{name.replace('/', '_')}.jpg 4 2 12 10\n" for name in names)


@label_format("CO3D", "cat/{0}/images/frame{1}.jpg cat/{0}/masks/frame{1}.png")
def co3d(_names: list[str]) -> Files:
    yield from ()


def write_set(folder: Path, name: str, count: int) -> None:
    patterns, write = FORMATS[name]
    names = [f"s{i // PER_FOLDER}/{i % PER_FOLDER}" for i in range(count)]
    make_folder = functools.cache(lambda path: Path(path).mkdir(parents=True, exist_ok=True))

    def place(relative: str) -> str:
        path = f"{folder}/{relative}"
        make_folder(path.rpartition("/")[0])
        return path

    for pattern in patterns.split():
        paths = [place(pattern.format(*name.split("/"))) for name in names]
        for i, path in enumerate(paths):
            if i < DISTINCT:
                Path(path).write_bytes(png(i))
            else:
                os.link(paths[i % DISTINCT], path)
    for relative, text in write(names):
        Path(place(relative)).write_text(text)


def cost(name: str, count: int) -> tuple[float, int]:
    """CPU seconds and MiB. Raises unless each picture is found with its box."""
    with tempfile.TemporaryDirectory() as folder:
        write_set(Path(folder), name, count)
        command = [str(BUILD / "ocelli"), "data", folder, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            assert run.stdout
            found = json.load(run.stdout)
            usage = os.wait4(run.pid, 0)[2]
    if (found["images"], found["boxes"], found["problems"]) != (count, count, []):
        raise RuntimeError(f"{name} was misread: {str(found)[:1000]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def main() -> None:
    options = parser(__doc__)
    options.add_argument("formats", nargs="*", default=list(FORMATS))
    options.add_argument("--images", type=int, default=10_000)
    arguments = options.parse_args()
    few, many = arguments.images, 10 * arguments.images
    print_heading("format", f"{few:,} images, s", f"{many:,} images, s", "ratio", "MiB at most")
    for name in arguments.formats:
        (small, _), (large, memory) = cost(name, few), cost(name, many)
        print_row(name, f"{small:.2f}", f"{large:.1f}", f"{large / small:.1f}", memory)


if __name__ == "__main__":
    main()
