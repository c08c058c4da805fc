#!/usr/bin/env bash
# test.sh BUILD [OPTION...] runs ctest, then names each skipped test with its reason, and counts.
# ctest alone reports a program as passed however many of its tests were skipped.
set -uo pipefail
build=$1
shift

ctest --test-dir "$build" --output-on-failure "$@"
status=$?

# A program with GoogleTest's lines counts once for each of its tests, and a script once.
awk '
  /^[0-9]+\/[0-9]+ Testing: / { tests_here = failed_here = 0 }
  /^\[       OK \]/ { ++passed; ++tests_here }
  /^\[  FAILED  \].* ms\)$/ { ++failed; ++failed_here }
  /^skipped: / { reason = substr($0, 10) }
  /^\[  SKIPPED \].*\)$/ { print "Skipped " $4 ": " reason; ++skipped; ++tests_here }
  /^Test Passed/ && !tests_here { ++passed }
  /^Test Failed/ && !failed_here { ++failed }
  END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }
' "$build/Testing/Temporary/LastTest.log"
exit $status
