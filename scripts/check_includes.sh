#!/usr/bin/env bash
# Includes point one way: a folder's sources include only from itself and those listed before it.
set -euo pipefail
cd "$(dirname "$0")/.."

layers=(core/{base,nn,vision,fusion,wire,node,api} boards
  host/{io,model,compiler,emulator,detect,media,data,eval,batch,link,fusion,train,occlusion}
  host/{simulator,fleet,demo,federation,export,testing,cli})

status=0
report() { # what is wrong, and the lines that show it
  [ -z "$2" ] || { printf '%s:\n%s\n' "$1" "$2" >&2; status=1; }
}
includes() { # in a folder, but for its tests
  grep -rnE --include='*.[ch]' --include='*.cc' --exclude='*_test.*' --exclude='*_fuzz.cc' \
    --exclude=testing.h '^ *# *include' "$1" || true
}

allowed='core/ocelli\.h'
for folder in "${layers[@]}"; do
  allowed+="|$folder/"
  [ -d "$folder" ] || continue
  report "$folder includes from a later folder" "$(includes "$folder" |
    grep -E 'include [<"](core|boards|host|bench|\.\.)/' | grep -vE "include \"($allowed)" || true)"
done

report "$0 does not list" "$(printf '%s\n' {core,host}/*/ | grep -vxE "$allowed" || true)"

standard='algorithm|array|cfloat|climits|cmath|cstddef|cstdint|cstring|initializer_list|iterator'
standard+='|limits|new|tuple|type_traits|utility|std(bool|def|int)\.h'
report "core includes more than freestanding headers and intrinsics" "$(includes core |
  grep 'include <' | grep -vE "<($standard|arm_[a-z]+\.h|immintrin\.h)>" || true)"
exit $status
