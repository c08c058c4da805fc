#include "host/detect/batch/drawing_folder.h"

#include "host/media/drawn.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

fs::path drawing_path(const fs::path& folder, const Source& source) {
  if (source.kind == Source::Kind::kLive) return free_name(folder / (source.stem + ".mp4"));
  if (source.kind == Source::Kind::kVideo) return folder / (source.stem + ".mp4");
  const fs::path extension = fs::path(source.location).extension();
  const bool usual =
      extension == ".jpeg" || extension == ".png" || extension == ".PNG" || extension == ".JPG";
  return folder / (source.stem + (usual ? extension.string() : ".jpg"));
}

}  // namespace

void check_drawings(const fs::path& folder, std::span<const Source> sources) {
  Inputs inputs;
  for (const Source& source : sources) inputs.add(source.location);
  for (const Source& source : sources) {
    check_output(drawing_path(folder, source), kDrawingOutput, inputs);
  }
}

std::unique_ptr<Output> claim_drawing(const fs::path& folder, const Source& source) {
  return std::make_unique<Output>(drawing_path(folder, source), kDrawingOutput);
}

}  // namespace ocelli
