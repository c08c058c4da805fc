// MOTChallenge: a folder for each sequence, with seqinfo.ini, gt/gt.txt and numbered frames.
#include "host/data/formats/format.h"
#include "host/data/mot.h"

namespace ocelli::data {
namespace {

// From gt/labels.txt, as CVAT writes it, or else MOT16's.
std::vector<std::string> mot_classes(const Path& folder, Draft& draft) {
  if (!std::filesystem::exists(folder / "gt/labels.txt")) {
    return {"person",    "person on vehicle",      "car",           "bicycle",
            "motorbike", "non-motorised vehicle",  "static person", "distractor",
            "occluder",  "occluder on the ground", "full occluder", "reflection",
            "crowd"};
  }
  const std::string text = read_text(folder / "gt/labels.txt");
  std::vector<std::string> names;
  for (const Line& line : lines_of(text)) names.emplace_back(line.text);
  draft.declared_labels.insert(draft.declared_labels.end(), names.begin(), names.end());
  return names;
}

void read_mot(const Path& info, Draft& draft) {
  const Path folder = info.parent_path(), file = folder / "gt/gt.txt";
  if (!std::filesystem::exists(file)) {
    draft.report("sequence without labels", "{}: there is no gt/gt.txt; left out", folder.string());
    return;
  }
  const MotSequence sequence = read_mot_sequence(folder);
  const std::vector<std::string> names = mot_classes(folder, draft);
  std::map<int, std::vector<Annotation>> frames;
  for (const MotRow& row : read_mot_rows(file)) {
    const size_t id = std::max(row.label, 1);
    frames[row.frame].push_back({id <= names.size() ? names[id - 1] : std::to_string(id), row.box,
                                 row.score == 0, false, row.line});
  }
  // Some sets number their pictures with five or eight digits.
  std::map<int, Path> by_number;
  for (const Path& picture : draft.tree.images_in(sequence.image(1).parent_path())) {
    const double frame = to_number(picture.stem().native()).value_or(0);
    if (frame < 1 || frame > kMaxMotFrames) continue;
    by_number[static_cast<int>(frame)] = picture;
    frames.try_emplace(static_cast<int>(frame));
  }
  for (auto& [frame, annotations] : frames) {
    draft.samples.push_back({file, sequence.image(frame).filename(), by_number[frame],
                             sequence.width, sequence.height, false, std::move(annotations),
                             std::nullopt, folder.lexically_relative(draft.tree.root())});
  }
}

bool is_mot(const Path& file, std::string_view) { return file.filename() == "seqinfo.ini"; }

}  // namespace

const LabelFormat kMotChallenge{"MOTChallenge", is_mot, each_file<read_mot>};

}  // namespace ocelli::data
