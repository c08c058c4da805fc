// The formats that are JSON.
#include "host/data/testing.h"

namespace ocelli {
namespace {

using JsonFormat = SmallSet;

TEST_F(JsonFormat, CocoWithItsPicturesInAFolderOfTheSplitsName) {
  picture("train2017/a.png", 9, 9);
  picture("val2017/a.png");
  text(
      "annotations/instances_val2017.json",
      R"({"images": [{"id": 7, "file_name": "C:\\set\\A.png"}], "categories": [{"id": 3, "name": "cat"}],
           "annotations": [{"image_id": "7", "category_id": 3, "segmentation": [[20, 10, 60, 20, 30, 50]]}]})");
  expect_the_cat("COCO", "cat", "train2017/a.png: left out as unlabelled");
  const Dataset one_file = load_dataset(folder_ / "annotations/instances_val2017.json");
  EXPECT_EQ(one_file.samples.at(0).split, Split::kVal);
}

TEST_F(JsonFormat, LabelMeRectangleDrawnUpwards) {
  picture("a.jpg");
  text("a.json", R"({"shapes": [{"label": "cat", "shape_type": "rectangle",
                     "points": [[60, 50], [20, 10]]}], "imagePath": "a.jpg"})");
  expect_the_cat("LabelMe");
}

TEST_F(JsonFormat, EdgeImpulse) {
  picture("testing/a.jpg");
  const std::string box = R"([{"label": "cat", "x": 20, "y": 10, "width": 40, "height": 40}])";
  text("testing/bounding_boxes.labels", R"({"boundingBoxes": {"a.jpg": )" + box + "}}");
  text("info.labels", R"({"files": [{"path": "testing/a.jpg", "boundingBoxes": )" + box + "}]}");
  expect_the_cat("Edge Impulse");
}

std::string coco(const std::string& annotations) {
  return R"({"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 1, "name": "cat"}], "annotations": [)" +
         annotations + "]}";
}

TEST_F(JsonFormat, CocoInFractions) {
  picture("a.jpg");
  text("set.json", coco(R"({"image_id": 1, "category_id": 1, "bbox": [0.1, 0.1, 0.2, 0.4]})"));
  expect_the_cat("COCO");
}

TEST_F(JsonFormat, CocoMasksAreNoCrowds) {
  picture("a.jpg");
  const std::string box = R"({"image_id": 1, "category_id": 1, "bbox": [20, 10, 40, 40])";
  const std::string mask = box + R"(, "iscrowd": 1, "segmentation": {"counts": [1]})";
  const auto crowds = [&](const std::string& annotations) {
    text("set.json", coco(annotations));
    return totals_of(inspect().dataset).difficult_boxes;
  };
  EXPECT_EQ(crowds(mask + "}"), 0);
  expect_said("every object has \"iscrowd\"");
  EXPECT_EQ(crowds(mask + "}," + box + "}"), 1);
  EXPECT_EQ(crowds(mask + R"(, "attributes": {"occluded": false}},)" + box + "}"), 0);
}

TEST_F(JsonFormat, CreateMl) {
  picture("a.jpg");
  const std::string boxes =
      R"([{"label": "cat", "coordinates": {"x": 40, "y": 30, "width": 40, "height": 40}}])";
  for (const char* keys :
       {R"("image": "a.jpg", "annotations": )", R"("imagefilename": "a.jpg", "annotation": )"}) {
    text("annotations.json", std::string("[{") + keys + boxes + "}]");
    expect_the_cat("Create ML");
  }
}

TEST_F(JsonFormat, Via) {
  picture("a.jpg");
  text("via.json",
       R"({"_via_settings": {}, "_via_img_metadata": {"a.jpg77": {"filename": "a.jpg", "regions": [
    {"shape_attributes": {"name": "polygon", "all_points_x": [20, 60, 30], "all_points_y": [10, 20, 50]},
     "region_attributes": {"Class": {"cat": true, "dog": false}, "note": "asleep"}}]}}})");
  expect_the_cat("VIA");
  text("via.json", R"({"a.jpg77": {"filename": "a.jpg", "regions": {"0": {
    "shape_attributes": {"name": "circle", "cx": 40, "cy": 30, "r": 20},
    "region_attributes": {"animal": "cat", "pose": "asleep"}}}}})");
  expect_the_cat("VIA", "cat", "'animal' is taken for the class");
  std::filesystem::remove(folder_ / "via.json");
  text("via.csv",
       "filename,file_size,region_shape_attributes,region_attributes\n"
       R"(a.jpg,77,"{""name"":""rect"",""x"":20,""y"":10,""width"":40,""height"":40}","{}")");
  expect_the_cat("VIA", "object", "1 regions have no class");
}

TEST_F(JsonFormat, LabelStudio) {
  picture("photos/my cat.jpg");
  const std::string size = R"("original_width": 200, "original_height": 100)";
  const std::string turned = R"("x": 30, "y": 10, "width": 20, "height": 40, "rotation": 90)";
  for (const char* address :
       {"/data/upload/3/9f8e7d6c-my_cat.jpg", "/data/local-files/?d=photos%5Cmy%20cat.jpg",
        "s3://bucket/my%20cat.jpg?key=1"}) {
    text("project.json", fmt::format(R"([{{"data": {{"photo": "{0}"}}, "annotations": [
      {{"was_cancelled": true, "result": []}},
      {{"result": [{{"id": "r", {1}, "value": {{{2}}}}}, {{"id": "r", {1}, "value": {{{2}, "labels": ["cat"]}}}}]}}]}}])",
                                     address, size, turned));
    expect_the_cat("Label Studio");
  }
  text(
      "project.json",
      fmt::format(R"([{{"image": "my cat.jpg", "box": [{{{}, {}, "rectanglelabels": ["cat"]}}]}}])",
                  size, turned));
  expect_the_cat("Label Studio");
}

TEST_F(JsonFormat, LabelStudioTaskThatNobodyDidIsUnlabelled) {
  for (const char* name : {"a.jpg", "b.jpg"}) picture(name);
  text("project.json", R"([{"data": {"image": "a.jpg"}, "annotations": []},
                           {"data": {"image": "b.jpg"}, "annotations": [{"result": []}]}])");
  EXPECT_EQ(contents(), "b.jpg");
  expect_said("a.jpg: left out as unlabelled");
}

}  // namespace
}  // namespace ocelli
