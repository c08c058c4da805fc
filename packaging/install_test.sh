#!/usr/bin/env bash
# Installs the given build into a scratch folder, and uses it from there as a stranger would.
set -euo pipefail
build=$1
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$scratch"
PATH=$scratch/prefix/bin:$PATH

install_component() { cmake --install "$build" --prefix prefix --component "$1" >/dev/null; }

# The program works without the trainer's package, and takes nothing from the build tree.
install_component program
[[ $(ldd prefix/bin/* prefix/lib/ocelli/*.so) != *libtorch* ]]
[[ $(ocelli --version) == "ocelli "[0-9]* ]]
ocelli detect person prefix/share/doc/ocelli/docs/demo.jpg --object-size 58 | grep '[0-9] person'
LD_DEBUG=files LD_DEBUG_OUTPUT=loaded ocelli demo --frames 3 --page 127.0.0.1:0 >/dev/null
[[ -s demo.mp4 && $(cat loaded.*) != *"$build"* ]]
ocelli bench person --on cortex-m4 --json | grep cycles >/dev/null
ocelli export person --board esp32-s3 -o exported >/dev/null

# shellcheck source=packaging/completion.bash
source prefix/share/bash-completion/completions/ocelli
offers() {
  COMP_WORDS=(ocelli "$@") COMP_CWORD=$#
  _ocelli
  echo "${COMPREPLY[*]}"
}
[[ $(offers det) == detect ]]
[[ $(offers detect per) == person ]]
[[ $(offers detect --json per) == person ]]
[[ $(offers detect person --dra) == "--draw --draw-tiles" ]]
[[ $(offers detect person "") == "" ]]
[[ $(offers bench person --on cortex-m5) == cortex-m55 ]]
[[ $(offers inspect person --board spre) == spresense ]]

install_component core
cmake -S "$source/packaging/caller" -B found -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build found
ocelli compile person --on host -o person.plan >/dev/null
[[ $(found/caller <person.plan) == "0 objects" ]]

# As a subproject, the core looks for no package, and adds no flag to its caller's.
cmake -S "$source/packaging/caller" -B fetched -G Ninja -DOCELLI_SOURCE="$source" >/dev/null
ninja -C fetched CMakeFiles/caller.dir/caller.c.o \
  _deps/ocelli-build/core/CMakeFiles/ocelli_core.dir/api/inference.cc.o
[[ $(ninja -C fetched -t commands CMakeFiles/caller.dir/caller.c.o) != *" -"[fWO]* ]]
[[ $(<fetched/CMakeCache.txt) != *@(fmt_DIR|GTest|OPENCV|CMAKE_BUILD_TYPE:STRING=Release)* ]]
