"""Records digests of what TFLite Micro's own package gives for the seeded and built-in models.

Ocelli's engine has no part in them, and its tests are held to them. Run it after adding an
operator, or changing the models' generator or a built-in model:

    ninja -C build random_models && python bench/record_conformance.py
"""

import subprocess
import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from conformance import run_tflite_micro
from program import BUILD, parser

SEEDS = 20
DIGESTS = BUILD.parent / "host/toolchain/compiler/conformance_digests.txt"


def fnv1a(data: bytes) -> int:
    value = 0x811C9DC5
    for byte in data:
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value


def main() -> None:
    parser(__doc__).parse_args()
    digests: defaultdict[str, dict[int, int]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([BUILD / "random_models", folder, str(SEEDS), "--built-in"], check=True)
        for model in Path(folder).glob("*.tflite"):
            family, seed = model.stem.rsplit("-", 1)
            output = run_tflite_micro(model, model.with_suffix(".bin").read_bytes())
            digests[family][int(seed)] = fnv1a(output)
    lines = [
        f"# FNV-1a of the outputs of tflite-micro {version('tflite-micro')}, one for each seed.",
        "# Written by bench/record_conformance.py.",
    ]
    for family, by_seed in sorted(digests.items()):
        lines.append(" ".join([family, *(f"{by_seed[seed]:08x}" for seed in sorted(by_seed))]))
    DIGESTS.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
