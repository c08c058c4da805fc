#!/usr/bin/env bash
# Checks that scripts/worker.mk lists all that the worker needs, without compiling it all again: the
# makefile compiles the main file, and links it with the objects that CMake has already made.
# Usage: scripts/check_worker.sh BUILD_DIR [TORCH_DIR]
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
make=(make -f scripts/worker.mk "BUILD=$scratch" "TORCH=${2:-$scratch}" "LIBS=-ljpeg -lfmt")

for source in $("${make[@]}" -n | sed -n 's/.* -c \([^ ]*\) .*/\1/p' | grep -v _main.cc); do
  object=$(sed -n "s|.* -o \([^ ]*\) -c $PWD/$source\".*|\1|p" "$1/compile_commands.json" | head -1)
  install -D "$1/$object" "$scratch/worker/${source%.cc}.o"
done
"${make[@]}" -s
usage=$("$scratch/ocelli-train" 2>&1 || true)
grep -q 'Usage: ocelli-train FOLDER' <<<"$usage"
