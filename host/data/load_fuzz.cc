// The first byte chooses one file of a small data set, and the rest replaces it.
#include <array>
#include <cstdlib>
#include <fstream>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/data/load.h"

namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

// Each names a set, and a file in it.
constexpr std::array<std::pair<const char*, std::string_view>, 15> kFiles{{
    {"yolo/a.txt", "0 .5 .5 .2 .2"},
    {"yolo/train.txt", "a.jpg"},
    {"yolo/obj.data", "classes=1"},
    {"mot/seqinfo.ini", "imWidth=9\nimHeight=9"},
    {"mot/gt/gt.txt", "1,1,1,1,2,2"},
    {"xml/a.xml", ""},
    {"json/a.json", ""},
    {"labels/a.labels", ""},
    {"csv/a.csv", ""},
    {"carpk/Annotations/a.txt", ""},
    {"kitti/label_2/a.txt", ""},
    {"dota/labelTxt/a.txt", ""},
    {"yolo/classes.txt", "a"},
    {"open_images/classes.csv", ""},
    {"open_images/boxes.csv", "ImageID,LabelName,XMin,XMax,YMin,YMax\na,/m/1,0,1,0,1"},
}};
constexpr auto kJpegHeader = "\xFF\xD8\xFF\xC0\0\x07\x08\0\x64\0\x64"sv;

fs::path set_of(const fs::path& file) { return *file.begin(); }

void put(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const ocelli::TemporaryFolder folder;
  if (size == 0) return 0;
  const fs::path chosen = kFiles[data[0] % kFiles.size()].first, set = folder / set_of(chosen);
  for (const auto& [file, text] : kFiles) {
    if (set_of(file) == set_of(chosen)) put(folder / file, text);
  }
  put(set / "a.jpg", kJpegHeader);
  put(folder / chosen, {reinterpret_cast<const char*>(data) + 1, size - 1});
  try {
    const ocelli::Dataset dataset = ocelli::inspect_dataset(set).dataset;
    for (const ocelli::Sample& sample : dataset.samples) {
      for (const ocelli::Object& object : sample.objects) {
        const bool sound = object.box.width() > 0 && object.box.height() > 0 &&
                           object.label < std::ssize(dataset.labels);
        if (!sound) std::abort();
      }
    }
  } catch (const ocelli::Error&) {  // a refusal is a right answer
  }
  return 0;
}
