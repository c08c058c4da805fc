#include "host/media/file_kind.h"

#include <string_view>

#include "host/base/text.h"

namespace ocelli {

FileKind file_kind(const std::filesystem::path& file) {
  constexpr std::pair<FileKind, std::string_view> kExtensions[] = {
      {FileKind::kPicture,
       ".avif .bmp .dib .heic .heif .hif .jfif .jpe .jpeg .jpg .mpo .pbm .pgm .png .pnm .ppm .tif "
       ".tiff .webp "},
      {FileKind::kVideo,
       ".264 .265 .3g2 .3gp .asf .avi .dav .flv .gif .h264 .h265 .hevc .m2ts .m4v .mjpeg .mjpg "
       ".mkv "
       ".mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv .y4m "},
      {FileKind::kUnsupportedMedia,
       ".arw .braw .cr2 .cr3 .crw .dcm .dng .exr .fits .hdr .j2k .jp2 .jxl .jxr .nef .nrw .orf "
       ".pcx "
       ".pef .pfm .psd .qoi .r3d .raf .rw2 .srw .tga .xcf "}};
  if (!file.has_extension()) return FileKind::kOther;
  const std::string wanted = lower_case(file.extension().string()) + ' ';
  for (const auto& [kind, extensions] : kExtensions) {
    if (extensions.find(wanted) != std::string_view::npos) return kind;
  }
  return FileKind::kOther;
}

}  // namespace ocelli
