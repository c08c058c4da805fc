// MOTChallenge: a folder for each sequence, with gt/gt.txt and numbered frames. CVAT's export has
// gt/labels.txt and no seqinfo.ini.
#include "host/data/formats/format.h"
#include "host/data/mot.h"
#include "host/data/video_frames.h"

namespace ocelli::data {
namespace {

namespace fs = std::filesystem;

std::map<int, std::string> mot_classes(const Path& folder, Draft& draft) {
  std::map<int, std::string> names;
  if (fs::exists(folder / "gt/labels.txt")) {
    names = draft.read_class_list(folder / "gt/labels.txt");
    for (const auto& [number, name] : names) draft.declared_labels.push_back(name);
    return names;
  }
  for (const char* name : {"person", "person on vehicle", "car", "bicycle", "motorbike",
                           "non-motorised vehicle", "static person", "distractor", "occluder",
                           "occluder on the ground", "full occluder", "reflection", "crowd"}) {
    names.emplace(names.size(), name);
  }
  return names;
}

// By the number that a name ends in, whatever comes before it and however many digits it has.
std::map<int, Candidates> numbered_pictures(const Path& folder, const Draft& draft) {
  std::map<int, Candidates> pictures;
  for (const Path& picture : draft.tree.images().in(folder)) {
    const std::optional<double> number = to_number(trailing_digits(picture.stem().native()));
    if (number && *number <= kMaxMotFrames) pictures[static_cast<int>(*number)].push_back(picture);
  }
  return pictures;
}

// The number of the picture that is frame 1. Rows and pictures may each count from 0 or from 1.
int first_picture(const std::map<int, Candidates>& pictures, std::span<const MotRow> rows,
                  const Path& file, Draft& draft) {
  if (!pictures.contains(0)) return 1;
  if (rows.empty() || rows[0].from_zero) return 0;
  // CVAT numbers a video's pictures from frame_000000, and its rows from 1.
  const Path& first = pictures.at(0).front();
  if (!to_number(first.stem().native())) return 0;
  if (std::ranges::max(rows, {}, &MotRow::frame).frame > pictures.rbegin()->first) return 0;
  draft.report("guess",
               "{}: frame 1 is taken to be the picture of that number, not {}. If it is that one, "
               "number the pictures from 1",
               file.string(), first.string());
  return 1;
}

void read_sequence(const Path& folder, Draft& draft) {
  const Path file = folder / "gt/gt.txt";
  if (!fs::exists(file)) {
    draft.report("sequence without labels", "{}: there is no gt/gt.txt; left out", folder.string());
    return;
  }
  MotSequence sequence;
  sequence.folder = folder;
  if (fs::exists(folder / "seqinfo.ini")) sequence = read_mot_sequence(folder);
  std::map<int, std::string> names = mot_classes(folder, draft);
  const std::vector<MotRow> rows = read_mot_rows(file);
  const int first_class = std::ranges::count(rows, 0, &MotRow::label) > 0 ? 0 : 1;
  if (first_class == 0 && std::ranges::max(rows, {}, &MotRow::label).label > 0) {
    draft.report("guess", "{}: it has a class 0, so its classes are taken to count from 0, not 1",
                 file.string());
  }
  std::map<int, std::vector<Annotation>> frames;
  for (const MotRow& row : rows) {
    const int id = std::max(row.label, first_class);
    const auto [name, unnamed] = names.emplace(id - first_class, std::to_string(id));
    if (unnamed)
      draft.report("unnamed class", "{}:{}: gt/labels.txt names no class {}; kept under its number",
                   file.string(), row.line, id);
    frames[row.frame].push_back({name->second, row.box, row.score == 0, false, row.line});
  }

  std::map<int, Candidates> pictures =
      numbered_pictures(sequence.image(1).lexically_normal().parent_path(), draft);
  const int offset = first_picture(pictures, rows, file, draft) - 1;
  const Path video =
      pictures.empty() && !frames.empty() ? find_video("", folder / "gt", draft) : Path{};
  if (!video.empty()) {
    const int count = std::max(sequence.length, frames.rbegin()->first);
    for (const auto& [n, image] : extract_frames(video, count - 1, [](int) { return true; }))
      pictures[n + 1] = {image};
  }
  for (const auto& [number, candidates] : pictures) {
    if (number - offset >= 1) frames.try_emplace(number - offset);
  }
  for (auto& [frame, annotations] : frames) {
    const Candidates& found = pictures[frame + offset];
    RawSample& sample =
        draft.add(file, (found.empty() ? sequence.image(frame) : found[0]).filename(), found);
    sample.width = sequence.width;
    sample.height = sequence.height;
    sample.annotations = std::move(annotations);
    sample.group = folder.lexically_relative(draft.tree.root());
  }
}

Path sequence_of(const Path& file) {
  return file.filename() == "gt.txt" ? file.parent_path().parent_path() : file.parent_path();
}

void read_mot(std::span<const Path> files, Draft& draft) {
  std::set<Path> done;
  draft.read_each(files, [&](const Path& file) {
    if (done.insert(sequence_of(file)).second) read_sequence(sequence_of(file), draft);
  });
}

bool is_mot(const Path& file, std::string_view) {
  return file.filename() == "seqinfo.ini" ||
         (file.filename() == "gt.txt" && file.parent_path().filename() == "gt");
}

}  // namespace

const LabelFormat kMotChallenge{"MOTChallenge", is_mot, read_mot};

}  // namespace ocelli::data
