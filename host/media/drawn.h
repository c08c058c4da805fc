// The mark on every picture and video that Ocelli draws. By it, Ocelli knows which files it may
// replace, and which must never be taken for a user's data. It is a comment at a fixed place: after
// the first segment of a JPEG or chunk of a PNG, and in a last, ignored box of an MP4.
#pragma once

#include <filesystem>
#include <string>

#include "host/base/output.h"
#include "host/media/image.h"

namespace ocelli {

constexpr std::string_view kDrawnComment = "Drawn by Ocelli";

// As write_image(), with the mark. The extension is that of a JPEG or a PNG.
void write_drawing(const std::filesystem::path& file, const Image& image, int quality = 90);

// The bytes that VideoWriter appends.
std::string drawn_mp4_box();

// Reads only the file's two ends. False if it cannot be read.
bool is_drawn_by_ocelli(const std::filesystem::path& file);

inline const OutputKind kDrawingOutput{"a picture or video that Ocelli drew", is_drawn_by_ocelli};

}  // namespace ocelli
