#include "host/studies/occlusion/survey.h"

#include <algorithm>

#include "host/base/ordered_pool.h"
#include "host/base/progress.h"

namespace ocelli::occlusion {
namespace {

Graph without_nms(Graph model) {
  Description description = read_description(model);
  description.nms_iou = 1;
  write_description(description, model);
  return model;
}

}  // namespace

Survey survey(const Rig& rig, const Graph& model, const ClassMatch& classes,
              std::span<const int> rates, bool keep_inputs) {
  const size_t moments = rig.moments.size();
  Survey result;
  for (const int rate : rates) {
    result[rate].assign(rig.cameras.size(),
                        {Frames(moments), Frames(moments), std::vector<Image>(moments)});
  }
  std::vector<Detector> detectors(available_threads(), Detector(model));
  std::vector<Detector> raw_detectors(detectors.size(), Detector(without_nms(model)));
  const Description& description = detectors[0].description();
  const DetectOptions options{
      .score_threshold = score_floor(description, description.score_threshold),
      .as_on_board = true};
  const std::vector<int>& input = model.tensors[model.inputs[0]].shape;

  const auto look = [&](int worker, size_t camera, size_t moment) {
    const Image clear = clear_picture(rig, camera, moment);
    for (auto& [rate, cameras] : result) {
      const Image picture = occluded(clear, rig, camera, moment, rate / 100.0F);
      const auto found_by = [&](Detector& detector) {
        std::vector<Detection> found = classes.translated(detector.detect(picture.view(), options));
        for (Detection& detection : found) {
          detection.box = scaled(detection.box, 1.0F * rig.width / picture.width,
                                 1.0F * rig.height / picture.height);
        }
        return found;
      };
      Footage& footage = cameras[camera];
      footage.detections[moment] = found_by(detectors[worker]);
      const std::vector<Detection> raw = found_by(raw_detectors[worker]);
      footage.candidates[moment].assign(raw.begin(),
                                        raw.begin() + std::min(raw.size(), kMostBoxes));
      if (keep_inputs && rate > 0) {
        footage.inputs[moment] =
            resized(picture.view(), picture.view().bounds(), input[2], input[1]);
      }
    }
  };
  Progress progress("Detecting", std::ssize(rig.cameras) * moments);
  OrderedPool pool(std::ssize(detectors));
  for (size_t camera = 0; camera < rig.cameras.size(); ++camera) {
    for (size_t moment = 0; moment < moments; ++moment) {
      pool.submit([&, camera, moment](int worker) -> OrderedPool::Finish {
        look(worker, camera, moment);
        return [&] { progress.advance(); };
      });
    }
  }
  pool.wait();
  return result;
}

}  // namespace ocelli::occlusion
