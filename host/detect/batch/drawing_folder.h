// Where the annotated copies of sources go.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "host/base/output.h"
#include "host/detect/batch/sources.h"

namespace ocelli {

// Throws Error if a source's copy would replace a source, or any file that Ocelli did not draw.
void check_drawings(const std::filesystem::path& folder, std::span<const Source> sources);

// A live source cannot be played again, so its copy never replaces an earlier one.
std::unique_ptr<Output> claim_drawing(const std::filesystem::path& folder, const Source& source);

}  // namespace ocelli
