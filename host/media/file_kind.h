// What a file is, as far as its extension tells.
#pragma once

#include <filesystem>

namespace ocelli {

enum class FileKind {
  kPicture,
  kVideo,
  kUnsupportedMedia,  // a picture or video that Ocelli cannot read, which a user must be told of
  kOther
};

FileKind file_kind(const std::filesystem::path& file);

}  // namespace ocelli
