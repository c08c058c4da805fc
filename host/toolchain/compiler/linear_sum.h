// TFLite's ADD rounds five times, yet (a * x + b * y + offset) >> shift nearly always equals it.
#pragma once

#include <optional>

#include "core/nn/plan_format.h"

namespace ocelli::compiler {

// Constants that give add()'s byte for each of the 65,536 pairs of inputs, if there are any.
std::optional<nn::LinearSum> fit_linear_sum(const nn::reference::AddParameters& add);

}  // namespace ocelli::compiler
