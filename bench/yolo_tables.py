"""Regenerates Tables 1 and 2 and the backbone comparison of Cheng, Aslanov and Kanjo.

    python bench/yolo_tables.py voc --runs runs/yolo --mcunet mcunet-in4.tflite \\
        --mobilenetv2 mobilenetv2_100.safetensors --resnet18 resnet18.safetensors

Scores are on the set's val split. Other options go to `ocelli train`.
"""

from program import print_heading, print_row
from runs import Runs, study_parser

PAPER_MAP = {128: 0.2055, 160: 0.2575, 192: 0.2780, 224: 0.3052, 256: 0.3096}
BACKBONES = {"mcunet": "MCUNet", "mobilenetv2": "MobileNetV2", "resnet18": "ResNet-18"}


def main() -> None:
    parser = study_parser(__doc__)
    for backbone in BACKBONES:
        parser.add_argument(f"--{backbone}", required=True, help="its ImageNet weights")
    parser.add_argument("--epochs", default="160", help="for Table 2")
    parser.add_argument("--sweep-epochs", default="160", help="for the other runs")
    arguments, options = parser.parse_known_args()
    runs = Runs(arguments, ["--preset", "paper", *options])

    full_name = "mcunet-160" if arguments.epochs == arguments.sweep_epochs else "full"
    plans = {full_name: ["--weights", arguments.mcunet, "--epochs", arguments.epochs]}
    for backbone, size in [*(("mcunet", s) for s in PAPER_MAP), *((b, 160) for b in BACKBONES)]:
        plans[f"{backbone}-{size}"] = [
            *("--weights", getattr(arguments, backbone), "--size", str(size)),
            *("--epochs", arguments.sweep_epochs, "--int8-tuning", "0"),
        ]
    results = {name: runs.train(name, plan) for name, plan in plans.items()}

    def print_sweep(title: str, rows: dict[str, str]) -> None:
        print_heading(title, "mAP, float", "mAP, int8", "M parameters", "M FLOPs", "RAM, KiB")
        for name, label in rows.items():
            run = results[name]
            print_row(
                label,
                f"{run['float_score']:.4f}",
                f"{run['map']:.4f}",
                f"{run['parameters'] / 1e6:.2f}",
                f"{2 * run['macs'] / 1e6:.0f}",
                f"{run['ram_bytes'] / 1024:.0f}",
            )
        print()

    print_sweep(
        "input (the paper's mAP)", {f"mcunet-{s}": f"{s} ({m:.4f})" for s, m in PAPER_MAP.items()}
    )

    full = results[full_name]
    file_megabytes = f"{runs.model(full_name).stat().st_size / 2**20:.2f}"
    print_heading("scheme", "mAP", "the paper's", "storage, MiB")
    print_row("float", f"{full['float_score']:.4f}", 0.2575, f"{full['parameters'] / 2**18:.2f}")
    print_row("int8, calibrated", f"{full['calibrated_score']:.4f}", 0.2545, file_megabytes)
    print_row("int8, as written, on the engine", f"{full['map']:.4f}", "", file_megabytes)
    print()

    print_sweep("backbone at 160", {f"{name}-160": label for name, label in BACKBONES.items()})


if __name__ == "__main__":
    main()
