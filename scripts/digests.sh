#!/usr/bin/env bash
# digests.sh PROGRAM prints a digest of each result that a refactoring must leave alone: inference,
# detection, fusion and a short training run. digests.sh PROGRAM FILE fails if one differs from FILE.
#
# After a change that is meant to alter results: scripts/digests.sh build/ocelli >scripts/digests.txt
set -euo pipefail
ocelli=$(realpath "$1")
recorded=${2:+$(realpath "$2")}
examples=$(cd "$(dirname "$0")/../docs/examples" && pwd)
footage=/usr/share/doc/opencv-doc/examples/data/vtest.avi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

digest() { echo "$1 $(sha256sum | cut -c1-16)"; }

inference() { # model, and the bytes of its input
  head -c "$2" "$footage" >input.bin
  "$ocelli" infer "$1" input.bin -o "$1.bin"
  digest "inference/$1" <"$1.bin"
}

# Turns JSON lines into two MOTChallenge cameras. The second sees the scene mirrored, and each is
# blind to a third of the frame.
write_cameras() {
  mkdir -p cam{1,2}/det
  printf '[Sequence]\nframeRate=5\nimWidth=768\nimHeight=576\n' | tee cam1/seqinfo.ini >cam2/seqinfo.ini
  awk -F '"score": ' '{
    for (i = 2; i <= NF; ++i) {
      split($i, v, /[^-0-9.]+/)
      size = v[4] - v[2] "," v[5] - v[3] "," v[1]
      if (v[2] < 512) print NR ",-1," v[2] "," v[3] "," size >"cam1/det/det.txt"
      if (v[2] > 256) print NR ",-1," 768 - v[4] "," v[3] "," size >"cam2/det/det.txt"
    }
  }'
}

digests() {
  for model in person voc aerial; do
    inference "$model" "$("$ocelli" infer "$model" /dev/null -o none.bin 2>&1 |
      grep -oP 'the model takes \K[0-9]+')"
    "$ocelli" detect "$model" "$footage" --every 100 --score 0.1 --json | digest "detection/$model"
    "$ocelli" compile "$model" --on cortex-m4 --stream-input -o "$model.plan" >/dev/null
    digest "plan/$model" <"$model.plan"
  done
  "$ocelli" detect person "$footage" --every 2 --object-size 50 --json >tiled.jsonl
  digest detection/tiled <tiled.jsonl

  write_cameras <tiled.jsonl
  for method in auto track wbf; do
    "$ocelli" fuse cam1 cam2 -o "$method" --method "$method" >/dev/null
    cat "$method"/cam{1,2}.txt | digest "fusion/$method"
  done
  "$ocelli" simulate "$examples/yard.toml" --json | digest fusion/simulated

  # Training takes the fastest instructions that it finds, so its result belongs to one processor.
  "$ocelli" detect person "$footage" --every 25 --object-size 50 --save-labels set >/dev/null
  OMP_NUM_THREADS=1 "$ocelli" train set -o trained.tflite --weights person --epochs 2 >/dev/null
  "$ocelli" detect trained.tflite "$footage" --every 100 --score 0.01 --json |
    digest "training/$(awk -F ': ' '/^(vendor_id|cpu family|model)\t/ { printf "%s-", $2 }
      /^$/ { exit }' /proc/cpuinfo)cpu"
}

digests >digests.txt
[ -n "$recorded" ] || exec cat digests.txt
training=$(grep -o '^training/[^ ]*' digests.txt)
if grep -q "^$training " "$recorded"; then
  diff "$recorded" digests.txt
else
  echo "skipped: its digest was recorded on another kind of processor"
  echo "[  SKIPPED ] digests.training ($training)"  # as GoogleTest says it, for test.sh
  diff <(grep -v ^training/ "$recorded") <(grep -v ^training/ digests.txt)
fi
