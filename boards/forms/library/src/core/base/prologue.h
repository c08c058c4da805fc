// Every exported source includes this first. Arduino and many IDEs give a library no say in its
// flags, and their -Os and fused multiply-adds would slow the kernels and move the boxes.
#pragma once

#if __cplusplus < 201703L
#error "Ocelli's sources need C++17: pass -std=gnu++17, or choose a board package that does"
#endif

#if defined(__clang__)
#pragma clang fp contract(off)
#elif !defined(OCELLI_FLAGS_GIVEN)
#pragma GCC optimize("O2", "fp-contract=off", "no-math-errno", "omit-frame-pointer")
#endif
