#include "host/data/file_tree.h"

#include <algorithm>
#include <fstream>

#include "host/base/error.h"
#include "host/base/output.h"
#include "host/media/drawn.h"
#include "host/media/file_kind.h"

namespace ocelli::data {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 5'000'000;
constexpr int kMaxDepth = 24;

bool is_results(const Path& file) {
  if (extension_of(file) != ".json") return false;
  if (kResultsOutput.is_ours(file)) return true;
  // Those of 0.1.0 have no mark. They are COCO labels that end in a list of detections.
  constexpr std::string_view kStart = "{\"annotations\":[";
  std::string start(kStart.size(), 0), end(64, 0);
  std::ifstream stream(file, std::ios::binary);
  stream.read(start.data(), std::ssize(start));
  stream.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return start == kStart && (end.ends_with(",\"detections\":[]}\n") ||
                             (end.ends_with("}\n]}\n") && end.find("\"score\":") != end.npos));
}

}  // namespace

FileTree::FileTree(Path root) : root_(std::move(root)), images_(root_) { add(root_); }

void FileTree::add(const Path& folder, int depth) {
  if (depth > kMaxDepth) {
    throw Error("{}: folders nest more than {} deep", folder.string(), kMaxDepth);
  }
  const Path real = fs::canonical(folder);
  if (!listed_.insert(folder).second || !ancestors_.insert(real).second) return;
  std::vector<fs::directory_entry> entries(fs::directory_iterator{folder}, {});
  std::ranges::sort(
      entries, {}, [](const auto& entry) -> auto& { return entry.path().native(); });
  for (const fs::directory_entry& entry : entries) {
    const std::string name = file_name_of(entry);
    if (name.starts_with('.') || name == "__macosx") continue;
    if (++file_count_ > kMaxFiles) {
      throw Error("{}: more than {} files; give the data set's own folder", root_.string(),
                  kMaxFiles);
    }
    std::error_code broken_link;
    if (entry.is_directory(broken_link)) {
      add(entry, depth + 1);
    } else if (entry.is_regular_file(broken_link)) {
      add_file(entry);
    }
  }
  ancestors_.erase(real);
}

void FileTree::add_file(const Path& file) {
  const FileKind kind = file_kind(file);
  if (kind == FileKind::kOther ? is_results(file) : is_drawn_by_ocelli(file)) {
    return own_output_.push_back(file);
  }
  switch (kind) {
    case FileKind::kPicture:
      return images_.add(file);
    case FileKind::kVideo:
      return videos_.push_back(file);
    case FileKind::kUnsupportedMedia:
      return unsupported_images_.push_back(file);
    case FileKind::kOther:
      return other_files_.push_back(file);
  }
}

}  // namespace ocelli::data
