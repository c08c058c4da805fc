#include <utility>

#include "host/base/error.h"
#include "host/base/resources.h"
#include "host/media/drawn.h"
#include "host/media/modules/video_codec.h"
#include "host/media/video.h"

namespace ocelli {
namespace {

template <typename Work>
void writing(const std::filesystem::path& file, Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    throw Error("{}: cannot write it: {}", file.string(), error.what());
  }
}

}  // namespace

VideoWriter::VideoWriter(std::filesystem::path file, double fps, Content content)
    : file_(std::move(file)), fps_(fps), content_(content) {}

VideoWriter::~VideoWriter() = default;

void VideoWriter::start(int width, int height) {
  static auto* const create = load_function<CreateMp4>("video_encoder.so", "ocelli_create_mp4");
  // H.264 needs even sides.
  const VideoOutput output = {draft_.emplace(file_).draft_path(), width + width % 2,
                              height + height % 2, fps_,
                              std::string(content_ == kDrawing ? kDrawnComment : "")};
  writing(file_, [&] { encoder_ = create(output); });
}

void VideoWriter::add(const Image& frame, std::optional<double> seconds) {
  const double time = seconds.value_or(next_seconds_);
  next_seconds_ = time + 1 / fps_;
  if (!encoder_) start(frame.width, frame.height);
  writing(file_, [&] { encoder_->add(frame, time); });
}

void VideoWriter::finish() {
  if (!encoder_) return;
  writing(file_, [&] { std::exchange(encoder_, nullptr)->finish(); });
  if (content_ == kDrawing) draft_->append(drawn_mp4_box());
  draft_->commit();
}

}  // namespace ocelli
