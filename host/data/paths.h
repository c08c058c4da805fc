// Paths as label files spell them, and what a file is by its name.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/data/dataset.h"

namespace ocelli::data {

using Path = std::filesystem::path;

// In lower case.
std::string extension_of(const Path& file);
std::string file_name_of(const Path& file);

// A path as a label file spells it, with either kind of slash.
Path path_from(std::string_view text);

// Undoes a URL's escapes, such as %20.
std::string percent_decoded(std::string_view text);

// The path in an address such as https://host/a%20b.jpg?key or Label Studio's
// /data/local-files/?d=a.jpg. Anything else is returned as it is.
std::string path_in_url(std::string_view text);

std::string_view trailing_digits(std::string_view text);

bool is_image(const Path& file);
bool is_unsupported_image(const Path& file);

// Labelling tools do not open HEIC or AVIF, so such a picture often lies beside the JPEG that was
// made from it and labelled.
bool is_heif(const Path& file);

// In lower case and without a picture's extension. The name "a_jpg.rf.3f2c" has none.
std::string image_key(Path path);

// The parts of the file's stem between underscores, hyphens, dots and spaces.
std::vector<std::string> words_of(const Path& file);

// The split that a word of the file's stem names, as in instances_val2017.json.
std::optional<Split> split_in_name(const Path& file);

// The split that the innermost such folder between `root` and `file` is named after.
std::optional<Split> split_in_folders(const Path& file, const Path& root);

}  // namespace ocelli::data
