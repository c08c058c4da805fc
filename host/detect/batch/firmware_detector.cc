#include "host/detect/batch/firmware_detector.h"

#include <cstring>

#include "boards/qemu/detect_job.h"
#include "host/base/error.h"

namespace ocelli {

FirmwareDetector::FirmwareDetector(const Graph& model, Target target)
    : target_(target),
      prior_(read_description(model).tiling),
      plan_(compile_described(model, {.target = target, .stream_input = true}).plan) {
  plan_.resize((plan_.size() + 3) / 4 * 4);  // so that the pixels after it are aligned
}

FirmwareFrame FirmwareDetector::detect(const ImageView& image, const DetectOptions& options) const {
  throw_if_failed(validate(image));
  const qemu::DetectJob job = {static_cast<uint32_t>(plan_.size()),
                               image.width,
                               image.height,
                               image.format,
                               image.stride,
                               image.rotation,
                               frame_options(options, prior_, image.upright_width())};
  const size_t pixel_bytes_in_all = static_cast<size_t>(image.row_stride()) * (image.height - 1) +
                                    image.width * pixel_bytes(image.format);
  std::vector<uint8_t> input(sizeof job + plan_.size() + pixel_bytes_in_all);
  std::memcpy(input.data(), &job, sizeof job);
  std::memcpy(&input[sizeof job], plan_.data(), plan_.size());
  std::memcpy(&input[sizeof job + plan_.size()], image.pixels, pixel_bytes_in_all);
  const FirmwareRun run = run_firmware("detect", target_, input, {.count = true});

  qemu::DetectAnswer answer;
  std::memcpy(&answer, run.output.data(), sizeof answer);
  const auto* first = reinterpret_cast<const Detection*>(run.output.data() + sizeof answer);
  const size_t count = (run.output.size() - sizeof answer) / sizeof(Detection);
  return {{first, first + count},
          answer.tiles,
          {run.regions.at(1).cost, run.regions.at(0).cost, answer.ram_bytes}};
}

}  // namespace ocelli
