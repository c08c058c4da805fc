"""Splits public data sets among peers, as Pascal VOC folders of links, for federation_tables.py."""

import csv
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image

VOC_CLASSES = ["aeroplane", "cat", "car", "dog", "bird", "train", "horse", "motorbike"]
VOC_IMAGES = {"train": 50, "val": 16, "test": 100}  # of each class
VOC_OWN_SHARE = 0.9
CORNERS = ["xmin", "ymin", "xmax", "ymax"]


@dataclass(frozen=True)
class Box:
    label: str
    corners: tuple[float, ...]  # as VOC counts them: from 1, with both ends
    difficult: bool = False

    def area(self) -> float:
        return (self.corners[2] - self.corners[0]) * (self.corners[3] - self.corners[1])


@dataclass(frozen=True)
class Sample:
    name: str
    image: Path
    split: str
    boxes: list[Box]


Sites = list[list[Sample]]


def write_site(folder: Path, samples: Iterable[Sample]) -> None:
    for part in ["Annotations", "JPEGImages", "ImageSets/Main"]:
        (folder / part).mkdir(parents=True)
    for sample in samples:
        (folder / "JPEGImages" / f"{sample.name}.jpg").symlink_to(sample.image.resolve())
        objects = "".join(
            f"<object><name>{box.label}</name><difficult>{box.difficult:d}</difficult><bndbox>"
            + "".join(f"<{k}>{v:.1f}</{k}>" for k, v in zip(CORNERS, box.corners, strict=True))
            + "</bndbox></object>"
            for box in sample.boxes
        )
        (folder / "Annotations" / f"{sample.name}.xml").write_text(
            f"<annotation><filename>{sample.name}.jpg</filename>{objects}</annotation>"
        )
        with (folder / "ImageSets/Main" / f"{sample.split}.txt").open("a") as names:
            names.write(sample.name + "\n")


def street(source: Path, _scratch: Path) -> Sites:
    """A peer for each camera. Frames go 60% to train, 10% to val and 30% to test, in order."""
    sites = []
    for camera in sorted(source.glob("cam*")):
        labels = (camera / "gt/labels.txt").read_text().split()
        frames = sorted((camera / "img1").iterdir())
        samples = []
        for i, frame in enumerate(frames):
            share = i / len(frames)
            split = "train" if share < 0.6 else "val" if share < 0.7 else "test"
            samples.append(Sample(f"{camera.name}-{frame.stem}", frame, split, []))
        for row in csv.reader((camera / "gt/gt.txt").read_text().splitlines()):
            x, y, width, height = map(float, row[2:6])
            box = Box(labels[int(row[7]) - 1], (x + 1, y + 1, x + width, y + height), row[6] == "0")
            if box.label != "bus":
                samples[int(row[0]) - 1].boxes.append(box)
        sites.append(samples)
    return sites


def voc_boxes(annotation: Path) -> list[Box]:
    return [
        Box(
            node.findtext("name", ""),
            tuple(float(node.findtext(f"bndbox/{corner}", "")) for corner in CORNERS),
            node.findtext("difficult") == "1",
        )
        for node in ElementTree.parse(annotation).findall("object")
        if node.findtext("name") in VOC_CLASSES
    ]


def voc(source: Path, _scratch: Path) -> Sites:
    """Four peers with two classes each. An image mostly goes by its largest object."""
    chance = random.Random(0)
    sites: Sites = [[], [], [], []]
    for split, wanted in VOC_IMAGES.items():
        names = (source / "ImageSets/Main" / f"{split}.txt").read_text().split()
        chance.shuffle(names)
        counts = dict.fromkeys(VOC_CLASSES, 0)
        for name in names:
            boxes = voc_boxes(source / "Annotations" / f"{name}.xml")
            largest = max((box for box in boxes if not box.difficult), key=Box.area, default=None)
            if largest is None or counts[largest.label] == wanted:
                continue
            counts[largest.label] += 1
            peer = VOC_CLASSES.index(largest.label) // 2
            if chance.random() > VOC_OWN_SHARE:
                peer = (peer + chance.randint(1, 3)) % 4
            sites[peer].append(Sample(name, source / "JPEGImages" / f"{name}.jpg", split, boxes))
    return sites


def occluded(sample: Sample, rate: float, chance: random.Random, scratch: Path) -> Sample:
    """With the paper's black square, whose area is `rate` times the box's, clipped to the box."""
    image = Image.open(sample.image).convert("RGB")
    x1, y1, x2, y2 = sample.boxes[0].corners
    side = (rate * sample.boxes[0].area()) ** 0.5
    width, height = min(side, x2 - x1), min(side, y2 - y1)
    x, y = chance.uniform(x1, x2 - width), chance.uniform(y1, y2 - height)
    image.paste((0, 0, 0), (round(x), round(y), round(x + width), round(y + height)))
    name = f"{sample.name}-{chance.getrandbits(32):08x}"
    scratch.mkdir(parents=True, exist_ok=True)
    image.save(scratch / f"{name}.jpg", quality=90)
    return replace(sample, name=name, image=scratch / f"{name}.jpg")


def cars(source: Path, scratch: Path) -> Sites:
    """A peer for each of Carvana's four views. Of 16 cars, 9 train, 2 are val and 5 are test."""
    chance = random.Random(0)
    rows = [line.split() for line in sorted((source / "boxes.txt").read_text().splitlines())]
    by_car: dict[str, list[list[str]]] = {}
    for row in rows:
        by_car.setdefault(row[0].rsplit("_", 1)[0], []).append(row)
    order = sorted(by_car)
    chance.shuffle(order)
    sites: Sites = [[], [], [], []]
    for i, car in enumerate(order):
        split = "train" if i < 9 else "val" if i < 11 else "test"
        for site, (name, *corners) in zip(sites, by_car[car], strict=True):
            box = Box("car", tuple(map(float, corners)))
            sample = Sample(Path(name).stem, source / name, split, [box])
            site.extend(occluded(sample, rate, chance, scratch) for rate in [0.3, 0.5, 0.5])
    return sites
