#!/usr/bin/env bash
# Holds core/ to its rules, given its Arm libraries: it uses no heap, exceptions, RTTI, static
# constructors, static variables, doubles or inexact library functions.
set -euo pipefail
cd "$(dirname "$0")/.."

status=0
report() { # what is wrong, and the lines that show it
  [ -z "$2" ] || { printf 'core/ must not %s:\n%s\n' "$1" "$2" >&2; status=1; }
}

# Functions whose results the C standard or IEEE 754 fixes, and the compilers' own integer routines.
exact='mem(cpy|move|set|cmp|chr)|str(len|n?cmp)'
exact+='|(sqrt|fabs|floor|ceil|trunc|l?round|l?rint|fmin|fmax|fmod|ldexp|frexp|copysign)f'
exact+='|__aeabi_(mem[a-z]+[48]?|u?[il]div(mod)?|u?l2f|f2u?lz|l[al]s[lr]|unwind_cpp_pr0)'
exact+='|__(popcount|clz|ctz)[sd]i2'
for library in "$@"; do
  symbols() { arm-none-eabi-nm --just-symbols "$1" "$library" | sort -u; }
  report "call these" "$(comm -23 <(symbols --undefined-only) <(symbols --defined-only) |
    grep -vxE "$exact" | c++filt || true)"
  report "have static variables or constructors" "$(arm-none-eabi-nm -AC "$library" |
    grep -E ' [bBdD] |_GLOBAL__sub_I' || true)"
done
exit $status
