#include "host/studies/occlusion/rig.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "host/base/error.h"
#include "host/data/preview.h"
#include "host/media/drawing.h"
#include "host/media/mat.h"

namespace ocelli::occlusion {
namespace {

constexpr size_t kViews = 3, kViewsOfAnObject = 10, kLeastMoments = 200, kMostMoments = 1000;
constexpr size_t kMostCameras = 9;
constexpr int kLongestSide = 960;

// Straight on, a step to the left, and a step to the right and up.
constexpr std::array<Corners, kViews> kWarps{
    kUnwarped, Corners{{{0.07F, -0.02F}, {1.01F, 0.05F}, {1.01F, 0.95F}, {0.07F, 1.02F}}},
    Corners{{{-0.02F, 0.08F}, {0.92F, 0.02F}, {0.95F, 1.04F}, {-0.04F, 0.98F}}}};

cv::Matx33f homography(const Corners& corners, float width, float height) {
  std::vector<cv::Point2f> from, to;
  for (size_t i = 0; i < corners.size(); ++i) {
    from.emplace_back(kUnwarped[i][0] * width, kUnwarped[i][1] * height);
    to.emplace_back(corners[i][0] * width, corners[i][1] * height);
  }
  return cv::getPerspectiveTransform(from, to);
}

// Objects seldom fill their boxes' corners, so the middles of the edges give the tighter box.
Box warped(const Box& box, const cv::Matx33f& warp) {
  const auto at = [&](float x, float y, int axis) {
    const cv::Vec3f point = warp * cv::Vec3f(x, y, 1);
    return point[axis] / point[2];
  };
  return {at(box.x1, box.centre_y(), 0), at(box.centre_x(), box.y1, 1),
          at(box.x2, box.centre_y(), 0), at(box.centre_x(), box.y2, 1)};
}

Sample as_seen(Sample sample, const Rig& rig, const cv::Matx33f& warp) {
  const auto moved = [&](const Box& box) {
    return warped(scaled(box, 1.0F * rig.width / sample.width, 1.0F * rig.height / sample.height),
                  warp);
  };
  for (Box& region : sample.ignored) region = moved(region);
  for (Object& object : sample.objects) {
    const Box box = moved(object.box);
    object.box = intersection(box, {0, 0, 1.0F * rig.width, 1.0F * rig.height});
    object.difficult |= overlap_area(box, object.box) < box.area() / 2;
  }
  std::erase_if(sample.objects, [](const Object& o) { return o.box.empty(); });
  sample.width = rig.width;
  sample.height = rig.height;
  return sample;
}

std::map<std::string, std::vector<Sample>> groups_of(const Dataset& dataset) {
  std::map<std::string, std::vector<Sample>> groups;
  for (const Sample& sample : dataset.samples) groups[sample.group].push_back(sample);
  return groups;
}

template <typename T>
std::vector<T> evenly(const std::vector<T>& all, size_t count) {
  std::vector<T> chosen(count);
  for (size_t i = 0; i < count; ++i) chosen[i] = all[i * all.size() / count];
  return chosen;
}

void add_footage(const Dataset& dataset, Rig& rig) {
  for (auto& [name, frames] : groups_of(dataset)) {
    if (!rig.cameras.empty() && frames.size() != rig.cameras[0].sources.size()) {
      throw Error("{} has {} frames and the camera before it {}, so they are not synchronised",
                  name, frames.size(), rig.cameras[0].sources.size());
    }
    rig.cameras.push_back({kUnwarped, std::move(frames), {}});
  }
  if (rig.cameras.size() < 2 || rig.cameras.size() > kMostCameras) {
    throw Error("the study needs 2 to {} cameras, not {}; give the folder that holds their folders",
                kMostCameras, rig.cameras.size());
  }
  const std::vector<Sample>& frames = rig.cameras[0].sources;
  rig.width = frames[0].width;
  rig.height = frames[0].height;
  for (size_t i = 0; i < frames.size(); ++i) {
    const bool late = i >= frames.size() / 2;
    rig.moments.push_back({late, late});
  }
}

struct Still {
  std::array<const Sample*, kViews> views;
  int fold;
};

void add_stills(std::vector<Still> stills, Rig& rig) {
  if (stills.empty())
    throw Error("the study needs pictures with objects, or {} views of one object", kViews);
  const size_t repeats = (kLeastMoments + stills.size() - 1) / stills.size();
  stills = evenly(stills, std::min(stills.size() * repeats, kMostMoments));
  rig.cameras.resize(kViews);
  for (const Still& still : stills) {
    for (size_t i = 0; i < kViews; ++i) rig.cameras[i].sources.push_back(*still.views[i]);
    rig.moments.push_back({still.fold, true});
  }
}

void add_around(const Dataset& dataset, Rig& rig) {
  auto groups = groups_of(dataset);
  std::vector<Still> stills;
  int fold = 0;
  for (auto& [name, views] : groups) {
    views = evenly(views, std::min(views.size(), kViewsOfAnObject));
    for (size_t i = 0; i + kViews <= views.size(); ++i) {
      stills.push_back({{&views[i], &views[i + 1], &views[i + 2]}, fold});
    }
    fold ^= views.size() >= kViews;
  }
  add_stills(std::move(stills), rig);
}

void add_warped(const Dataset& dataset, Rig& rig) {
  std::vector<Still> stills;
  for (const Sample& sample : dataset.samples) {
    if (std::ranges::all_of(sample.objects, &Object::difficult)) continue;
    stills.push_back({{&sample, &sample, &sample}, static_cast<int>(stills.size() % 2)});
  }
  add_stills(std::move(stills), rig);
  for (size_t i = 0; i < kViews; ++i) rig.cameras[i].corners = kWarps[i];
}

}  // namespace

std::vector<std::vector<size_t>> Rig::castings(size_t views) const {
  std::vector<std::vector<size_t>> result(kind == RigKind::kCameras ? cameras.size() : 1);
  for (size_t first = 0; first < result.size(); ++first) {
    for (size_t i = 0; i < views; ++i) result[first].push_back((first + i) % cameras.size());
  }
  return result;
}

Rig make_rig(RigKind kind, const Dataset& dataset, uint32_t seed) {
  Rig rig;
  rig.kind = kind;
  rig.seed = seed;
  if (kind == RigKind::kCameras) add_footage(dataset, rig);
  if (kind == RigKind::kAround) add_around(dataset, rig);
  if (kind == RigKind::kWarped) add_warped(dataset, rig);
  for (Camera& camera : rig.cameras) {
    const cv::Matx33f warp = homography(camera.corners, rig.width, rig.height);
    camera.truth.labels = dataset.labels;
    for (const Sample& source : camera.sources)
      camera.truth.samples.push_back(as_seen(source, rig, warp));
  }
  return rig;
}

Box cutout(const Box& box, float rate, float x, float y) {
  const float side = std::sqrt(rate * box.area());
  const float width = std::min(side, box.width()), height = std::min(side, box.height());
  const float left = box.x1 + x * (box.width() - width), top = box.y1 + y * (box.height() - height);
  return {left, top, left + width, top + height};
}

Image clear_picture(const Rig& rig, size_t camera, size_t moment) {
  const Camera& view = rig.cameras[camera];
  Image picture = fitted(read_image(view.sources[moment].image), kLongestSide);
  if (view.corners == kUnwarped) return picture;
  Image result(picture.width, picture.height);
  cv::warpPerspective(as_mat(picture), as_mat(result),
                      homography(view.corners, picture.width, picture.height),
                      {picture.width, picture.height}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return result;
}

Image occluded(Image picture, const Rig& rig, size_t camera, size_t moment, float rate) {
  if (rate == 0) return picture;
  std::mt19937_64 random(stable_hash(fmt::format("{} {}", camera, moment), rig.seed));
  const auto share = [&] { return static_cast<float>(random() % 1024) / 1023; };
  for (const Object& object : rig.cameras[camera].truth.samples[moment].objects) {
    const Box box =
        scaled(object.box, 1.0F * picture.width / rig.width, 1.0F * picture.height / rig.height);
    const float x = share(), y = share();
    fill_box(picture, cutout(box, rate, x, y), {0, 0, 0});
  }
  return picture;
}

Box scaled(const Box& box, float x, float y) {
  return {box.x1 * x, box.y1 * y, box.x2 * x, box.y2 * y};
}

}  // namespace ocelli::occlusion
