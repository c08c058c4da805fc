#include <fmt/core.h>

#include "host/cli/command.h"
#include "host/data/load.h"
#include "host/data/preview.h"
#include "host/data/totals.h"
#include "host/eval/json.h"
#include "host/report/html.h"

namespace ocelli::cli {
namespace {

struct Options {
  std::string dataset, draw;
  int samples = 12;
  uint32_t seed = 0;
  bool json = false, all = false;
};

void print(const Inspection& inspection, const Options& options) {
  const Totals totals = totals_of(inspection.dataset);
  fmt::print("{}: {} images, {} boxes, typically {:.0f} px across\n", inspection.layout,
             totals.images, totals.boxes, totals.median_box_side);
  fmt::print("{} images without objects, {} difficult boxes, {} ignored regions\n\n",
             totals.images_without_objects, totals.difficult_boxes, totals.ignored_regions);
  Table splits{{"split", "images", "boxes"}}, classes{{"class", "boxes"}};
  for (size_t i = 0; i < totals.images_by_split.size(); ++i) {
    if (totals.images_by_split[i] == 0) continue;
    const auto split = static_cast<Split>(i);
    const bool seeded = split == Split::kVal && !inspection.own_val;
    splits.push_back({seeded ? fmt::format("val (seed {})", options.seed) : name_of(split),
                      std::to_string(totals.images_by_split[i]),
                      std::to_string(totals.boxes_by_split[i])});
  }
  for (size_t i = 0; i < totals.boxes_by_class.size(); ++i) {
    classes.push_back({inspection.dataset.labels[i], std::to_string(totals.boxes_by_class[i])});
  }
  fmt::print("{}\n{}\n", text_table(splits), text_table(classes));
  if (inspection.problems.empty()) return fmt::print("No problems.\n");
  fmt::print("Problems{}:\n{}", options.all ? "" : " (up to 5 of a kind; --all lists them all)",
             summary_of(inspection.problems, options.all ? SIZE_MAX : 5));
}

int execute(const Options& options) {
  const Inspection inspection = inspect_dataset(options.dataset, options.seed);
  options.json ? fmt::print("{}", to_json(inspection)) : print(inspection, options);
  if (!options.draw.empty()) {
    const int count = draw_samples(inspection.dataset, options.draw, options.samples);
    std::fflush(stdout);
    fmt::print(stderr, "Drew {} samples in {}\n", count, options.draw);
  }
  throw_if_fatal(inspection);
  return 0;
}

Command::Action define(CLI::App& app) {
  auto options = std::make_shared<Options>();
  app.add_option("DATASET", options->dataset, "A folder of labelled images, or its label file")
      ->required();
  app.add_option("--draw", options->draw, "Write samples with their boxes to this folder")
      ->type_name("DIR");
  app.add_option("--samples", options->samples, "How many to draw")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--seed", options->seed, "Chooses the val images if the set names none")
      ->capture_default_str();
  app.add_flag("--all", options->all, "List every problem");
  app.add_flag("--json", options->json, "Print JSON");
  return [options] { return execute(*options); };
}

const Command command("data", "Recognise a labelled data set, check it and draw samples",
                      "ocelli data my-export --draw samples", define);

}  // namespace
}  // namespace ocelli::cli
